"""A sensor's time stamps, in seconds."""

import numpy as np

from gaitauth.recordings.clocks.text import read_clock_text
from gaitauth.recordings.columns import squash, time_unit_in
from gaitauth.recordings.columns.times import is_time_step, rises
from gaitauth.recordings.options import TIME_UNITS, Overrides
from gaitauth.recordings.tables import Table
from gaitauth.recordings.tables.numerals import MISSING
from gaitauth.runtime.errors import ReadError

_LONGEST_STEP_S = 1.1  # steps of 1.1 ms to 1.1 s fit exactly one of s, ms, us and ns
_SHORTEST_STEP_S = 0.0005
_SPREADSHEET_DAYS = (20_000, 80_000)  # 1954 to 2119
_TICK_S = 1e-4  # of Xsens trackers
_FEW_ROWS = 20
_FINE_SHARE = 0.25  # of rows that have a new stamp
_GIVE_RATE = "give the sampling rate with --rate-hz (rate_hz=)"


def read_times(
    table: Table, columns: list[int], overrides: Overrides, period_s: float | None
) -> tuple[np.ndarray, str]:
    """Seconds for each row, NaN where it has no stamp, and a sentence on how they were read.

    They come from the first of `columns` that tells the rows apart. `period_s` is the period that the file
    states, which serves only where there are no stamps.
    """
    if overrides.rate_hz:
        note = f"Rows are evenly spaced at {overrides.rate_hz:g} Hz, as given."
        return np.arange(len(table)) / overrides.rate_hz, note
    coarse = []
    for column in columns:
        if clock := _read_column(table, column, overrides.time_unit, period_s):
            if _distinct_share(clock[0]) > _FINE_SHARE:
                return clock
            coarse.append(clock)
    if coarse:
        return max(coarse, key=lambda clock: _distinct_share(clock[0]))
    columns = [column for column in columns if set(table.texts(column)) - {"0", *MISSING}]
    if period_s and not columns:
        return _stated_times(table, period_s)
    if columns:
        raise ReadError(
            f"{table.where(0)}: column {table.header[columns[0]]!r} does not tell the rows' times apart. "
            f"A spreadsheet may have rounded it: use the app's own export, or {_GIVE_RATE}"
        )
    raise ReadError(f"{table.label}: no time column; name one 'time', or {_GIVE_RATE}")


def read_fine_clock(table: Table, column: int) -> np.ndarray | None:
    """The column in seconds, if it reads as a clock that tells the rows apart."""
    try:
        clock = _read_column(table, column, None, None)
    except ReadError:
        return None
    return clock[0] if clock and _distinct_share(clock[0]) > _FINE_SHARE else None


def _counts_rows(stamps: np.ndarray) -> bool:
    """A counter may jump, where rows were lost or it wrapped."""
    return bool(len(stamps) > _FEW_ROWS and stamps[0] < 1e9 and np.mean(np.abs(np.diff(stamps)) == 1) > 0.9)


def _stated_times(table: Table, period_s: float) -> tuple[np.ndarray, str]:
    """Rows a period apart; further where a packet counter, which wraps at 16 bits, shows that some were lost."""
    places = np.arange(len(table), dtype=float)
    for column, name in enumerate(table.header):
        if squash(name) == "packetcounter" and len(table) > 1:
            steps = np.diff(table.loose_numbers(column)) % 2**16
            if np.median(steps) == 1 and steps.max() < 2**15:
                places = np.append(0, steps.cumsum())
    return (
        places * period_s,
        f"Without time stamps, rows are {1000 * period_s:g} ms apart, as the title says.",
    )


def _distinct_share(seconds: np.ndarray) -> float:
    steps = np.diff(seconds[~np.isnan(seconds)])
    return float(np.mean(steps != 0)) if len(steps) else 1.0


def _read_column(
    table: Table, column: int, unit: str | None, period_s: float | None
) -> tuple[np.ndarray, str] | None:
    """Seconds and how they were read, or None where the column is empty or too coarse to be a clock."""
    name = table.header[column]
    cells = [] if table.is_numeric(column) else table.texts(column)
    sample = [cell for cell in cells[:: len(cells) // 100 + 1] if cell]
    if 2 * sum(":" in cell for cell in sample) > len(sample):
        stamps, unit = read_clock_text(table, column, cells), "s"
        note = f"Time is the clock text in {name!r}, carried on past midnight and any change of summer time."
    elif len(set(sample)) in (1, 2) and len(sample) > 2 and not is_time_step(name):  # a date alone
        return None
    else:
        stamps, note = table.numbers(column), ""
    if is_time_step(name) and not rises(stamps):
        # In one sensor's share of a log, the row before may be another sensor's.
        if np.sum(np.diff(table.lines) > 1) > len(table) / 10 or (stamps < 0).any():
            return None
        stamps, name = np.nancumsum(stamps), f"{name}, added up"
    known = stamps[~np.isnan(stamps)]
    steps = np.abs(np.diff(known))
    if not steps.any():
        return (stamps, f"Time is {name!r}.") if len(known) == 1 else None
    reason = "as given"
    if not unit:
        unit, reason = time_unit_in(name), "as its name says"
    if not unit:
        if _counts_rows(known):
            if period_s:
                return _stated_times(table, period_s)
            raise ReadError(
                f"{table.where(0)}: column {name!r} rises by 1 a row, so it may count samples; "
                f"{_GIVE_RATE}, or its unit with --time-unit"
            )
        unit, reason = _infer_unit(known, steps), "judging by its steps"
        if period_s and 0.8 < np.median(steps) * _TICK_S / period_s < 1.25:
            return stamps * _TICK_S, f"Time in {name!r} is in tenths of a ms, as the stated rate shows."
    if _is_too_coarse(steps * TIME_UNITS[unit]):
        return None
    return stamps * TIME_UNITS[unit], note or f"Time in {name!r} is in {unit}, {reason}."


def _is_too_coarse(steps_s: np.ndarray) -> bool:
    """Whether so many rows share each stamp that their spacing is lost."""
    ticks_s = steps_s[steps_s > 0]
    if 2 * len(ticks_s) >= len(steps_s):
        return False
    return bool(len(ticks_s) < 3 or np.median(ticks_s) > _LONGEST_STEP_S or steps_s.mean() < _SHORTEST_STEP_S)


def _infer_unit(stamps: np.ndarray, steps: np.ndarray) -> str:
    step = steps[steps <= 10 * np.quantile(steps[steps > 0], 0.9, method="lower")].mean()
    if _SPREADSHEET_DAYS[0] < np.median(stamps) < _SPREADSHEET_DAYS[1] and step < 2e-5:
        return "days"
    if np.median(stamps) < 1 and step < 2e-5:  # a time of day in a spreadsheet
        return "days"
    return next((unit for unit in ("s", "ms", "us") if step * TIME_UNITS[unit] < _LONGEST_STEP_S), "ns")
