"""The versioned, checksummed and optionally sealed wrapper around profiles and snapshots.

magic (8) | format (u16) | sealed (u16) | body | SHA-256 of all before it, little-endian.
A sealed body is a 12-byte nonce, then AES-256-GCM of the plain body with the first 12 bytes as associated data.
"""

import hashlib
import os
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from gaitauth.runtime.errors import ProfileError
from gaitauth.runtime.files import as_path

KEY_BYTES = 32
MAX_BYTES = 2**20
_HEADER = struct.Struct("<8sHH")
_NONCE_BYTES, _DIGEST_BYTES = 12, 32

T = TypeVar("T")


def _cipher(key: bytes) -> Any:
    if not isinstance(key, bytes | bytearray) or len(key) != KEY_BYTES:
        raise ProfileError(f"the key must be {KEY_BYTES} bytes, such as os.urandom({KEY_BYTES})")
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(bytes(key))


@dataclass(frozen=True)
class Envelope:
    noun: str
    magic: bytes
    version: int  # the newest

    def wrap(self, body: bytes, key: bytes | None) -> bytes:
        header = _HEADER.pack(self.magic, self.version, key is not None)
        if key is not None:
            nonce = os.urandom(_NONCE_BYTES)
            body = nonce + _cipher(key).encrypt(nonce, body, header)
        return header + body + hashlib.sha256(header + body).digest()

    def unwrap(self, data: bytes, key: bytes | None) -> bytes:
        if not isinstance(data, bytes | bytearray | memoryview):
            raise ProfileError(f"a {self.noun} is read from bytes, not {type(data).__name__}")
        if not _HEADER.size + _DIGEST_BYTES <= len(data) <= MAX_BYTES or data[:8] != self.magic:
            raise ProfileError(f"not a gaitauth {self.noun}, or a damaged one")
        header, body = bytes(data[: _HEADER.size]), bytes(data[_HEADER.size : -_DIGEST_BYTES])
        _, version, sealed = _HEADER.unpack(header)
        if hashlib.sha256(header + body).digest() != data[-_DIGEST_BYTES:]:
            raise ProfileError(f"the {self.noun} is damaged: its checksum differs")
        if version > self.version:
            raise ProfileError(f"{self.noun} format {version} is newer than {self.version}: upgrade gaitauth")
        if key is None:
            if sealed:
                raise ProfileError(f"the {self.noun} is sealed: give its key")
            return body
        if not sealed:
            raise ProfileError(
                f"a key was given but the {self.noun} is not sealed, so anyone could have written it"
            )
        return self._unseal(header, body, key)

    def load(self, path: Path | str, key: bytes | None, from_bytes: Callable[[bytes, bytes | None], T]) -> T:
        """Read a file through `from_bytes`, and name it in any error."""
        try:
            with as_path(path).open("rb") as file:
                return from_bytes(file.read(MAX_BYTES + 1), key)
        except OSError as error:
            raise ProfileError(f"{path}: cannot read the {self.noun}: {error.strerror}") from error
        except ProfileError as error:
            raise ProfileError(f"{path}: {error}") from error

    @staticmethod
    def version_of(data: bytes) -> int:
        """The format of data that `unwrap` has taken."""
        return _HEADER.unpack_from(data)[1]

    def _unseal(self, header: bytes, body: bytes, key: bytes) -> bytes:
        from cryptography.exceptions import InvalidTag

        cipher = _cipher(key)
        try:
            return cipher.decrypt(body[:_NONCE_BYTES], body[_NONCE_BYTES:], header)
        except (InvalidTag, ValueError):
            raise ProfileError(f"wrong key for this {self.noun}, or it was tampered with") from None
