"""Which of a table's first rows name its columns, among titles, comments, groups and units."""

import re
from statistics import median_high

from gaitauth.recordings.tables.numerals import MISSING, is_number

# Not comments: a spreadsheet's "#N/A" or "####", and a number such as "#12".
COMMENT = re.compile(r'"?(?:#(?![A-Z/0]+[!?,;\t]|#+"?[,;\t]|\d)|%|//|@ |```|;[A-Za-z ][^;\n]*(?![^\n]))')

_UNIT = re.compile(
    r"[\[(].*[\])]|-|[mnuµμ]?s|m?sec|m?g|px|deg|°|%|hz|[mc]?m|[uµμ]t|m?dps|rpm|\S{1,7}/\(?s\S{0,7}",
    re.IGNORECASE,
)

Rows = list[list[str]]


def uncommented(line: str) -> str:
    """A comment's text, less a label such as "Columns:"."""
    return re.sub(r"(?i)^[#%/@;]+\s*(?:(?:columns|fields|format|headers?)\s*[:=,]\s*)?", "", line)


def find_header(rows: Rows, comments: dict[int, list[str]], sample: Rows) -> int | None:
    """The row with the most names and hardly a number. `sample` holds rows of data."""
    width, columns = median_high(map(_count_filled, sample)), max(map(len, sample))
    tags = {row[0] for index, row in enumerate(rows) if row and index not in comments and row[0].isalnum()}
    scores = {}
    for index, own in enumerate(rows):
        row = comments.get(index, own)
        filled, numbers = _count_filled(row), sum(map(is_number, row))
        if not filled or 5 * numbers >= filled or 2 * filled < width:
            continue
        has_axes = _names_axes(row)
        if index in comments:
            # Prose is no header, nor is the legend of one kind of row, which starts with that row's tag.
            if not has_axes or re.split(r"\W", row[0])[-1] in tags:
                continue
        elif not has_axes and (filled > columns or not any(row[width - 1 :])):
            continue
        # A title can have more words than the header, so a name counts only if the data has a column for it.
        fits = filled - 2 * numbers <= columns
        scores[index] = fits, has_axes, filled - 2 * numbers - 0.5 * (_is_units(row) or index in comments)
    return max(scores, key=scores.__getitem__, default=None)


def full_names(rows: Rows, comments: dict[int, list[str]], at: int) -> tuple[list[str], int]:
    """The names, joined to any groups above and units below, and the index of the first row of data."""
    kept = {index: row if index <= at or _is_units(row) else [] for index, row in comments.items()}
    rows = [kept.get(index, row) for index, row in enumerate(rows)]
    names = list(rows[at])
    has_groups = at > 0 and _count_filled(rows[at - 1]) > 1
    if has_groups and _repeats(names):
        group = ""
        for index, name in enumerate(names):
            group = (rows[at - 1][index:] or [""])[0] or group
            is_named = name or index == 0 or rows[at - 1][index:] == [group]
            names[index] = f"{group} {name}".strip() if is_named else ""
    first = at + 1
    for row in rows[first:]:
        if any(row) and not _is_units(row) and not (_names_axes(names) and _is_wording(row)):
            break
        if any(row[1:]) or _is_units(row):
            _add_row_below(names, row)
        elif any(row) and row[1:] and has_groups:  # pandas gives its index's name a row; others are markers
            names[0] = row[0]
        first += 1
    return names, first


def _add_row_below(names: list[str], row: list[str]) -> None:
    has_units, repeats = any(_UNIT.fullmatch(cell) for cell in row if cell != "-"), _repeats(names)
    for index, cell in enumerate(row[: len(names)]):
        if has_units and cell.strip("-") and not names[index].endswith((")", "]")):
            names[index] += f" ({cell[1:-1] if cell[0] + cell[-1] in ('()', '[]') else cell})"
        elif repeats and not has_units:
            names[index] = f"{names[index]} {cell}".strip()


def _count_filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _repeats(names: list[str]) -> bool:
    named = [name for name in names if name]
    return len(set(named)) < len(named)


def _names_axes(row: list[str]) -> bool:
    """Whether two of the cells differ only in an x and a y."""
    cells = {cell[:120].lower() for cell in row}
    return any(
        f"{cell[: x.start()]}y{cell[x.end() :]}" in cells for cell in cells for x in re.finditer("x", cell)
    )


def _is_units(row: list[str]) -> bool:
    return any(row) and all(_UNIT.fullmatch(cell) and not is_number(cell) for cell in row if cell)


def _is_wording(row: list[str]) -> bool:
    """Whether the row has words, and nothing that starts like a number or a time."""
    cells = [cell for cell in row if cell not in MISSING]
    return bool(cells) and not any(is_number(cell) or cell[0].isdigit() for cell in cells)
