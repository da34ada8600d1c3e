"""Tables whose columns already have types: DataFrames and Parquet files."""

import io

import numpy as np
import pandas as pd

from gaitauth.recordings import limits
from gaitauth.recordings.members import Member, check_expansion
from gaitauth.recordings.tables.table import Body, Table
from gaitauth.runtime.errors import ReadError


def from_frame(frame: pd.DataFrame, name: str = "table", label: str = "the DataFrame") -> Table:
    """An index that has a name or holds times counts as a column. Rows are numbered from 0, as by `iloc`."""
    _check_shape(len(frame), len(frame.columns), label)
    is_named = not all(isinstance(each, int | np.integer) for each in frame.columns)
    columns = [(_joined(title) if is_named else "", cells) for title, cells in frame.items()]
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    indices = [(str(level.name or "time"), level.to_series()) for level in levels if _is_data(level, frame)]
    typed = [_typed(title, cells.reset_index(drop=True)) for title, cells in indices + columns]
    rows = pd.DataFrame({index: cells for index, (_, cells) in enumerate(typed)})
    body = Body(rows, np.arange(len(rows)), lambda column: rows[column].astype("string").astype(object))
    return Table(name, label, tuple(title for title, _ in typed), (), ".", lambda: body, row_word="row")


def read_parquet(member: Member) -> list[Table]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(member.read()))
        _check_shape(file.metadata.num_rows, file.metadata.num_columns, member.label)
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        # A run of equal values takes no room in the file, and at least a byte each in memory.
        cells = sum(group.column(index).num_values for group in groups for index in range(group.num_columns))
        check_expansion(cells + sum(group.total_byte_size for group in groups), member.size, member.label)
        columns = file.read(use_threads=False)
        while any(pyarrow.types.is_struct(field.type) for field in columns.schema):
            columns = columns.flatten()
        return [from_frame(columns.to_pandas(), member.stem, member.label)]
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise ReadError(
            f"{member.label}: the Parquet file is damaged or cut short; write it again"
        ) from error


def _check_shape(rows: int, columns: int, label: str) -> None:
    limits.check(rows, limits.MAX_ROWS, "rows", label)
    limits.check(columns, limits.MAX_COLUMNS, "columns", label)
    limits.check(rows * columns, limits.MAX_TYPED_CELLS, "cells", label)


def _joined(title: object) -> str:
    return " ".join(map(str, title)).strip() if isinstance(title, tuple) else str(title)


def _is_data(level: pd.Index, frame: pd.DataFrame) -> bool:
    if level.name is None:
        return level.dtype.kind in "fmM"
    return level.name not in frame.columns


def _typed(title: str, cells: pd.Series) -> tuple[str, pd.Series]:
    """Plain numbers or text. Dates and durations become seconds, and their title says so."""
    if cells.dtype.kind in "mM":
        origin = pd.Timestamp(0, tz=cells.dt.tz) if cells.dtype.kind == "M" else pd.Timedelta(0)
        name = title.partition("(")[0].strip() or "time"
        return f"{name} (s)", (cells - origin).dt.total_seconds().astype(float)
    if cells.dtype.kind in "fiu":
        return title, cells if isinstance(cells.dtype, np.dtype) else cells.astype(float)
    return title, cells.astype(object)
