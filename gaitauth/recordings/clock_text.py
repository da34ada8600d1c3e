"""Dates and times of day, as seconds. Only differences matter, so the origin is arbitrary."""

import re
import warnings

import numpy as np
import pandas as pd

from gaitauth.recordings.tables import Table
from gaitauth.recordings.tables.numerals import MISSING

_DAY_S = 86400.0
_CLOCK = re.compile(
    r"(?P<date>[^:]{0,40}?[ T_])?(?P<hours>\d\d?:)??(?P<minutes>\d\d?):(?P<seconds>\d\d?)"
    r"(?:[.,](?P<fraction>\d{1,12})|(?(hours):(?P<millis>\d{1,9})|(?!)))?"
    r" ?(?P<half>[AP]M)? ?(?:Z|UTC|GMT|[A-Z]{3,4})?(?P<offset>[-+]\d\d(?::?\d\d)?)?",
    re.IGNORECASE | re.ASCII,
)
_NO_STAMP = {"time", *map(str.lower, MISSING)}
_WRAP_TOLERANCE_S = 60.0


def read_clock_text(table: Table, column: int, cells: list[str]) -> np.ndarray:
    """Seconds for each cell, NaN where there is no stamp."""
    seconds = np.full(len(cells), np.nan)
    dates: dict[str, int] = {}
    date_of_row = np.zeros(len(cells), np.intp)
    period_s = _DAY_S / 2  # a 12-hour clock wraps here, and a 24-hour one at twice this
    for row, cell in enumerate(cells):
        if (found := _CLOCK.fullmatch(cell)) is None:
            if cell.lower() in _NO_STAMP:
                continue
            raise table.cell_error(row, column, "is not a time")
        date, hours, minutes, whole, fraction, millis, half, offset = found.groups()
        if hours is None and (date or half):  # "1/2/2024 18:24" has lost its seconds
            hours, minutes, whole = minutes + ":", whole, "0"
        elif hours is None:  # a spreadsheet shows "24:00.9"
            period_s = 3600.0
        hour = int(hours[:-1]) if hours else 0
        if half:
            hour = hour % 12 + 12 * (half.upper() == "PM")
        digits = fraction or (millis.zfill(3) if millis else "0")
        seconds[row] = 3600 * hour + 60 * int(minutes) + float(f"{whole}.{digits}") - _offset_s(offset)
        date_of_row[row] = dates.setdefault(date or "", len(dates))
    if len(dates) > 1:
        days = _day_numbers(list(dates))[date_of_row]
        if (unread := np.isnan(days) & ~np.isnan(seconds)).any():
            raise table.cell_error(int(unread.argmax()), column, "has no readable date")
        seconds += _DAY_S * days
    return _unwrap(seconds, period_s)


def _offset_s(offset: str | None) -> int:
    if not offset:
        return 0
    return int(offset[0] + "1") * (3600 * int(offset[1:3]) + 60 * int(offset[3:].lstrip(":") or 0))


def _day_numbers(dates: list[str]) -> np.ndarray:
    """Day or month first, whichever keeps the dates closest: 01/02 then 02/02 is one night, not a month."""
    cleaned = [date[:-1].strip(" ,") for date in dates]
    readings = []
    for day_first in (False, True):
        with warnings.catch_warnings(action="ignore"):
            parsed = pd.to_datetime(cleaned, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        readings.append(np.asarray((parsed - parsed[0]) / pd.Timedelta(days=1), float))
    return min(readings, key=lambda days: (np.isnan(days).sum(), np.nansum(np.abs(days))))


def _unwrap(seconds: np.ndarray, period_s: float) -> np.ndarray:
    """Carry on past midnight, or past the hour where the text has no hours."""
    known = np.flatnonzero(~np.isnan(seconds))
    steps = np.diff(seconds[known])
    turns = np.round(-steps / period_s)
    turns[(np.abs(steps + turns * period_s) > _WRAP_TOLERANCE_S) | (np.abs(turns) > 2)] = 0
    turns[np.cumsum(turns) < 0] = 0  # a jump ahead is a gap, unless it undoes a wrap
    seconds[known[1:]] += period_s * np.cumsum(turns)
    return seconds
