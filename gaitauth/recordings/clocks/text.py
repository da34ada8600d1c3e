"""Dates and times of day, as seconds. Only differences matter, so the origin is arbitrary."""

import re
import warnings

import numpy as np
import pandas as pd

from gaitauth.recordings.tables import Table
from gaitauth.recordings.tables.numerals import MISSING, tidy

_DAY_S = 86400.0
_CLOCK = re.compile(
    r"(?P<date>[^:]{0,40}?[ T_])?(?:(?P<hours>\d\d?):)??(?P<minutes>\d\d?):(?P<seconds>\d\d?)"
    r"(?:[.,](?P<fraction>\d{1,12})|(?(hours):(?P<millis>\d{1,9})|(?!)))?"
    r"(?: ?(?P<half>[AP]M)\b)?"
    r"(?: ?[A-Z]{0,4} ?(?P<sign>[-+])(?P<offset_hours>\d\d?)(?::?(?P<offset_minutes>\d\d))?)?"
    r"(?: ?[\[(]?[A-Z][^:]{0,60})?",  # a zone's name
    re.IGNORECASE | re.ASCII,
)
_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)
_NO_STAMP = {"time", *map(str.lower, MISSING)}
_WRAP_TOLERANCE_S = 60.0


def read_clock_text(table: Table, column: int, cells: list[str]) -> np.ndarray:
    """Seconds for each cell, NaN where there is no stamp.

    Cells that differ only in their digits share a shape, which is matched once and then read as arrays.
    """
    texts = np.array([cell if cell.isascii() else tidy(cell) for cell in cells], object)
    shapes = "\0".join(texts).translate(_DIGITS_TO_ZERO).split("\0")
    seconds = np.full(len(cells), np.nan)
    dates = np.full(len(cells), "", object)
    period_s = _DAY_S / 2  # a 12-hour clock wraps here, and a 24-hour one at twice this
    for shape, rows in pd.Series(seconds).groupby(np.array(shapes, object), sort=False).indices.items():
        if shape.lower() in _NO_STAMP:
            continue
        if (fields := _CLOCK.fullmatch(shape)) is None:
            raise table.cell_error(rows[0], column, "is not a time")
        letters = np.frombuffer("".join(texts[rows]).encode("ascii", "replace"), np.uint8)
        seconds[rows] = _time_of_day_s(letters.reshape(len(rows), -1), fields)
        if fields["date"]:
            length = fields.end("date") - 1
            dates[rows] = [text[:length] for text in texts[rows]]
        elif not fields["hours"] and not fields["half"]:  # a spreadsheet shows "24:00.9"
            period_s = 3600.0
    stamped = np.flatnonzero(~np.isnan(seconds))
    date_of_row, distinct = pd.factorize(dates[stamped])
    if len(distinct) > 1:
        days = _day_numbers(distinct.tolist())[date_of_row]
        if np.isnan(days).any():
            raise table.cell_error(stamped[np.isnan(days).argmax()], column, "has no readable date")
        seconds[stamped] += _DAY_S * days
    seconds[stamped] = _unwrap(seconds[stamped], period_s)
    return seconds


def _time_of_day_s(letters: np.ndarray, fields: re.Match[str]) -> np.ndarray:
    """Seconds since midnight for (rows, letters) of one shape, whose `fields` say where each number lies."""

    def number(name: str) -> np.ndarray:
        digits = letters[:, slice(*fields.span(name))] - ord("0")  # an absent field has none, and gives 0
        return digits @ 10.0 ** np.arange(digits.shape[1])[::-1]

    hours, minutes, seconds = number("hours"), number("minutes"), number("seconds")
    if not fields["hours"] and (fields["date"] or fields["half"]):  # "1/2/2024 18:24" has lost its seconds
        hours, minutes, seconds = minutes, seconds, hours
    if fields["half"]:
        hours = hours % 12 + 12 * (fields["half"].upper() == "PM")
    seconds += number("fraction") / 10 ** len(fields["fraction"] or "")
    seconds += number("millis") / 10 ** max(3, len(fields["millis"] or ""))
    offset_s = 3600 * number("offset_hours") + 60 * number("offset_minutes")
    return 3600 * hours + 60 * minutes + seconds + (offset_s if fields["sign"] == "-" else -offset_s)


def _day_numbers(dates: list[str]) -> np.ndarray:
    """Day or month first, whichever keeps the dates closest: 01/02 then 02/02 is one night, not a month."""
    cleaned = [date.strip(" ,") for date in dates]
    readings = []
    for day_first in (False, True):
        with warnings.catch_warnings(action="ignore"):
            parsed = pd.to_datetime(cleaned, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        readings.append(np.asarray((parsed - parsed[0]) / pd.Timedelta(days=1), float))
    return min(readings, key=lambda days: (np.isnan(days).sum(), np.nansum(np.abs(days))))


def _unwrap(seconds: np.ndarray, period_s: float) -> np.ndarray:
    """Carry on past midnight, the hour where the text has no hours, and a change of summer time."""
    steps = np.diff(seconds)
    turns = np.round(-steps / period_s)
    turns[(np.abs(steps + turns * period_s) > _WRAP_TOLERANCE_S) | (np.abs(turns) > 2)] = 0
    turns[np.cumsum(turns) < 0] = 0  # a jump ahead is a gap, unless it undoes a wrap
    # Zones' letters are ambiguous, so summer time is told by its jump: one hour, on the hour.
    is_change = (np.abs(np.abs(steps) - 3600) < 2) & (seconds[1:] % 3600 < 2) & (turns == 0)
    seconds[1:] += np.cumsum(period_s * turns - 3600 * np.sign(steps) * is_change)
    return seconds
