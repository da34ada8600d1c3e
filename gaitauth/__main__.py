import sys

from gaitauth.cli import main

sys.exit(main())
