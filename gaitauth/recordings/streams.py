"""One sensor's rows, cleaned into samples with rising stamps."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gaitauth.recordings.columns import Sensor
from gaitauth.runtime.errors import ReadError
from gaitauth.runtime.signal.recording import MAX_READING, MAX_STEP_S, MAX_TIME_S, Recording

_SLIP_S = 1.0  # a stamp further than this from both neighbours is stale
_LATEST_BATCH_S = 60.0
_LONGEST_BATCH_S = 5.0  # between two arrivals; a longer step is a gap
_LONGEST_HOLD_S = 1.0
_HELD_SHARE = 0.02  # fewer repeats than this are chance
_CROWDED_STAMPS = 1.5  # samples per tick or arrival


@dataclass(frozen=True, eq=False)
class Stream:
    """Samples in the file's own unit and sign, with the table row of each and what was done to them."""

    sensor: Sensor
    time_s: np.ndarray
    values: np.ndarray
    rows: np.ndarray
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.time_s)

    @cached_property
    def rate_hz(self) -> float:
        return Recording(self.time_s, self.values).rate_hz

    def where(self, index: int) -> str:
        return self.sensor.table.where(self.rows[index])

    def without(self, unwanted: np.ndarray, what: str) -> "Stream":
        """The stream less the samples in the mask `unwanted`, with a note that says `what` they had."""
        if not unwanted.any():
            return self
        table, count = self.sensor.table, int(unwanted.sum())
        place = f"{table.row_word} {table.lines[self.rows[unwanted.argmax()]]}"
        amount = place if count == 1 else f"{count:,} {table.row_word}s, the first at {place},"
        note = f"Left out {amount} of {table.name!r}: {what}."
        return self.take(~unwanted, note)

    def take(self, which: np.ndarray, note: str) -> "Stream":
        return Stream(
            self.sensor, self.time_s[which], self.values[which], self.rows[which], (*self.notes, note)
        )

    def at(self, time_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Values interpolated at `time_s`, and a mask of the times that lie among its own samples."""
        if np.array_equal(time_s, self.time_s):
            return self.values, np.ones(len(time_s), bool)
        values = np.column_stack([np.interp(time_s, self.time_s, axis) for axis in self.values.T])
        after = np.searchsorted(self.time_s, time_s)
        padded = np.concatenate([[-np.inf], self.time_s, [np.inf]])
        since_s, until_s = time_s - padded[after], padded[after + 1] - time_s
        step_s = np.median(np.diff(self.time_s)) if len(self) > 1 else 0.0
        return values, (since_s + until_s <= MAX_STEP_S) | (np.minimum(since_s, until_s) < 0.99 * step_s)


def clean_stream(sensor: Sensor, time_s: np.ndarray, values: np.ndarray, notes: list[str]) -> Stream:
    stream = Stream(sensor, time_s, values, np.arange(len(time_s)), tuple(notes))
    stream = stream.without(np.isnan(values).any(axis=1), "a value is missing")
    stream = stream.without(np.isnan(stream.time_s), "no time stamp")
    stream = stream.without(np.cumsum(stream.values.any(axis=1)) == 0, "zeros before the first report")
    for beyond, what in (
        (np.abs(stream.time_s) >= MAX_TIME_S, "the time is out of range; check its unit (--time-unit)"),
        (np.abs(stream.values).max(axis=1) >= MAX_READING, "no sensor reads this. Was a decimal mark lost?"),
    ):
        if beyond.any():
            raise ReadError(f"{stream.where(int(beyond.argmax()))}: {what}")
    if len(stream) < 2:
        return stream
    stream = _in_order(stream)
    stream = _spread_crowded(stream.without(_held(stream), "a held value, not a new sample"))
    return stream.without(np.diff(stream.time_s, prepend=-np.inf) <= 0, "a repeated stamp")


def _in_order(stream: Stream) -> Stream:
    steps = np.diff(stream.time_s)
    if len(steps) > 2 and np.sum(steps < 0) > 10 * np.sum(steps > 0) + 1:
        stream = stream.take(np.arange(len(stream))[::-1], "The rows run backwards, so they were reversed.")
    stream = stream.without(_stale(stream.time_s), "a stale stamp, far from its neighbours")
    behind_s = np.maximum.accumulate(stream.time_s) - stream.time_s
    if not behind_s.any():
        return stream
    # A late batch fills a gap among the punctual rows. A second recording or a wrong stamp overlaps them.
    punctual_s = np.unique(stream.time_s[behind_s == 0])
    room_s = np.diff(punctual_s, prepend=-np.inf)
    fits = room_s[np.searchsorted(punctual_s, stream.time_s)] > 1.5 * np.median(room_s)
    fits &= (behind_s < _LATEST_BATCH_S) & ~np.isin(stream.time_s, punctual_s[:1])
    misfit = (behind_s > 0) & ~fits
    if (far := misfit & (behind_s > _SLIP_S)).any():
        raise ReadError(
            f"{stream.where(int(far.argmax()))}: time jumps back by {behind_s[far.argmax()]:.6g} s. "
            "Give a second recording a file of its own, or sort shuffled rows by time"
        )
    stream = stream.without(misfit, "a stamp slightly behind the one before")
    is_sorted = (np.diff(stream.time_s) >= 0).all()
    return (
        stream if is_sorted else stream.take(stream.time_s.argsort(stable=True), "Late rows were sorted in.")
    )


def _stale(time_s: np.ndarray) -> np.ndarray:
    """Lone stamps that are far from their neighbours, while those agree with each other."""
    stale = np.zeros(len(time_s), bool)
    if len(time_s) >= 4:
        far = np.abs(np.diff(time_s)) > _SLIP_S
        if far.mean() < 0.5:
            stale[1:-1] = far[:-1] & far[1:] & (np.abs(time_s[2:] - time_s[:-2]) <= _SLIP_S)
            stale[0], stale[-1] = far[0] and not far[1], far[-1] and not far[-2]
    return stale


def _held(stream: Stream) -> np.ndarray:
    """Rows that repeat the last sample because the logger wrote faster than the sensor reported.

    A sensor at rest repeats itself too, but then it moves by its smallest step, or stays put for long.
    """
    jumps = np.abs(np.diff(stream.values, axis=0))
    sizes = jumps.max(axis=1, initial=0)
    changed = sizes > 0
    if not changed.any() or 1 - changed.mean() < _HELD_SHARE:
        return np.zeros(len(stream), bool)
    fresh = np.concatenate([[True], changed])
    large = np.concatenate([[True], sizes[changed] > 3 * jumps[jumps > 0].min(), [True]])
    brief = np.diff(stream.time_s[fresh], append=stream.time_s[-1]) <= _LONGEST_HOLD_S
    is_hold = large[:-1] & large[1:] & brief
    held = ~fresh & is_hold[np.cumsum(fresh) - 1]
    return held & (held.mean() >= _HELD_SHARE)


def _spread_crowded(stream: Stream) -> Stream:
    """Space samples evenly where they crowd at each tick of a coarse clock, or at each batch's arrival."""
    steps_s = np.diff(stream.time_s, prepend=-np.inf)
    usual_s = steps_s[steps_s <= _LONGEST_BATCH_S]
    starts = np.flatnonzero(steps_s > usual_s.sum() / max(len(usual_s), 1) / 4)
    distinct = 1 + np.count_nonzero(np.diff(stream.values, axis=0).any(axis=1))
    if len(starts) < 3 or distinct < _CROWDED_STAMPS * len(starts):
        return stream
    ticks_s, counts = stream.time_s[starts], np.diff(starts, append=len(stream))
    # A tick precedes its samples and an arrival follows them. It matters only where batches vary in size.
    after, before = (
        np.diff(np.quantile(np.diff(ticks_s) / n, [0.1, 0.9])) for n in (counts[:-1], counts[1:])
    )
    are_arrivals = before < after / 2 - 1e-3
    time_s = -_spaced(-ticks_s[::-1], counts[::-1])[::-1] if are_arrivals else _spaced(ticks_s, counts)
    note = f"The stamps crowd every {np.median(np.diff(ticks_s)):.3g} s, so the samples were spaced evenly."
    return replace(stream, time_s=time_s, notes=(*stream.notes, note))


def _spaced(ticks_s: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Times for `counts` samples from each tick on. The first tick and one before a gap may be part filled."""
    lengths_s = np.diff(ticks_s, append=np.inf)
    period_s = np.median((lengths_s / counts)[1:-1])
    full_s = period_s * np.maximum(counts, np.median(counts))
    whole = (lengths_s < 1.5 * full_s) & (ticks_s > ticks_s[0])
    steps_s = np.where(whole, lengths_s / counts, np.minimum(period_s, lengths_s / counts))
    places = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    time_s = np.repeat(ticks_s, counts) + places * np.repeat(steps_s, counts)
    time_s[: counts[0]] += min(lengths_s[0], full_s[0]) - counts[0] * steps_s[0]
    return time_s
