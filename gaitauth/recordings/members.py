"""The files in a folder or zip, listed within limits and read on demand. Nothing is unpacked to disk."""

import io
import itertools
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from gaitauth.recordings import limits
from gaitauth.runtime.errors import ReadError

ZIP_MAGIC = b"PK"
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a terminal shows them rather than obeys them."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


@dataclass(frozen=True)
class Member:
    """One file.

    Attributes:
        name: Its path below the folder or zip, with forward slashes.
        label: Its whole path, for messages.
        size: Its length in bytes.
        fetch: Returns its first so many bytes.
    """

    name: str
    label: str
    size: int
    fetch: Callable[[int], bytes]

    @classmethod
    def from_bytes(cls, data: bytes, name: str, label: str = "") -> "Member":
        return cls(name, label or printable(name), len(data), lambda count: data[:count])

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    def head(self) -> bytes:
        return self.fetch(min(self.size, limits.HEAD_BYTES))

    def read(self) -> bytes:
        return self.fetch(self.size)


def list_members(path: str | os.PathLike[str]) -> list[Member]:
    """Every file at `path`: itself, or what a folder or zip holds, without hidden files.

    A spreadsheet is one file, though it is stored as a zip.
    """
    root = Path(path)
    try:
        if root.is_dir():
            files = _limited(_walk_folder(root, 1), str(root))
            found = (each for file in files for each in _from_disk(file, file.relative_to(root).as_posix()))
        elif root.is_file():
            found = (each for each in _from_disk(root, root.name))
        else:
            cause = "not a regular file; save it as one first" if root.exists() else "no such file or folder"
            raise ReadError(f"{printable(str(root))}: {cause}")
        return _limited(found, str(root))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise ReadError(f"{printable(str(root))}: cannot read: {cause}") from error


def check_expansion(archive: zipfile.ZipFile, packed_bytes: int, label: str) -> None:
    """Refuse a zip that unpacks to too much. `zipfile` never returns more than an entry declares."""
    unpacked = sum(entry.file_size for entry in archive.infolist())
    allowed = max(limits.EXPANSION_ALLOWANCE_BYTES, limits.MAX_EXPANSION * packed_bytes)
    if unpacked > min(allowed, limits.MAX_UNPACKED_BYTES):
        raise ReadError(
            f"{label}: unpacks to {unpacked:,} bytes, past the limit of {limits.MAX_EXPANSION} times "
            f"its size or {limits.MAX_UNPACKED_BYTES // limits.GIB} GiB. If it is a recording, unzip it first"
        )


def _limited(items: Iterator, label: str) -> list:
    listed = list(itertools.islice(items, limits.MAX_FILES + 1))
    if len(listed) > limits.MAX_FILES:
        raise ReadError(
            f"{printable(label)}: holds more than the limit of {limits.MAX_FILES:,} files; give one recording"
        )
    return listed


def _is_hidden(name: str) -> bool:
    return name not in (".", "..") and name.startswith((".", "~$", "__MACOSX"))


def _walk_folder(folder: Path, depth: int) -> Iterator[Path]:
    if depth > limits.MAX_FOLDER_DEPTH:
        raise ReadError(f"{printable(str(folder))}: folders nest past the limit of {limits.MAX_FOLDER_DEPTH}")
    for path in sorted(_limited(folder.iterdir(), str(folder))):
        if _is_hidden(path.name):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _walk_folder(path, depth + 1)


def _from_disk(path: Path, name: str) -> Iterator[Member]:
    label = printable(str(path))

    def fetch(count: int) -> bytes:
        try:
            with path.open("rb") as file:
                return file.read(count)
        except OSError as error:
            raise ReadError(f"{label}: cannot read: {error.strerror}") from error

    member = Member(name, label, path.stat().st_size, fetch)
    return _expand(member, member.size, 1)


def _expand(member: Member, packed_bytes: int, depth: int) -> Iterator[Member]:
    """The member itself or, for a zip, its files. `packed_bytes` is its share of the outermost file."""
    if member.size > limits.MAX_FILE_BYTES:
        raise ReadError(
            f"{member.label}: {member.size:,} bytes is past the size limit of "
            f"{limits.MAX_FILE_BYTES / limits.GIB:g} GiB; split the recording"
        )
    if member.fetch(4) not in (ZIP_MAGIC + b"\3\4", ZIP_MAGIC + b"\5\6"):
        yield member
        return
    try:
        archive = zipfile.ZipFile(io.BytesIO(member.read()))
    except ZIP_FAULTS as error:
        raise ReadError(
            f"{member.label}: the zip is damaged or cut short; copy or export it again"
        ) from error
    check_expansion(archive, packed_bytes, member.label)
    if _WORKBOOK_PARTS.intersection(archive.namelist()):
        yield member
        return
    if depth > limits.MAX_ZIP_DEPTH:
        raise ReadError(f"{member.label}: zips nest past the limit of {limits.MAX_ZIP_DEPTH}; unzip it first")
    for entry in sorted(_limited(iter(archive.infolist()), member.label), key=lambda entry: entry.filename):
        name = entry.filename.replace("\\", "/")
        if not name.endswith("/") and not any(map(_is_hidden, name.split("/"))):
            label = f"{member.label}/{printable(name)}"
            inner = Member(
                f"{member.name}/{name}", label, entry.file_size, partial(_unzip, archive, entry, label)
            )
            yield from _expand(inner, packed_bytes * entry.compress_size // member.size, depth + 1)


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, label: str, count: int) -> bytes:
    if entry.flag_bits & 1:
        raise ReadError(f"{label}: the zip has a password; unzip it first")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without bound
        raise ReadError(f"{label}: the zip uses an unusual compression; unzip it first")
    try:
        with archive.open(entry) as file:
            return file.read(count)
    except ZIP_FAULTS as error:
        raise ReadError(f"{label}: the zip is damaged; copy or export it again") from error
