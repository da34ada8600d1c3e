"""Reading and writing the little-endian fields of profiles and snapshots, which C reads without a parser."""

import struct
from typing import Any

from gaitauth.runtime.terms import Reason


def pack_text(text: str) -> bytes:
    """A u16 count of bytes, then UTF-8. A name taken from a file's may hold a lone surrogate."""
    data = text.encode(errors="surrogatepass")
    return struct.pack("<H", len(data)) + data


def pack_bytes(data: bytes) -> bytes:
    """A u32 count, then the bytes."""
    return struct.pack("<I", len(data)) + data


class FieldReader:
    """Raises ValueError on bytes that do not fit."""

    def __init__(self, body: bytes) -> None:
        self._body, self._offset = body, 0

    def take(self, count: int) -> bytes:
        start, self._offset = self._offset, self._offset + count
        if not start <= self._offset <= len(self._body):
            raise ValueError("it ends too soon")
        return self._body[start : self._offset]

    def numbers(self, codes: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{codes}", self.take(struct.calcsize(f"<{codes}")))

    def text(self) -> str:
        return self.take(*self.numbers("H")).decode(errors="surrogatepass")

    def sized(self) -> bytes:
        return self.take(*self.numbers("I"))

    def reason(self) -> Reason | None:
        """Stored by name, and empty for none."""
        name = self.text()
        return Reason(name) if name else None

    def finish(self) -> None:
        if self._offset != len(self._body):
            raise ValueError("its length does not match its header")
