"""Gaze from GazeCom's files and from plain tables, however they were saved."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaitauth.gaze.columns import UNITS, GazeColumns, disowned, find_gaze
from gaitauth.gaze.gazecom import even_times_s, split_header
from gaitauth.gaze.trial import MAX_ANGLE_DEG, GazeTrial, Screen
from gaitauth.recordings.clocks import read_times
from gaitauth.recordings.columns import time_columns, time_unit_in
from gaitauth.recordings.members import Member, list_members
from gaitauth.recordings.options import Overrides
from gaitauth.recordings.tables import Table, read_tables
from gaitauth.runtime.errors import InputError, ReadError

_USUAL_ANGLE_DEG = 60.0
_USUAL_FRACTION = 1.5
_GIVE_SCREEN = "give the screen with --screen-px, --screen-m and --distance-m (screen=)"


@dataclass(frozen=True)
class ReadOptions:
    """What the user states instead of leaving it to be inferred. `unit` is deg, px, norm (0 to 1) or rad."""

    screen: Screen | None = None
    unit: str | None = None
    columns: tuple[str, str] | None = None
    time_unit: str | None = None
    rate_hz: float | None = None

    def __post_init__(self) -> None:
        if self.unit not in (None, *UNITS):
            raise InputError(f"unit must be one of {', '.join(UNITS)}, not {self.unit!r}")


def read_gaze(path: str | os.PathLike[str], **options: Any) -> GazeTrial:
    """Read one file, or a folder or zip that holds one. `options` are those of `ReadOptions`."""
    members = list_members(path)
    if len(members) != 1:
        raise ReadError(f"{path}: holds {len(members)} files; give one recording of gaze")
    return read_member(members[0], ReadOptions(**options))


def read_member(member: Member, options: ReadOptions) -> GazeTrial:
    own_screen, member = split_header(member)
    table, pairs = _gaze_table(member, options.columns)
    time_s, clock_note = _read_times_s(table, options)
    notes = [*table.notes, clock_note]
    eyes = [_read_degrees(table, pair, options.unit, options.screen or own_screen, notes) for pair in pairs]
    # An eye that was never tracked is left out; otherwise losing one would make the mean jump.
    xy_deg = np.mean([eye for eye in eyes if not np.isnan(eye).all()] or eyes, axis=0)

    if lost := np.isnan(xy_deg[:, 0]).sum():
        notes.append(f"Tracking was lost, or far off the screen, in {lost:,} of {len(table):,} rows.")
    rows = _rows_in_order(table, time_s, notes)
    time_s = time_s[rows] - time_s[rows[:1]]
    try:
        assumptions = tuple(dict.fromkeys(notes))
        trial = GazeTrial(
            even_times_s(time_s) if own_screen else time_s, xy_deg[rows], assumptions=assumptions
        )
        trial.check_rate()
    except InputError as error:
        raise ReadError(f"{table.label}: {error}") from error
    return trial


def _gaze_table(member: Member, names: tuple[str, str] | None) -> tuple[Table, list[GazeColumns]]:
    tables = read_tables(member)
    found = [(table, pairs) for table in tables if (pairs := find_gaze(table, names))]
    if len(found) > 1:
        raise ReadError(f"{member.label}: {len(found)} sheets hold gaze; give each a file of its own")
    if not found:
        wanted = f"{names[0]!r} and {names[1]!r}" if names else "for gaze, such as time, x_deg and y_deg"
        seen = [name[:40] for table in tables for name in table.header if name][:12]
        raise ReadError(f"{member.label}: no columns named {wanted}; its names are {seen or 'missing'}")
    if not len(found[0][0]):
        raise ReadError(f"{member.label}: holds no samples")
    return found[0]


def _read_times_s(table: Table, options: ReadOptions) -> tuple[np.ndarray, str]:
    columns, overrides = time_columns(table), Overrides(time_unit=options.time_unit, rate_hz=options.rate_hz)
    time_s, note = read_times(table, columns, overrides, None)
    stated = options.time_unit or options.rate_hz or time_unit_in(table.header[columns[0]])
    steps_s = np.abs(np.diff(time_s[~np.isnan(time_s)]))
    # Units are inferred for phones, which stay under 1 kHz: a 1 or 2 kHz tracker comes out 1000 times slow.
    if not stated and steps_s.size and 0.45 < np.median(steps_s) < 1.1:
        return time_s / 1000, f"Samples are {np.median(steps_s):.3g} ms apart, judging by their stamps."
    return time_s, note


def _rows_in_order(table: Table, time_s: np.ndarray, notes: list[str]) -> np.ndarray:
    rows = np.flatnonzero(~np.isnan(time_s))
    if len(rows) < len(table):
        notes.append(f"Left out rows without a time stamp: {len(table) - len(rows):,}.")
    steps_s = np.diff(time_s[rows])
    if (steps_s >= 0).all():
        return rows
    if (steps_s <= 0).all():
        notes.append("The rows run from newest to oldest, so they were reversed.")
        return rows[::-1]
    place = table.where(rows[np.argmax(steps_s < 0) + 1])
    raise ReadError(f"{place}: time runs backwards; sort the rows, and give each trial a file of its own")


def _read_degrees(
    table: Table, pair: GazeColumns, unit: str | None, screen: Screen | None, notes: list[str]
) -> np.ndarray:
    values = np.column_stack([table.numbers(pair.x), table.numbers(pair.y)])
    values[disowned(table, pair) | np.isnan(values).any(axis=1)] = np.nan
    names = f"{table.header[pair.x]!r} and {table.header[pair.y]!r}"
    reason = "as given" if unit else "as named" if pair.unit else "judging by its size"
    unit = unit or pair.unit or _infer_unit(values, screen)
    if unit not in UNITS:
        raise ReadError(
            f"{table.label}: the unit of {names} is unclear; give --unit (unit=): {', '.join(UNITS)}"
        )
    notes.append(f"Gaze in {names} is in {unit}, {reason}.")
    if unit in ("deg", "rad"):
        degrees = np.degrees(values) if unit == "rad" else values
        if (beyond := np.argwhere(np.abs(degrees) > MAX_ANGLE_DEG)).size:
            row, axis = beyond[0]
            raise table.cell_error(
                row, (pair.x, pair.y)[axis], f"is no angle in {unit} (leave lost gaze empty)"
            )
        return degrees
    if screen is None:
        raise ReadError(f"{table.label}: {names} are places on a screen, in {unit}; {_GIVE_SCREEN}")
    size_px = np.array([screen.width_px, screen.height_px])
    pixels = values * size_px if unit == "norm" else values
    # Trackers write lost gaze as 0, -1 or a number far off the screen.
    lost = np.isin(values, (0, -1)).all(axis=1) | (np.abs(pixels / size_px - 0.5) > 1.5).any(axis=1)
    return np.where(lost[:, None], np.nan, screen.to_degrees(pixels))


def _infer_unit(values: np.ndarray, screen: Screen | None) -> str:
    """Empty if the values could be in several units."""
    sizes = np.abs(values).max(axis=1)
    if not (sizes > 0).any():
        return "px" if screen else "deg"
    usual = np.quantile(sizes[sizes > 0], 0.75)
    if usual > _USUAL_ANGLE_DEG:
        return "px"
    return "deg" if usual > _USUAL_FRACTION and screen is None else ""
