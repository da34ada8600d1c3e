"""CSV and its relatives. Sheets and JSON records are written as CSV and read here too."""

import csv
import io
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gaitauth.recordings import limits
from gaitauth.recordings.members import Member
from gaitauth.recordings.tables.encoding import to_text
from gaitauth.recordings.tables.headers import COMMENT
from gaitauth.recordings.tables.layout import Layout, find_layout
from gaitauth.recordings.tables.numerals import MISSING
from gaitauth.recordings.tables.table import Body, Table
from gaitauth.runtime.errors import ReadError

_CHUNK_ROWS = 100_000
_SPARE_COLUMNS = 64
_COMMENT = COMMENT.pattern.encode() + b".*"
_TOTALS = re.compile(rb'(?i)(?:\n"?(?:totals?|sum|average|mean):?"?[,;\t| ].*)+[\n,;\t| ]*\Z')
_MOST_TOTALS = 3


def plain_lines(data: bytes, label: str) -> str:
    """The text of a file, with a line feed for every kind of line end, less the zeros that may pad it."""
    text = to_text(data[: (len(data.rstrip(b"\0")) + 3) // 4 * 4 or None], label).rstrip("\0\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_delimited(member: Member, name: str, delimiter: str | None = None) -> list[Table]:
    """The one table in a text file, or none if it is blank."""
    head = plain_lines(member.head(), member.label)
    if member.size > limits.HEAD_BYTES:
        head = head.rpartition("\n")[0]
        if not head:
            raise ReadError(f"{member.label}, line 1: longer than the limit of {limits.HEAD_BYTES:,} bytes")
    layout = find_layout(head.replace("\0", ""), delimiter)
    if layout is None:
        return []
    limits.check(len(layout.header), limits.MAX_COLUMNS, "columns", member.label)
    load = partial(parse_rows, member, layout)
    table = Table(name, member.label, layout.header, layout.preamble, layout.decimal, load)
    return [replace(table, free_text_at_end=layout.is_ragged)]


def parse_rows(member: Member, layout: Layout) -> Body:
    data, notes = _rows_only(member, layout)
    line_count = data.count(b"\n")
    limits.check(line_count, limits.MAX_ROWS, "rows", member.label)
    width = _width(data, layout, member.label)
    frame = _parse(data, layout, width, member.label, na_values=MISSING, decimal=layout.decimal)
    starts = np.arange(len(frame)) if len(frame) == line_count else _row_starts(data, layout, member.label)
    filled = frame.notna().to_numpy().any(axis=1)
    lines = starts[: len(frame)] + layout.skipped_lines + 1

    def read_text(column: int) -> pd.Series:
        text = _rows_only(member, layout)[0]
        return _parse(text, layout, width, member.label, column, dtype=object)[column]

    return Body(frame if filled.all() else frame[filled], lines[filled], read_text, notes)


def _rows_only(member: Member, layout: Layout) -> tuple[bytes, tuple[str, ...]]:
    """The text below the names, with comments, markers, repeated names and closing totals made blank."""
    data = plain_lines(member.read(), member.label).encode()
    data = b"".join(data.split(b"\n", layout.skipped_lines)[layout.skipped_lines :])
    names, mark = re.escape(layout.header_line.encode() or b"#"), re.escape(layout.delimiter.encode())
    # A marker, such as "@DATA" or "END", is a lone cell without digits.
    marker = rb'[ \t]*[^\d\n\x80-\xff"%b]*%b*' % (mark, mark) if len(layout.header) > 2 else rb"[ \t]+"
    data = re.sub(rb"\n(?:%b|%b|%b)(?=\n)" % (_COMMENT, names, marker), b"\n", b"\n%b\n" % data)
    if layout.delimiter != ";" and b";\n" in data[: limits.HEAD_BYTES]:  # some loggers close each row so
        data = data.replace(b";\n", b"\n")
    if b"\0" in data:  # pandas would end a number there
        data = data.replace(b"\0", "\ufffd".encode())
    totals = _TOTALS.search(data, max(len(data) - 4096, 0))
    if totals and totals[0].strip(b"\n,;\t| ").count(b"\n") < _MOST_TOTALS:
        return data[1 : totals.start() + 1], ("Left out the totals below the table.",)
    return data[1:], ()


def _width(data: bytes, layout: Layout, label: str) -> int:
    """The most cells on any line. Told fewer, pandas would drop the surplus or shift the row."""
    if layout.delimiter == " ":
        counts = np.fromiter((len(line.split()) for line in io.BytesIO(data)), np.int32)
    else:
        others = bytes(set(range(256)) - {ord(layout.delimiter), ord("\n")})
        marks = np.frombuffer(data.translate(None, others), np.uint8)
        counts = np.diff(np.flatnonzero(marks == ord("\n")), prepend=-1)
    if counts.max(initial=0) > 2 * len(layout.header) + _SPARE_COLUMNS:
        line = counts.argmax() + layout.skipped_lines + 1
        raise ReadError(f"{label}, line {line}: far more cells than the {len(layout.header)} columns")
    return int(counts.max(initial=len(layout.header)))


def _parse(
    data: bytes, layout: Layout, width: int, label: str, column: int | None = None, **options: Any
) -> pd.DataFrame:
    if not data.strip():
        return pd.DataFrame(np.empty((0, width)))
    try:
        chunks = pd.read_csv(
            io.BytesIO(data),
            sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
            header=None,
            names=range(width),
            index_col=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            chunksize=_CHUNK_ROWS,
            low_memory=False,
            **options,
        )
        with chunks:
            return pd.concat(chunk if column is None else chunk[[column]] for chunk in chunks)
    except (ValueError, OverflowError) as error:
        odd = (index for index, line in enumerate(io.BytesIO(data)) if line.count(b'"') % 2)
        if (index := next(odd, None)) is None:
            raise ReadError(f"{label}: cannot be read as a table ({str(error).strip()})") from error
        raise _unclosed_quote(label, index, layout) from error


def _unclosed_quote(label: str, index: int, layout: Layout) -> ReadError:
    return ReadError(f"{label}, line {index + layout.skipped_lines + 1}: a quote is not closed; remove it")


def _row_starts(data: bytes, layout: Layout, label: str) -> np.ndarray:
    """The line on which each row starts, where quoted cells hold line breaks."""
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="\n")
    reader = csv.reader(text, delimiter=layout.delimiter, skipinitialspace=True)
    starts = [0]
    try:
        starts.extend(reader.line_num for _ in reader)
    except csv.Error as error:
        raise _unclosed_quote(label, starts[-1], layout) from error
    return np.array(starts)
