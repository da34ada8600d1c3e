"""A data set's files, whether in a folder, a zip or a tar, or in one inside another."""

import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from gaitauth.runtime.errors import ReadError

MAX_MEMBER_BYTES = 2**30
MAX_NESTING = 3
_TARS = (".tar", ".tar.gz", ".tgz")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError)


@dataclass(frozen=True)
class Member:
    """A file whose path matched. `groups` are the pattern's groups."""

    label: str
    groups: tuple[str, ...]
    data: bytes


def find_members(path: Path, pattern: str, wanted: Callable[[tuple[str, ...]], bool]) -> Iterator[Member]:
    """Read the files whose path ends in `pattern` and whose groups are `wanted`."""
    matcher = re.compile(f"(?:^|/){pattern}$")
    try:
        for label, size, read in _walk(path):
            match = matcher.search(label)
            if match and "__MACOSX" not in label and wanted(match.groups()):
                yield Member(label, match.groups(), _read_bounded(label, size, read))
    except _DAMAGE as error:
        raise ReadError(f"{path}: cannot be unpacked ({error}); download it again") from error


_Entry = tuple[str, int, Callable[[], bytes]]


def _read_bounded(label: str, size: int, read: Callable[[], bytes]) -> bytes:
    if size > MAX_MEMBER_BYTES:
        raise ReadError(f"{label}: {size:,} bytes is over the limit of {MAX_MEMBER_BYTES:,}; unpack it first")
    return read()


def _is_archive(name: str) -> bool:
    return name.endswith((".zip", *_TARS)) and "__MACOSX" not in name


def _walk(path: Path) -> Iterator[_Entry]:
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file() and _is_archive(file.name):
            with file.open("rb") as stream:
                yield from _unpack(file.as_posix(), stream, depth=1)
        elif file.is_file():
            yield file.as_posix(), file.stat().st_size, file.read_bytes


def _unpack(label: str, stream: IO[bytes], depth: int) -> Iterator[_Entry]:
    if depth > MAX_NESTING:
        raise ReadError(f"{label}: archives are nested more than {MAX_NESTING} deep")
    for name, size, read in _tar_entries(stream) if label.endswith(_TARS) else _zip_entries(stream):
        inner = f"{label}/{name}"
        if _is_archive(name):
            yield from _unpack(inner, io.BytesIO(_read_bounded(inner, size, read)), depth + 1)
        else:
            yield inner, size, read


def _zip_entries(stream: IO[bytes]) -> Iterator[_Entry]:
    with zipfile.ZipFile(stream) as archive:
        for info in archive.infolist():
            yield info.filename, info.file_size, partial(archive.read, info)


def _tar_entries(stream: IO[bytes]) -> Iterator[_Entry]:
    with tarfile.open(fileobj=stream) as archive:
        for info in archive:
            if info.isfile() and (file := archive.extractfile(info)):
                yield info.name, info.size, file.read
