"""Named columns whose rows remember where in the file they came from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from gaitauth.recordings.tables.numerals import MISSING, PLAIN_NUMBER, decimal_mark, parse_number, tidy
from gaitauth.runtime.errors import ReadError

_CELLS_THAT_VOTE = 2000


@dataclass(frozen=True)
class Body:
    """Parsed rows. The frame's index counts the rows of the text, blank ones included."""

    frame: pd.DataFrame
    lines: np.ndarray
    read_text: Callable[[int], pd.Series]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """A table whose names are known at once and whose rows are parsed on first use.

    Attributes:
        name: The file's stem, the sheet's name or the sensor's name.
        label: The file and sheet, for messages.
        header: The column names; empty strings where the file gives none.
        preamble: The lines above the names.
        row_word: What a position is called in messages: line, row or record.
        free_text_at_end: Whether the last columns may hold unquoted delimiters.
        remarks: How the columns came by their names, if not from the file, a sentence each.
    """

    name: str
    label: str
    header: tuple[str, ...]
    preamble: tuple[str, ...]
    decimal: str
    load: Callable[[], Body]
    row_word: str = "line"
    free_text_at_end: bool = False
    remarks: tuple[str, ...] = ()

    @cached_property
    def _body(self) -> Body:
        body = self.load()
        surplus = body.frame.iloc[:, len(self.header) :].notna().to_numpy().any(axis=1)
        if surplus.any() and not self.free_text_at_end:
            raise ReadError(
                f"{self.label}, {self.row_word} {body.lines[surplus.argmax()]}: more cells than the "
                f"{len(self.header)} columns. Mend it; if commas mark decimals, export with semicolons"
            )
        return body

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def lines(self) -> np.ndarray:
        """Each row's line in the file, from 1."""
        return self._body.lines

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed or left out, a sentence each."""
        return (*self.remarks, *self._body.notes)

    def where(self, row: int) -> str:
        """The place of a row, for messages: "walk.csv, line 12"."""
        return f"{self.label}, {self.row_word} {self.lines[row]}"

    def select(self, rows: np.ndarray, name: str) -> "Table":
        """The table of the rows where the mask `rows` is true."""
        body = replace(self._body, frame=self._body.frame[rows], lines=self.lines[rows])
        return replace(self, name=name, load=lambda: body)

    def with_columns(self, added: dict[str, pd.Series]) -> "Table":
        """The table with more columns of text, by name."""
        old, width = self._body, len(self.header)
        columns = {at: cells.to_numpy(object) for at, cells in enumerate(added.values(), width)}
        frame = old.frame.iloc[:, :width].join(pd.DataFrame(columns, old.frame.index))
        body = replace(old, frame=frame, read_text=lambda at: frame[at] if at >= width else old.read_text(at))
        return replace(self, header=(*self.header, *added), load=lambda: body)

    def is_numeric(self, column: int) -> bool:
        """Whether every cell is a plainly written number or empty."""
        return self._body.frame[column].dtype.kind in "fiu"

    def texts(self, column: int) -> list[str]:
        """The cells as written, less surrounding blanks."""
        cells = self._body.frame[column]
        if cells.isna().any() or pd.api.types.infer_dtype(cells) != "string":
            cells = self._body.read_text(column).reindex(cells.index).fillna("")
        return [cell.strip() for cell in cells.tolist()]

    def numbers(self, column: int) -> np.ndarray:
        """The cells as float64, NaN where empty or marked as missing. Anything else is an error."""
        values, faulty = self._parse(column)
        if faulty:
            raise self.cell_error(faulty[0], column, "is not a number")
        if np.isinf(values).any():
            raise self.cell_error(int(np.isinf(values).argmax()), column, "is not a finite number")
        return values

    def loose_numbers(self, column: int) -> np.ndarray:
        """The cells as float64, NaN where they hold anything but a finite number."""
        values = self._parse(column)[0]
        return np.where(np.isfinite(values), values, np.nan)

    def categories(self, column: int) -> tuple[np.ndarray, list[str]]:
        """Each row's index into the column's distinct cells, and those cells."""
        codes, cells = pd.factorize(self._body.frame[column], use_na_sentinel=False)
        return codes, [f"{cell:g}" if isinstance(cell, float) else str(cell).strip() for cell in list(cells)]

    def cell_error(self, row: int, column: int, fault: str) -> ReadError:
        cell, name = self.texts(column)[row][:40], self.header[column][:60] or column + 1
        return ReadError(f"{self.where(row)}: {cell!r} in column {name!r} {fault}; correct or delete it")

    def _parse(self, column: int) -> tuple[np.ndarray, list[int]]:
        """The numbers in a column, and the rows that hold something else."""
        if self.is_numeric(column):
            return self._body.frame[column].to_numpy(np.float64), []
        name, texts = self.header[column], self.texts(column)
        if self.decimal == "." and all(map(PLAIN_NUMBER.fullmatch, texts)):  # one sensor's rows of a log
            return np.array(texts, np.float64), []
        unit = name.rpartition("(")[2].removesuffix(")") if name.endswith(")") else ""
        cells = [tidy(cell.removesuffix(unit)) for cell in texts]
        mark = decimal_mark(cells[:: len(cells) // _CELLS_THAT_VOTE + 1], self.decimal)
        values, faulty = np.full(len(cells), np.nan), []
        for row, cell in enumerate(cells):
            if (value := parse_number(cell, mark)) is not None:
                values[row] = value
            elif cell not in MISSING and cell.casefold() != name.casefold():
                faulty.append(row)
        return values, faulty
