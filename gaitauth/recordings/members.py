"""The files in a folder or an archive, found within limits and read on demand. Nothing is unpacked to disk."""

import gzip
import io
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TypeVar

from gaitauth.recordings import limits
from gaitauth.runtime.errors import ReadError

ZIP_MAGIC = b"PK"
_GZIP_MAGIC = b"\x1f\x8b\x08"
_TAR_MAGIC = re.compile(rb".{257}ustar(?:\0|  \0)", re.DOTALL)
_MAGIC_BYTES = 512
_CHUNK_BYTES = 2**24
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}

Item = TypeVar("Item")


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a terminal shows them rather than obeys them."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


@dataclass(frozen=True)
class Member:
    """One file.

    Attributes:
        name: Its path below the folder or archive, with forward slashes, and without a closing ".gz".
        label: Its whole path, for messages.
        size: Its length in bytes.
        fetch: Returns its first so many bytes.
        path: Where it lies, if it is a file of its own on disk.
    """

    name: str
    label: str
    size: int
    fetch: Callable[[int], bytes]
    path: Path | None = None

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

    def open(self) -> IO[bytes]:
        return self.path.open("rb") if self.path else io.BytesIO(self.read())


def list_members(path: str | os.PathLike[str]) -> list[Member]:
    """The files of one recording, as `walk_members` finds them."""
    return list(walk_members(path, limits.MAX_FILES))


def walk_members(path: str | os.PathLike[str], max_files: int) -> Iterator[Member]:
    """Every file at `path`: itself, or what a folder, zip, tar or gzip holds, without hidden files.

    A spreadsheet is one file, though it is stored as a zip.
    """
    root = Path(path)
    label = printable(str(root))
    try:
        if root.is_dir():
            files = _limited(_walk_folder(root, 1, max_files), max_files, label)
            found = [_from_disk(file, file.relative_to(root).as_posix()) for file in files]
        elif root.is_file():
            found = [_from_disk(root, root.name)]
        else:
            cause = "not a regular file; save it as one first" if root.exists() else "no such file or folder"
            raise ReadError(f"{label}: {cause}")
    except (OSError, ValueError) as error:
        raise ReadError(f"{label}: cannot read: {getattr(error, 'strerror', None) or error}") from error
    return _limited((each for file in found for each in _expand(file, file.size, 1)), max_files, label)


def check_expansion(unpacked_bytes: int, packed_bytes: int, label: str) -> None:
    """Refuse a compressed file that unpacks to too much."""
    allowed = max(limits.EXPANSION_ALLOWANCE_BYTES, limits.MAX_EXPANSION * packed_bytes)
    if unpacked_bytes > min(allowed, limits.MAX_UNPACKED_BYTES):
        raise ReadError(
            f"{label}: unpacks to more than the limit of {limits.MAX_EXPANSION} times its size, "
            f"or {limits.MAX_UNPACKED_BYTES // limits.GIB} GiB. If it is a recording, unpack it first"
        )


def _limited(items: Iterable[Item], max_files: int, label: str) -> Iterator[Item]:
    for count, item in enumerate(items, 1):
        limits.check(count, max_files, "files", label, "give fewer at a time")
        yield item


def _is_hidden(name: str) -> bool:
    parts = name.split("/")
    return any(part not in (".", "..") and part.startswith((".", "~$", "__MACOSX")) for part in parts)


def _walk_folder(folder: Path, depth: int, max_files: int) -> Iterator[Path]:
    label = printable(str(folder))
    limits.check(depth, limits.MAX_FOLDER_DEPTH, "nested folders", label, "give an inner one")
    for path in sorted(_limited(folder.iterdir(), max_files, label)):
        if _is_hidden(path.name):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _walk_folder(path, depth + 1, max_files)


def _from_disk(path: Path, name: str) -> Member:
    label = printable(str(path))

    def fetch(count: int) -> bytes:
        try:
            with path.open("rb") as file:
                return file.read(count)
        except OSError as error:
            raise ReadError(f"{label}: cannot read: {error.strerror}") from error

    return Member(name, label, path.stat().st_size, fetch, path)


