"""Lining up two tables, each of which may count time from its own first row."""

from dataclasses import replace

import numpy as np

from gaitauth.recordings.clocks.stamps import read_fine_clock
from gaitauth.recordings.columns import squash
from gaitauth.recordings.streams import Stream

_SAME_S = 0.002


def on_clock_of(reference: Stream, stream: Stream) -> Stream:
    """`stream`, shifted onto the times of `reference` by a clock that both tables have."""
    ours, theirs = _clocks(reference), _clocks(stream)
    if stream.sensor.table is reference.sensor.table or max(len(ours), len(theirs)) < 2:
        return stream
    moved = []
    for name in (name for name in ours if name in theirs):
        our_s, their_s = _stamps_s(reference, ours[name]), _stamps_s(stream, theirs[name])
        if our_s is None or their_s is None or (_starts_at_zero(our_s) and _starts_at_zero(their_s)):
            continue
        shift_s = _lead_s(their_s, stream) - _lead_s(our_s, reference)
        title, moving = stream.sensor.table.header[theirs[name]], stream.sensor.table.name
        note = f"{moving!r} was moved by {shift_s:.3f} s, to line up by the clock {title!r}."
        shifted = replace(stream, time_s=stream.time_s + shift_s, notes=(*stream.notes, note))
        moved.append(shifted if abs(shift_s) > _SAME_S else stream)
        if moved[-1].time_s[0] < reference.time_s[-1] and reference.time_s[0] < moved[-1].time_s[-1]:
            return moved[-1]
    return moved[0] if moved else stream


def _clocks(stream: Stream) -> dict[str, int]:
    return {squash(stream.sensor.table.header[column]): column for column in stream.sensor.time_columns}


def _stamps_s(stream: Stream, column: int) -> np.ndarray | None:
    seconds = read_fine_clock(stream.sensor.table, column)
    return None if seconds is None or np.isnan(seconds[stream.rows]).all() else seconds


def _starts_at_zero(seconds: np.ndarray) -> bool:
    known = seconds[~np.isnan(seconds)][:100]
    return len(known) < 2 or abs(known[0]) <= 1.5 * np.median(np.abs(np.diff(known)))


def _lead_s(seconds: np.ndarray, stream: Stream) -> float:
    return float(np.nanmedian(seconds[stream.rows] - stream.time_s))
