"""Workbooks: xls, xlsx and ods."""

import csv
import io
import math
import re
import zipfile
from dataclasses import replace
from datetime import date, timedelta
from functools import cache

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook

from gaitauth.recordings import limits
from gaitauth.recordings.members import ZIP_MAGIC, Member, check_expansion
from gaitauth.recordings.tables.delimited import read_delimited
from gaitauth.recordings.tables.table import Table
from gaitauth.runtime.errors import ReadError

_CELL = re.compile(rb'<((?:\w+:)?c) [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>.*?</\1>', re.DOTALL)
_LONG_REPEAT = re.compile(rb'(?<=s-repeated=")\d{3,}')  # how ods stores empty rows and columns
_FAR = 50  # rows or columns
_MOST_STRAYS = 3


def read_sheets(member: Member) -> list[Table]:
    """A table for each sheet that is not empty."""
    tables, notes = [], set[str]()
    for name, text in _sheets_as_csv(member, notes).items():
        sheet = Member.from_bytes(text, name, f"{member.label}, sheet {name!r}")
        tables += [
            replace(each, row_word="row", remarks=(*notes,)) for each in read_delimited(sheet, name, ",")
        ]
    if len(tables) == 1 and re.fullmatch(r"(?i)(sheet|tabelle|feuil|hoja|data) ?\d*", tables[0].name):
        return [replace(tables[0], name=member.stem)]
    return tables


def _sheets_as_csv(member: Member, notes: set[str]) -> dict[str, bytes]:
    file = io.BytesIO(member.read())
    try:
        is_zip = member.head().startswith(ZIP_MAGIC)
        book = CalamineWorkbook.from_filelike(_compacted(file, member, notes) if is_zip else file)
        limits.check(len(book.sheet_names), limits.MAX_TABLES, "sheets", member.label)
        return {name: _as_csv(book.get_sheet_by_name(name)) for name in book.sheet_names}
    except (ReadError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # calamine's panics are not Exceptions
        raise ReadError(
            f"{member.label}: the spreadsheet is damaged or has a password; save it again, or as CSV"
        ) from error


def _compacted(file: io.BytesIO, member: Member, notes: set[str]) -> io.BytesIO:
    """A copy of an xlsx or ods without far-off cells, since calamine allocates the grid that spans them."""
    copy = io.BytesIO()
    with zipfile.ZipFile(file) as source, zipfile.ZipFile(copy, "w") as target:
        check_expansion(sum(part.file_size for part in source.infolist()), member.size, member.label)
        for part in source.namelist():
            xml = _LONG_REPEAT.sub(b"99", source.read(part))
            is_sheet = part.startswith("xl/worksheets/")
            target.writestr(part, _without_strays(xml, member.label, notes) if is_sheet else xml)
    copy.seek(0)
    return copy


def _without_strays(xml: bytes, label: str, notes: set[str]) -> bytes:
    found = ((int(cell[3]), _column_number(cell[2])) for cell in _CELL.finditer(xml))
    places = np.fromiter(found, np.dtype((np.int32, 2)))
    strays = _is_far(places[:, 0]) | _is_far(places[:, 1])
    span = math.prod(places[~strays].max(axis=0, initial=0).tolist())
    limits.check(span, limits.MAX_SHEET_CELLS, "cells in a sheet", label, "save it as CSV")
    if not strays.any():
        return xml
    notes.add("Left out cells that lie far from any table.")
    is_stray = iter(strays)
    return _CELL.sub(lambda cell: b"" if next(is_stray) else cell[0], xml)


@cache
def _column_number(letters: bytes) -> int:
    return 26 * _column_number(letters[:-1]) + letters[-1] - ord("@") if letters else 0


def _is_far(places: np.ndarray) -> np.ndarray:
    """Which cells lie, with hardly any others, between long runs of empty rows or columns."""
    distinct, index = np.unique(places, return_inverse=True)
    groups = np.cumsum(np.diff(distinct, prepend=0) > _FAR)[index]
    return (groups > 0) & (np.bincount(groups)[groups] <= _MOST_STRAYS)


def _as_csv(sheet: CalamineSheet) -> bytes:
    text, margin = io.StringIO(), [""] * (sheet.start or (0, 0))[1]
    rows = ([*margin, *map(_one_line, row)] if row.count("") < len(row) else [] for row in sheet.iter_rows())
    csv.writer(text, lineterminator="\n").writerows(rows if sheet.start else ())
    return text.getvalue().encode()


def _one_line(cell: object) -> object:
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    if type(cell) is date:  # as calamine gives a stamp at midnight
        return f"{cell} 00:00:00"
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return " ".join(cell.splitlines()) if isinstance(cell, str) else cell
