"""A deterministic, simulated phone between a recording and the runtime."""

from gaitauth._aliases import Alias

Alias(__name__).install()
