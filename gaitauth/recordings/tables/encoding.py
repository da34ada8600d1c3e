"""Bytes as text, for every file that a user saves: recordings, scenarios and keys."""

import chardet

from gaitauth.runtime.errors import ReadError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")


def to_text(data: bytes, label: str) -> str:
    """The text in `data`. `label` names the file if it holds none."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=("cp1252", *_UNICODE))
    if found["encoding"] is None:
        raise ReadError(f"{label}: not text in UTF-8, UTF-16, UTF-32 or Windows-1252; save it as UTF-8")
    return data.decode(found["encoding"], "replace")
