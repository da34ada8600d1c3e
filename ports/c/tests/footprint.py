"""footprint.py LIBRARY: its code is small, it has no state of its own, and it needs no libc to speak of."""

import subprocess
import sys

MAX_CODE_BYTES = 152_000
# Besides these, a compiler may add its own helpers, whose names begin with an underscore.
ALLOWED = {"memcpy", "memmove", "memset", "memcmp", "bcmp", "getauxval"}


def lines(*command):
    return [line.split() for line in subprocess.check_output([*command, sys.argv[1]], text=True).splitlines()]


text, data, zeroed = map(int, lines("size", "--totals")[-1][:3])
symbols = [line[:2] for line in lines("nm", "--portability", "--extern-only") if len(line) > 1]
defined = {name for name, kind in symbols if kind not in "Uw"}
needed = {name for name, _ in symbols if not name.startswith("_")} - defined
print(f"{text + data:,} bytes of code and constants; it needs {', '.join(sorted(needed))}")
assert text + data <= MAX_CODE_BYTES and zeroed == 0 and needed <= ALLOWED
assert all(name.startswith(("gaitauth_", "ga_")) for name in defined), defined