def _expand(member: Member, packed_bytes: int, depth: int) -> Iterator[Member]:
    """The member itself or, for an archive, its files. `packed_bytes` is its share of the outermost file."""
    limits.check(member.size, limits.MAX_FILE_BYTES, "bytes", member.label)
    magic = member.fetch(min(member.size, _MAGIC_BYTES))
    if magic.startswith((ZIP_MAGIC + b"\3\4", ZIP_MAGIC + b"\5\6")):
        unpack = _zip_entries
    elif magic.startswith(_GZIP_MAGIC):
        unpack = _gzip_entries
    elif _TAR_MAGIC.match(magic):
        unpack = _tar_entries
    else:
        yield member
        return
    for inner, its_packed_bytes in unpack(member, packed_bytes):
        if inner is member:
            yield member
        else:
            limits.check(depth, limits.MAX_ARCHIVE_DEPTH, "nested archives", member.label, "unpack it first")
            yield from _expand(inner, its_packed_bytes, depth + 1)


@contextmanager
def _unpacking(label: str) -> Iterator[None]:
    try:
        yield
    except ReadError:
        raise
    except _DAMAGE as error:
        raise ReadError(
            f"{label}: cannot be unpacked, as it is damaged or cut short; copy, export or download it again"
        ) from error


def _zip_entries(member: Member, packed_bytes: int) -> Iterator[tuple[Member, int]]:
    # A small zip is held in memory, so that a folder of thousands keeps no file open.
    source = member.path if member.path and member.size > _CHUNK_BYTES else io.BytesIO(member.read())
    with _unpacking(member.label):
        archive = zipfile.ZipFile(source)
    # zipfile never returns more than an entry declares.
    check_expansion(sum(entry.file_size for entry in archive.infolist()), packed_bytes, member.label)
    if _WORKBOOK_PARTS.intersection(archive.namelist()):
        yield member, packed_bytes
        return
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        name = entry.filename.replace("\\", "/")
        if not name.endswith("/") and not _is_hidden(name):
            label = f"{member.label}/{printable(name)}"
            inner = Member(
                f"{member.name}/{name}", label, entry.file_size, partial(_unzip, archive, entry, label)
            )
            yield inner, packed_bytes * entry.compress_size // member.size


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, label: str, count: int) -> bytes:
    if entry.flag_bits & 1:
        raise ReadError(f"{label}: the zip has a password; unzip it first")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without bound
        raise ReadError(f"{label}: the zip uses an unusual compression; unzip it first")
    with _unpacking(label), archive.open(entry) as file:
        return file.read(count)


def _gzip_entries(member: Member, packed_bytes: int) -> Iterator[tuple[Member, int]]:
    def fetch(count: int) -> bytes:
        with _unpacking(member.label), member.open() as packed, gzip.open(packed) as file:
            return file.read(count)

    if _TAR_MAGIC.match(fetch(_MAGIC_BYTES)):
        yield from _tar_entries(member, packed_bytes)
        return
    size = 0  # a gzip states its size only modulo 4 GiB, and need not tell the truth
    with _unpacking(member.label), member.open() as packed, gzip.open(packed) as file:
        while chunk := file.read(_CHUNK_BYTES):
            size += len(chunk)
            check_expansion(size, packed_bytes, member.label)
            limits.check(size, limits.MAX_FILE_BYTES, "bytes", member.label)
    yield Member(re.sub(r"(?i)\.gz(ip)?$", "", member.name), member.label, size, fetch), packed_bytes


def _tar_entries(member: Member, packed_bytes: int) -> Iterator[tuple[Member, int]]:
    """Each file is read as it passes, since going back in a compressed tar means unpacking it again."""
    unpacked_bytes = 0
    with _unpacking(member.label), member.open() as packed, tarfile.open(fileobj=packed) as archive:
        for entry in archive:
            label = f"{member.label}/{printable(entry.name)}"
            unpacked_bytes += entry.size + tarfile.BLOCKSIZE
            check_expansion(unpacked_bytes, packed_bytes, member.label)
            limits.check(entry.size, limits.MAX_FILE_BYTES, "bytes", label)
            if entry.isfile() and not _is_hidden(entry.name) and (file := archive.extractfile(entry)):
                inner = Member.from_bytes(file.read(), f"{member.name}/{entry.name}", label)
                yield inner, min(entry.size, packed_bytes)
