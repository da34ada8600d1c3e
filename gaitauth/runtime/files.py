"""Writing a file so that a crash leaves the old one whole."""

import os
from pathlib import Path

from gaitauth.runtime.errors import WriteError


def write_atomically(path: Path, data: bytes, *, overwrite: bool = True, private: bool = False) -> None:
    """Write `data` beside `path`, then move it into place. `private` lets only the owner read it."""
    draft = path.parent / f".{os.urandom(8).hex()}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        try:
            with os.fdopen(os.open(draft, flags, 0o600 if private else 0o666), "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if overwrite:
                draft.replace(path)
            else:
                _claim(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise WriteError(f"{path}: cannot write: {error.strerror or error}") from error


def _claim(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)  # unlike a rename, this fails if another writer got there first
    except OSError:
        if os.path.lexists(path):
            raise WriteError(f"{path} already exists: choose another name, or ask to overwrite it") from None
        draft.replace(path)  # a file system without hard links
