"""The tables of one recording, gathered from its files and ready to be searched for sensors."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

import pandas as pd

from gaitauth.recordings.apps import is_metadata
from gaitauth.recordings.columns import Kind, kind_of, squash
from gaitauth.recordings.columns.events import split_events
from gaitauth.recordings.columns.given import apply_columns
from gaitauth.recordings.columns.headerless import name_columns
from gaitauth.recordings.columns.sensors import find_triples
from gaitauth.recordings.columns.vectors import with_axes
from gaitauth.recordings.members import Member, list_members, printable
from gaitauth.recordings.tables import Table, from_frame, read_tables
from gaitauth.runtime.errors import InputError, ReadError

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Table | Member | Sequence[Table | Member]

_METADATA_FILES = ("Metadata.csv", "meta/time.csv")
_SENSOR_FOLDER = re.compile("acc(el(erometer)?)?|gyr(o(scope)?)?|gravity|magnetometer")


@dataclass
class Contents:
    """What a source holds.

    Attributes:
        label: The source, for messages.
        folders: Each table, and the folder or the file of several tables that it came from.
        unread: Why files that seemed to be no sensor's were skipped: a photo or a sound track, say.
    """

    label: str
    folders: dict[Table, str] = field(default_factory=dict)
    unread: list[ReadError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def skipping(self, name: str) -> Iterator[None]:
        """Pass over a file that does not read, unless its name says that the recording needs it."""
        try:
            yield
        except ReadError as error:
            if kind_of(name) not in (Kind.UNNAMED, Kind.OTHER) or squash(name) == "metadata":
                raise
            self.unread.append(error)


def gather(source: Source, columns: tuple[str, ...]) -> Contents:
    """The tables in `source`: one for each sensor of an event log, and all with names."""
    contents = _read(source)
    folders, contents.folders = contents.folders, {}
    if columns:
        tables = [table for table in folders if not is_metadata(table)]
        renamed = dict(zip(tables, apply_columns(tables, columns), strict=True))
        folders = {renamed.get(table, table): folder for table, folder in folders.items()}
    for whole, folder in folders.items():
        if len(folders) > 1 and not any(whole.header) and kind_of(whole.name) is Kind.OTHER:
            continue
        has_nmea = any("nmea" in name.lower() for name in whole.header[-3:])
        parts = _named_parts(replace(whole, free_text_at_end=True) if has_nmea else whole, contents)
        contents.folders |= dict.fromkeys(parts, folder)
    return contents


def _named_parts(whole: Table, contents: Contents) -> Iterator[Table]:
    if any(whole.header):
        yield from split_events(whole if find_triples(whole) else with_axes(whole))
        return
    parts: list[Table] = []
    with contents.skipping(whole.name):
        parts = split_events(whole)
    for part in parts:
        with contents.skipping(part.name):
            yield part if any(part.header) else name_columns(part)


def _read(source: Source) -> Contents:
    if isinstance(source, str | os.PathLike):
        contents, members = Contents(printable(os.fspath(source))), list_members(source)
        parts: Sequence[Table | Member] = members + _metadata_beside(Path(source), members, contents.notes)
    else:
        parts = _checked(source)
        paths = (part.label.split("/") for part in parts)
        shared = takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))
        contents = Contents("/".join(names[0] for names in shared) or parts[0].label)
    for part in parts:
        if isinstance(part, Table):
            contents.folders |= {part: ""} if part.header else {}
            continue
        with contents.skipping(part.stem):
            tables = [_named_by_folder(table, part) for table in read_tables(part)]
            folder = part.name if len(tables) > 1 else part.name.rpartition("/")[0]
            contents.folders |= dict.fromkeys(tables, folder)
    return contents


def _named_by_folder(table: Table, member: Member) -> Table:
    """Some exports keep each sensor in a folder, and name its files by date."""
    folder = PurePosixPath(member.name).parent.name
    if kind_of(table.name) is Kind.UNNAMED and _SENSOR_FOLDER.fullmatch(folder.lower()):
        return replace(table, name=f"{folder}/{table.name}")
    return table


def _checked(source: Any) -> list[Table | Member]:
    if isinstance(source, pd.DataFrame):
        return [from_frame(source)]
    parts = list(source) if isinstance(source, list | tuple) else [source]
    if not parts or not all(isinstance(part, Table | Member) for part in parts):
        raise InputError(f"a recording is read from a path or a DataFrame, not from {type(source).__name__}")
    return parts


def _metadata_beside(path: Path, members: list[Member], notes: list[str]) -> list[Member]:
    """One file picked from an export still needs the export's platform and pauses."""
    if [member.name for member in members] != [path.name.removesuffix(".gz")]:
        return []
    stem = members[0].stem
    if kind_of(stem) is Kind.UNNAMED and squash(stem) not in ("rawdata", "wristmotion", "headphone"):
        return []
    if "gyroscope" not in path.name.lower() and (path.parent / "Gyroscope.csv").is_file():
        notes.append("Gyroscope.csv lies beside this file; give their folder to use both.")
    files = [path.parent / name for name in _METADATA_FILES]
    return [member for file in files if file.is_file() for member in list_members(file)]
