"""JSON, as a table for each sensor: records in an array, one a line, or wrapped in an object."""

import csv
import io
import json
import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gaitauth.recordings import limits
from gaitauth.recordings.members import Member
from gaitauth.recordings.tables.delimited import parse_rows, plain_lines
from gaitauth.recordings.tables.layout import Layout
from gaitauth.recordings.tables.table import Body, Table
from gaitauth.recordings.tables.wrappers import flatten, unwrap
from gaitauth.runtime.errors import ReadError

_OPENING = re.compile(r'\s*(?://.*\n\s*)*(?:(\[)\s*(?=[{\[\]])|(?=\{\s*["}]))')
_BETWEEN = re.compile(r"[\s,]*")
_ONE_A_LINE = re.compile(r"\}\s*\n\s*\{")
_MOST_REMARKS = 200


def looks_like_json(member: Member) -> bool:
    return _OPENING.match(plain_lines(member.head(), member.label)[:1024]) is not None


def read_records(member: Member) -> list[Table]:
    sensors: dict[str, _Rows] = {}
    remarks: dict[str, str] = {}
    number = 0
    try:
        for value in _values(member):
            if not isinstance(value, dict | list):
                raise ReadError(f"{member.label}, record {number + 1}: not an object with named values")
            for name, record in unwrap(value, member.stem, remarks):
                number += 1
                if isinstance(own := record.get("sensor"), str) and len(own) > 2:  # a code stays a column
                    name = record.pop("sensor").strip()
                if name not in sensors:
                    sensors[name] = _Rows()
                    limits.check(len(sensors), limits.MAX_TABLES, "sensors", member.label)
                sensors[name].add(flatten(record), number)
                limits.check(len(sensors[name].keys), limits.MAX_COLUMNS, "keys", member.label)
    except json.JSONDecodeError as error:
        raise ReadError(
            f"{member.label}, line {error.lineno}, column {error.colno}: the JSON is damaged or cut short "
            f"({error.msg}); export it again"
        ) from error
    except RecursionError as error:
        raise ReadError(f"{member.label}: the JSON nests too deeply to be a recording") from error
    preamble = tuple(f"{key}: {text}" for key, text in remarks.items())[:_MOST_REMARKS]
    return [rows.table(name, member.label, preamble) for name, rows in sensors.items() if rows.keys]


def _values(member: Member) -> Iterator[Any]:
    """The outermost values, one at a time, as a whole day of them would not fit in memory."""
    head = plain_lines(member.head(), member.label)
    opening = _OPENING.match(head)
    position, in_array = (opening.end(), bool(opening[1])) if opening else (0, False)
    if not in_array and not _ONE_A_LINE.search(head):
        cure = "export an array of records, or CSV"
        limits.check(member.size, limits.MAX_WRAPPED_JSON_BYTES, "bytes in one object", member.label, cure)
    text = plain_lines(member.read(), member.label)
    decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).raw_decode
    while not (text.startswith("]", position) if in_array else position == len(text)):
        value, position = decode(text, position)
        yield value
        position = _BETWEEN.match(text, position).end()  # type: ignore[union-attr]
    if text[position + 1 :].strip():
        raise json.JSONDecodeError("text follows the array", text, position + 1)


class _Rows:
    """One sensor's records, kept as CSV text."""

    def __init__(self) -> None:
        self.keys: dict[str, str] = {}
        self._numbers = array("q")
        self._text = io.TextIOWrapper(io.BytesIO(), "utf-8", "replace", newline="")
        self._writer = csv.writer(self._text, lineterminator="\n")

    def add(self, record: dict[str, str], number: int) -> None:
        if not record.keys() <= self.keys.keys():
            self.keys.update(dict.fromkeys(record, ""))
        self._writer.writerow((self.keys | record).values())
        self._numbers.append(number)

    def table(self, name: str, label: str, preamble: tuple[str, ...]) -> Table:
        self._text.seek(0)
        rows = Member.from_bytes(self._text.buffer.read(), name, label)
        is_named = not all(key.isdecimal() for key in self.keys)
        layout = Layout(",", ".", tuple(key if is_named else "" for key in self.keys), "", (), 0)
        numbers = np.array(self._numbers)

        def load() -> Body:
            body = parse_rows(rows, layout)
            return replace(body, lines=numbers[body.lines - 1])

        return Table(name, label, layout.header, preamble, ".", load, row_word="record")
