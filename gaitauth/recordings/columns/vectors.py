"""Columns whose cells each hold a whole reading, such as "[0.1, 9.8, 0.4]"."""

import pandas as pd

from gaitauth.recordings.columns.names import Kind, kind_of
from gaitauth.recordings.tables import Table

_NUMBER = r"(?:([-+.\d][-+.\deE]*)|null|None|nan|NaN)"
_VECTOR = rf"^[\[({{<]?\s*{_NUMBER}[,;|\s]+{_NUMBER}[,;|\s]+{_NUMBER}\s*[\])}}>]?$"


def with_axes(table: Table) -> Table:
    """The table, with x, y and z for each such column. Other tables' rows are not parsed."""
    added: dict[str, pd.Series] = {}
    for column, name in enumerate(table.header):
        is_reading = kind_of(name) not in (Kind.UNNAMED, Kind.OTHER) or name.lower().startswith("val")
        if is_reading and not table.is_numeric(column):
            axes = pd.Series(table.texts(column), dtype=object).str.extract(_VECTOR)
            if axes.notna().to_numpy().any():
                added |= {f"{axis} {name}": axes[at] for at, axis in enumerate("xyz")}
    return table.with_columns(added) if added else table
