"""Where the table lies in the first lines of a text: its delimiter, column names and decimal mark."""

import csv
import re
from dataclasses import dataclass
from statistics import median_high

from gaitauth.recordings.tables.numerals import decimal_mark, is_number

_DELIMITERS = "\t;,|"
_HEAD_LINES = 200
_SAMPLE_ROWS = 12
_UNIT = re.compile(
    r"[\[(].*[\])]|-|[mnuµμ]?s|sec|m?g|px|deg|°|%|hz|[mc]?m|[uµμ]t|dps|\S{1,4}/s\S{0,4}", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    delimiter: str  # a space stands for any run of blanks
    decimal: str
    header: tuple[str, ...]  # empty names where the file has none
    header_line: str
    preamble: tuple[str, ...]
    skipped_lines: int  # before the first row of data


def find_layout(head: str, delimiter: str | None = None) -> Layout | None:
    """None where the text holds no rows at all."""
    lines = head.split("\n")[:_HEAD_LINES]
    filled = [line for line in lines if line.strip(_DELIMITERS + ' "')]
    if not filled:
        return None
    delimiter = delimiter or _find_delimiter(filled[-_SAMPLE_ROWS:])
    rows = [_split(line, delimiter) for line in lines]
    sample = [_split(line, delimiter) for line in filled[-_SAMPLE_ROWS:]]
    width = median_high(map(_count_filled, sample))
    at = _find_header(rows, width)
    if at is None:
        at = first = next(index for index, row in enumerate(rows) if _count_filled(row) >= width)
        header = [""] * max(map(len, sample))
    else:
        header, first = _full_names(rows, at)
    cells = [cell for row in (*rows[first : first + _SAMPLE_ROWS], *sample) for cell in row]
    has_commas = delimiter != "," and any("," in cell and is_number(cell) for cell in cells)
    decimal = decimal_mark(cells, "," if has_commas else ".")
    preamble = tuple(line for line in lines[:at] if line.strip())
    return Layout(delimiter, decimal, tuple(header), lines[at] if any(header) else "", preamble, first)


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = " ".join(line.split())
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _count_filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _find_delimiter(lines: list[str]) -> str:
    """The delimiter, found on most lines, that frees the most numbers; or else the most cells."""

    def score(delimiter: str) -> tuple[int, int]:
        rows = [_split(line, delimiter) for line in lines if delimiter in line]
        cells = [cell for row in rows for cell in row] if 2 * len(rows) > len(lines) else []
        return sum(map(is_number, cells)), sum(map(len, rows))

    scores = {delimiter: score(delimiter) for delimiter in _DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    return " " if not scores[best][0] and score(" ")[0] >= len(lines) else best


def _is_units(row: list[str]) -> bool:
    return any(row) and all(_UNIT.fullmatch(cell) for cell in row if cell)


def _find_header(rows: list[list[str]], data_width: int) -> int | None:
    """The row with the most names and hardly a number. Titles and rows of group names have fewer."""
    names = {
        index: _count_filled(row)
        - 2 * sum(map(is_number, row))
        - 0.5 * (_is_units(row) or row[0].startswith(("#", "@")))
        for index, row in enumerate(rows)
        if any(row) and 5 * sum(map(is_number, row)) < _count_filled(row)
    }
    # A title can have more words than the header, so a name counts only if the data has a column for it.
    columns = max(map(len, rows[-_SAMPLE_ROWS:]))
    fitting = {index: count for index, count in names.items() if count <= columns} or names
    best = max(fitting, key=fitting.__getitem__, default=None)
    return best if best is not None and 2 * _count_filled(rows[best]) >= data_width else None


def _full_names(rows: list[list[str]], at: int) -> tuple[list[str], int]:
    """The names, joined to any units below and groups above, and the index of the first row of data."""
    names = list(rows[at])
    if names[0] == "#" and len(names) == len(rows[min(at + 1, len(rows) - 1)]) + 1:
        del names[0]
    names[0] = names[0].removeprefix("#").strip() or names[0]
    named = [name for name in names if name]
    if at > 0 and len(set(named)) < len(named) and _count_filled(rows[at - 1]) > 1:
        group = ""
        for index, name in enumerate(names):
            group = (rows[at - 1][index:] or [""])[0] or group
            names[index] = f"{group} {name}".strip() if name else ""
    if at + 1 == len(rows) or not _is_units(rows[at + 1]):
        return names, at + 1
    for index, unit in enumerate(rows[at + 1][: len(names)]):
        if unit.strip("-") and not names[index].endswith((")", "]")):
            names[index] += f" ({unit.strip('[]()')})"
    return names, at + 2
