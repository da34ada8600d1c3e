"""Names for a table that has none, where its values leave one reading: a clock, and three or six axes."""

from dataclasses import replace
from enum import Enum, auto

import numpy as np

from gaitauth.recordings.columns.times import rises
from gaitauth.recordings.tables import Table
from gaitauth.runtime.errors import ReadError

_SAMPLE_ROWS = 20_000
_MOST_STATUS_VALUES = 8
_MAX_JUMP_SHARE = 0.05  # of steps, as where batches come late
_MAX_GYRO_STEADINESS = 0.4  # the mean vector's size over the mean size; gravity's is near 1
_MAX_GYRO_BIAS = 0.3
_MAX_AGREEMENT = 0.9  # with the accelerometer; linear acceleration's is near 1


class _Role(Enum):
    CLOCK = auto()
    JUMPING_CLOCK = auto()
    COUNTER = auto()
    SIGNAL = auto()
    STATUS = auto()  # text, a constant, or one of a few codes


_CLOCKS = (_Role.CLOCK, _Role.JUMPING_CLOCK, _Role.COUNTER)  # the best first


def name_columns(table: Table) -> Table:
    """The table with names. Three axes are a bare x, y and z, which the file's name may place."""
    sample = table.select(np.arange(len(table)) < _SAMPLE_ROWS, table.name)
    roles, values = zip(*(_role(sample, column) for column in range(len(table.header))), strict=True)
    signals = [column for column, role in enumerate(roles) if role is _Role.SIGNAL]
    signals = [column for column in signals if not _is_magnitude(column, signals, values)]
    are_adjacent = all(last - first == 2 for first, last in zip(signals[::3], signals[2::3], strict=False))
    if len(signals) not in (3, 6) or not are_adjacent:
        raise _unclear(table, f"{len(signals)} of its {len(roles)} columns vary as a sensor's axes do")
    axes = ["x", "y", "z"]
    if len(signals) == 6:
        both = np.column_stack([values[column] for column in signals])
        axes = _name_two_sensors(table, both[~np.isnan(both).any(axis=1)])
    names = dict(zip(signals, axes, strict=True))
    best_clock = next((role for role in _CLOCKS if role in roles), None)
    clocks = [column for column, role in enumerate(roles) if role is best_clock]
    names |= {column: f"time{place or ''}" for place, column in enumerate(clocks)}
    header = tuple(names.get(column, "-") for column in range(len(roles)))
    remark = f"{table.name!r} has no column names; judging by their values, they are {','.join(header)}."
    return replace(table, header=header, remarks=(*table.remarks, remark))


def _role(table: Table, column: int) -> tuple[_Role, np.ndarray]:
    """What the column seems to hold, and its numbers: NaN for a cell that holds none."""
    values = table.loose_numbers(column)
    known = values[~np.isnan(values)]
    if 2 * len(known) <= len(values):
        cells = table.texts(column)
        stamps = [cell for cell in cells if ":" in cell and cell[0].isdigit()]
        return _Role.CLOCK if 2 * len(stamps) > len(cells) and len(set(stamps)) > 2 else _Role.STATUS, values
    distinct = np.unique(known)
    are_codes = len(distinct) <= _MOST_STATUS_VALUES and not (distinct % 1).any() and not rises(known)
    if len(distinct) == 1 or are_codes:
        return _Role.STATUS, values
    if rises(known):
        return _Role.COUNTER if np.median(np.diff(known)) == 1 else _Role.CLOCK, values
    steps = np.diff(known)
    mostly_rises = np.mean(steps < 0) < _MAX_JUMP_SHARE and np.mean(steps > 0) > 0.5
    return _Role.JUMPING_CLOCK if mostly_rises else _Role.SIGNAL, values


def _is_magnitude(column: int, signals: list[int], values: tuple[np.ndarray, ...]) -> bool:
    axes = range(column - 3, column)
    if not set(axes) <= set(signals):
        return False
    sizes = np.sqrt(sum(values[axis] ** 2 for axis in axes))
    return bool(np.isclose(values[column], sizes, rtol=0.02).mean() > 0.9)


def _name_two_sensors(table: Table, values: np.ndarray) -> list[str]:
    """The gyroscope is the one that averages out. A compass does not, nor does gravity."""
    first, second = values[:, :3], values[:, 3:]
    if len(values) < 3 or _averages_out(first) == _averages_out(second):
        raise _unclear(table, "its six axes are not plainly an accelerometer and a gyroscope")
    acc, gyro = (second, first) if _averages_out(first) else (first, second)
    sizes = np.linalg.norm(acc, axis=1)
    ours, theirs = (np.diff(each, axis=0).ravel() for each in (acc, gyro))
    agreement = abs(ours @ theirs) / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-30)
    if agreement > _MAX_AGREEMENT or sizes.std() < 0.002 * sizes.mean():
        raise _unclear(table, "three of its six axes may be gravity, or acceleration without it")
    return [sensor + axis for sensor in (("a", "gyro") if acc is first else ("gyro", "a")) for axis in "xyz"]


def _averages_out(values: np.ndarray) -> bool:
    pull = np.linalg.norm(values.mean(axis=0))
    return bool(pull < max(_MAX_GYRO_BIAS, _MAX_GYRO_STEADINESS * np.linalg.norm(values, axis=1).mean()))


def _unclear(table: Table, cause: str) -> ReadError:
    return ReadError(
        f"{table.label}: no column names, and {cause}. Name them in order with --columns (columns=), "
        "such as time,-,ax,ay,az,gx,gy,gz, where - skips a column"
    )
