"""Writing a file so that a crash leaves the old one whole."""

import os
from functools import partial
from pathlib import Path

from gaitauth.runtime.errors import InputError, WriteError


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"expected a path, not {path!r:.60}")
    return Path(path)


def write_atomically(path: Path | str, data: bytes, *, overwrite: bool = True, private: bool = False) -> None:
    """Write `data` beside `path`, then move it into place. `private` lets only the owner read it.

    A symbolic link is written through, and stays a link.
    """
    target = Path(os.path.realpath(as_path(path)))
    draft = target.parent / f".{os.urandom(8).hex()}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if not overwrite:
                target.touch(exist_ok=False)  # of two writers, only one can create the name
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        if not overwrite and isinstance(error, FileExistsError) and target.exists():
            raise WriteError(f"{path} already exists: choose another name, or ask to overwrite it") from None
        raise WriteError(f"{path}: cannot write: {error.strerror or error}") from error
