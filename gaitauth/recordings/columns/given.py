"""Column names that the user gives: in order, as a choice among the file's own, or as `ax=Left X`."""

from dataclasses import replace

from gaitauth.recordings.columns.names import UNITS, Kind, kind_of, split_unit, squash
from gaitauth.recordings.columns.times import named_time_columns
from gaitauth.recordings.tables import Table
from gaitauth.runtime.errors import ReadError

_SKIPPED = "-"


def apply_columns(tables: list[Table], names: tuple[str, ...]) -> list[Table]:
    """The tables, renamed where `names` fit them. They must fit one."""
    headers = [_picked(table, names) for table in tables]
    if not any(headers) and "=" not in names[0]:
        nameless = [each for each in tables if not any(each.header) and kind_of(each.name) is not Kind.OTHER]
        fitting = nameless or [each for each in tables if len(tables) == 1 or len(each.header) == len(names)]
        headers = [_in_order(table, names) if table in fitting else None for table in tables]
    if tables and not any(headers):
        widest = max(tables, key=lambda table: len(table.header))
        own = ", ".join(repr(name[:30]) for name in widest.header[:20] if name) or "no names"
        raise ReadError(
            f"{widest.label}: --columns (columns=) {','.join(names)!r} does not fit its "
            f"{len(widest.header)} columns, which have {own}"
        )
    return [_renamed(table, new) if new else table for table, new in zip(tables, headers, strict=True)]


def _renamed(table: Table, header: tuple[str, ...]) -> Table:
    remark = f"The columns of {table.name!r} are {','.join(header)!r}, as given."
    return replace(table, header=header, remarks=(remark,))


def _in_order(table: Table, names: tuple[str, ...]) -> tuple[str, ...] | None:
    spare = len(table.header) - len(names)
    return None if spare < 0 else (*(name or _SKIPPED for name in names), *[_SKIPPED] * spare)


def _picked(table: Table, names: tuple[str, ...]) -> tuple[str, ...] | None:
    """A header of only the columns that `names` point to, and the clocks if they point to none."""
    if "=" not in names[0] and len(names) == len(table.header):  # all of them: a new order, not a choice
        return None
    picked = {}
    for name in names:
        role, _, own = name.rpartition("=")
        column = _find(table, own.strip(), by_number=bool(role))
        if column is None or column in picked:
            return None
        picked[column] = _with_unit(role.strip(), table.header[column]) if role else table.header[column]
    header = tuple(picked.get(column, _SKIPPED) for column in range(len(table.header)))
    clocks = [] if named_time_columns(replace(table, header=header)) else named_time_columns(table)
    return tuple(table.header[column] if column in clocks else name for column, name in enumerate(header))


def _find(table: Table, name: str, by_number: bool) -> int | None:
    for spelling in (str, squash, lambda each: split_unit(each)[0]):
        own = [spelling(each) for each in table.header]
        if spelling(name) and own.count(spelling(name)) == 1:
            return own.index(spelling(name))
    is_number = by_number and name.isdecimal() and 0 < int(name[:9]) <= len(table.header)
    return int(name) - 1 if is_number else None


def _with_unit(role: str, own: str) -> str:
    unit = split_unit(own)[1]
    return f"{role} ({unit})" if unit in UNITS and not split_unit(role)[1] else role
