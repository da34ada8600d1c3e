"""The records inside a JSON value, however they are wrapped. Numbers arrive here as text."""

import re
from collections.abc import Iterator
from typing import Any

Record = dict[str, Any]

_MOST_AXES = 9  # a longer array of numbers is a column, not one reading
_PLAIN_KEY = re.compile("data|payload|(item|value|sample|record|row|reading|event|result)s", re.IGNORECASE)
_NAME_KEYS = ("sensor", "sensorType", "sensor_type", "type", "name")
_HEADER_KEYS = ("columns", "sensors", "fields", "header", "headers", "names", "labels")


def unwrap(value: Record | list, name: str, remarks: dict[str, str]) -> Iterator[tuple[str, Record]]:
    """Each record, with the name of what holds it. `remarks` gathers the single values around them."""
    if isinstance(value, list):
        if any(isinstance(item, dict) for item in value) or _is_rows(value):
            for item in value:
                yield from unwrap(item, name, remarks) if isinstance(item, dict | list) else ()
        else:
            yield name, {str(place): cell for place, cell in enumerate(value)}
    elif len(value) > _MOST_AXES and all(key.isdecimal() for key in value):  # records by their row number
        yield from unwrap(list(value.values()), name, remarks)
    elif not _holds_series(value):
        yield name, value
    else:
        yield from _unwrap_object(value, name, remarks)


def flatten(record: Record, prefix: str = "") -> dict[str, str]:
    """A record's cells, under names such as "acc.x"."""
    flat = {}
    for key, value in record.items():
        if isinstance(value, str):
            flat[prefix + key] = value if value.isprintable() else " ".join(ascii(value)[1:-1].split())
        elif isinstance(value, dict):
            flat.update(flatten(value, f"{prefix}{key}."))
        elif isinstance(value, list) and len(value) == 3:
            flat.update(flatten(dict(zip("xyz", value, strict=True)), f"{prefix}{key}."))
        elif isinstance(value, bool):
            flat[prefix + key] = str(value)
    return flat


def _unwrap_object(wrapper: Record, name: str, remarks: dict[str, str]) -> Iterator[tuple[str, Record]]:
    name = next((wrapper[key] for key in _NAME_KEYS if isinstance(wrapper.get(key), str)), name)
    header = _header(wrapper)
    columns = {} if header else _columns(wrapper)
    if columns:
        yield from (
            (name, dict(zip(columns, cells, strict=True))) for cells in zip(*columns.values(), strict=True)
        )
    in_columns = {column.partition(".")[0] for column in columns} | columns.keys()
    for key, value in wrapper.items():
        inner = name if _PLAIN_KEY.fullmatch(key) else key
        if not _holds_series(value) or (header and key in _HEADER_KEYS):
            remarks.update(flatten({key: value}))
        elif header and _is_rows(value):
            yield from ((inner, record) for record in _named_rows(value, header, wrapper.get("index")))
        elif key not in in_columns and (_is_rows(value) or not _is_column(value)):
            yield from unwrap(value, inner, remarks)


def _named_rows(rows: list[list], header: list[str], index: object) -> Iterator[Record]:
    """pandas keeps a table's index beside its rows."""
    stamps = index if isinstance(index, list) and len(index) == len(rows) else None
    for place, row in enumerate(rows):
        yield ({"index": stamps[place]} if stamps else {}) | dict(zip(header, row, strict=False))


def _holds_series(value: object) -> bool:
    if isinstance(value, dict):
        return _is_column(value) or any(
            _holds_series(each) for each in value.values() if not isinstance(each, str)
        )
    return isinstance(value, list) and (
        len(value) > _MOST_AXES or any(isinstance(each, dict | list) for each in value)
    )


def _is_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, list) for item in value)


def _is_column(value: Any) -> bool:
    """A long array of readings or, as pandas writes one, an object of them by row number."""
    if isinstance(value, dict) and all(map(str.isdecimal, value)):
        value = list(value.values())
    is_long = isinstance(value, list) and len(value) > _MOST_AXES
    return is_long and not any(isinstance(cell, dict) for cell in value)


def _columns(wrapper: Record) -> dict[str, list]:
    """The arrays that lie side by side, with those one level down if they have no clock of their own."""
    found = {key: value for key, value in wrapper.items() if _is_column(value)}
    if all(map(_is_rows, found.values())):
        return {}
    for key, inner in wrapper.items():
        axes = {axis: each for axis, each in inner.items() if _is_column(each)} if type(inner) is dict else {}
        if len(axes) == 3:
            found |= {f"{key}.{axis}": each for axis, each in axes.items()}
    longest = max(map(len, found.values()))
    return {
        key: list(each.values()) if isinstance(each, dict) else each
        for key, each in found.items()
        if len(each) == longest
    }


def _header(wrapper: Record) -> list[str]:
    """The names of the cells in each row: plain, or as {"name": "accX", "units": "m/s2"}."""
    if not any(map(_is_rows, wrapper.values())):
        return []
    for titles in (wrapper.get(key) for key in _HEADER_KEYS):
        if isinstance(titles, list) and titles and not _is_rows(titles):
            return [_title(each) if isinstance(each, dict) else str(each) for each in titles]
    return []


def _title(field: Record) -> str:
    unit = field.get("units") or field.get("unit")
    return f"{field.get('name')} ({unit})" if unit else str(field.get("name"))
