"""Where the table lies in the first lines of a text: its delimiter, column names and decimal mark."""

import csv
import re
from dataclasses import dataclass
from itertools import takewhile
from statistics import median_high

from gaitauth.recordings.tables.headers import COMMENT, find_header, full_names, uncommented
from gaitauth.recordings.tables.numerals import decimal_mark, is_number

_DELIMITERS = "\t;,|"
_HEAD_LINES = 200
_SAMPLE_ROWS = 12


@dataclass(frozen=True)
class Layout:
    delimiter: str  # a space stands for any run of blanks
    decimal: str
    header: tuple[str, ...]  # empty names where the file has none
    header_line: str
    preamble: tuple[str, ...]
    skipped_lines: int  # before the first row of data
    is_ragged: bool = False  # no names, and rows of several widths, as when each sensor has its own


def find_layout(head: str, delimiter: str | None = None) -> Layout | None:
    """None where the text holds no rows at all."""
    lines = head.split("\n")
    lines = lines[: len(list(takewhile(COMMENT.match, lines))) + _HEAD_LINES]
    filled = [line for line in lines if line.strip(_DELIMITERS + ' "')]
    if not filled:
        return None
    last_lines = ([line for line in filled if not COMMENT.match(line)] or filled)[-_SAMPLE_ROWS:]
    delimiter = delimiter or _find_delimiter(last_lines, head)
    rows = [_split(line, delimiter) for line in lines]
    sample = [_split(line, delimiter) for line in last_lines]
    comments = {
        at: _split_comment(line, delimiter, sample) for at, line in enumerate(lines) if COMMENT.match(line)
    }
    hashed = [at for at in comments if rows[at][0] == "#"]
    if len(hashed) == 1 and len(rows[hashed[0]]) == len(sample[-1]) and is_number(sample[-1][0]):
        del comments[hashed[0]]  # "#" names a column of row numbers
    at = find_header(rows, comments, sample)
    if at is None:
        at = first = _first_data_row(rows, comments, sample)
        widths = {len(row) for index, row in enumerate(rows[at:], at) if any(row) and index not in comments}
        header, is_ragged = [""] * max(widths, default=1), len(widths) > 1
    else:
        # A line with an open quote is the start of a row of data, however few numbers it has.
        end = next((index for index in range(at + 1, len(lines)) if lines[index].count('"') % 2), len(lines))
        header, first = full_names(rows[:end], comments, at)
        is_ragged = False
    cells = [cell for row in (*rows[first : first + _SAMPLE_ROWS], *sample) for cell in row]
    has_commas = delimiter != "," and any("," in cell and is_number(cell) for cell in cells)
    decimal = decimal_mark(cells, "," if has_commas else ".")
    remarks = [line for n, line in enumerate(lines) if line.strip() and n != at and (n < at or n in comments)]
    header_line = lines[at] if any(header) else ""
    return Layout(delimiter, decimal, tuple(header), header_line, tuple(remarks), first, is_ragged)


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = re.sub(r" (?=[\[(]\D)", "", " ".join(line.split()))  # a unit stays with its name
    if delimiter != ";":
        line = line.removesuffix(";")
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _split_comment(line: str, delimiter: str, sample: list[list[str]]) -> list[str]:
    """A comment may list the names with another delimiter than the rows have."""
    splits = [_split(uncommented(line), each) for each in (delimiter, ",", " ")]
    return next((cells for cells in splits if len(cells) == len(sample[-1])), splits[0])


def _find_delimiter(lines: list[str], head: str) -> str:
    """The delimiter, found on most lines, that frees the most numbers; or else the most cells."""

    def score(delimiter: str) -> tuple[int, int, int]:
        rows = [_split(line, delimiter) for line in lines if delimiter in line]
        cells = [cell for row in rows for cell in row] if 2 * len(rows) > len(lines) else []
        return sum(map(is_number, cells)), sum(map(len, rows)), head.count(delimiter)

    scores = {delimiter: score(delimiter) for delimiter in _DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    return " " if not scores[best][0] and score(" ")[0] >= len(lines) else best


def _first_data_row(rows: list[list[str]], comments: dict[int, list[str]], sample: list[list[str]]) -> int:
    """The first row that has the numbers of the rows further down, and no more words."""

    def count(row: list[str]) -> tuple[int, int]:
        numbers = sum(map(is_number, row))
        return numbers, sum(map(bool, row)) - numbers

    usual_numbers, usual_words = zip(*map(count, sample), strict=True)
    fewest = min(median_high(usual_numbers), max(3, min(usual_numbers)))
    for index, (numbers, words) in enumerate(map(count, rows)):
        if index not in comments and any(rows[index]) and numbers >= fewest and words <= max(usual_words):
            return index
    return len(rows) - 1
