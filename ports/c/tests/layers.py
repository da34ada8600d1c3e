"""layers.py SRC: each folder of the library includes and calls only those below it."""

import re
import sys
from pathlib import Path

ORDER = ("base", "kernels", "signal", "network", "model", "profile", "decision", "session")
_COMMENT = re.compile(r"/\*.*?\*/", re.S)
_INCLUDE = re.compile(r'#include "\.\./(\w+)/')
_DEFINITION = re.compile(r"^(?!static|typedef)\w[\w *]*?\b((?:ga|gaitauth)_\w+)\([^;{]*\{", re.M)
_CALL = re.compile(r"\b(gaitauth_\w+)\(")


def faults(source):
    """The public header declares every public call, so those can reach upwards with no include."""
    texts = {path: _COMMENT.sub("", path.read_text(encoding="utf-8")) for path in source.glob("*/*.[ch]")}
    homes = {name: path.parent.name for path, text in texts.items() for name in _DEFINITION.findall(text)}
    for path, text in sorted(texts.items()):
        allowed = ORDER[: ORDER.index(path.parent.name) + 1]
        used = {*_INCLUDE.findall(text), *(homes[name] for name in _CALL.findall(text) if name in homes)}
        yield from (f"{path} uses {folder}/, which lies above it" for folder in used.difference(allowed))


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
