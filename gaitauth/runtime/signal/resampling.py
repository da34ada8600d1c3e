"""Uneven samples to filtered blocks at 50 Hz. Training and the runtime both go through this."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gaitauth.runtime.signal.framing import DEFAULT_FRAMING, RATE_HZ, Framing
from gaitauth.runtime.signal.recording import MAX_STEP_S, SLOWEST_HZ, Recording
from gaitauth.runtime.terms import Reason

# For code that has no model at hand, such as training. With one, use `model.framing`.
HOP, WINDOW = DEFAULT_FRAMING.hop, DEFAULT_FRAMING.window
HOP_S, WINDOW_S = DEFAULT_FRAMING.hop_s, DEFAULT_FRAMING.window_s

CUTOFF_HZ = 19.0
MARGIN = 6  # the filter's half-width, in output samples
MARGIN_S = MARGIN / RATE_HZ
MIN_OVERSAMPLING, MAX_OVERSAMPLING = 4, 64
BARREN_STRETCHES = 2  # so many in a row, each too short for a window, are a fault and no mere gap
NOT_SECONDS_STEP = 2.0  # lone samples this far apart have stamps in milliseconds or less
BURST_STEP_S, BURST_STEP_RATIO = 0.045, 1.8  # a step between bursts is over this, and this many mean steps
SAME_SLOPE, MAX_STRAIGHT_SHARE = 0.03, 0.25  # slopes that differ by a smaller share lie on one line
_AXES_MIXED = np.kron(np.eye(2), (1, 0.618, 0.267))  # a series a sensor, in which rounded steps do not cancel
_TOLERANCE_S = 1e-5  # keeps rounding in the stamps from changing which samples a block uses


class Block(NamedTuple):
    """(hop, 6) samples, and whether each sensor's readings came too seldom, whatever its stamps said."""

    start_s: float
    samples: np.ndarray
    acc_too_slow: bool
    gyro_too_slow: bool


class Stall(NamedTuple):
    """Samples came, and could make no block."""

    time_s: float
    reason: Reason


@lru_cache(maxsize=4)
def _decimator(oversampling: int, hop: int) -> tuple[np.ndarray, np.ndarray]:
    """The fine grid's offsets in seconds, and the (hop, fine) low-pass matrix from that grid to a block."""
    half = MARGIN * oversampling
    offsets_s = np.arange(-half, (hop - 1) * oversampling + half + 1) / (RATE_HZ * oversampling)
    lags_s = offsets_s[: 2 * half + 1]
    taps = np.sinc(2 * CUTOFF_HZ * lags_s) * (1 + np.cos(np.pi * lags_s / MARGIN_S))
    matrix = np.zeros((hop, len(offsets_s)), np.float32)
    for row in range(hop):
        matrix[row, row * oversampling :][: len(taps)] = taps / taps.sum()
    return offsets_s, matrix


class Resampler:
    """Cuts a stream into blocks. A block depends on the samples around it alone, never on the chunking.

    The grid starts at the first sample after each gap. Samples are interpolated onto a grid at least as
    fine as their own, low-pass filtered and only then thinned.
    """

    def __init__(self, framing: Framing = DEFAULT_FRAMING) -> None:
        self._framing = framing
        self._reach_s = (framing.hop - 1 + MARGIN) / RATE_HZ  # from a block's start to its last input
        self._times = np.empty(0)
        self._values = np.empty((0, 6))
        self._origin_s = self._barren_since_s = 0.0
        self._blocks_done = self._barren = 0

    def push(
        self, time_s: np.ndarray, values: np.ndarray, longest_step_s: float = math.inf
    ) -> Iterator[Block | Stall]:
        """Take rising stamps and their (n, 6) readings. A known `longest_step_s` saves the search for gaps."""
        if longest_step_s <= MAX_STEP_S:
            yield from self._extend(time_s, values)
            return
        gaps = np.flatnonzero(np.diff(time_s) > MAX_STEP_S) + 1
        for start, end in zip([0, *gaps], [*gaps, len(time_s)], strict=True):
            yield from self._extend(time_s[start:end], values[start:end])

    def _extend(self, times: np.ndarray, values: np.ndarray) -> Iterator[Block | Stall]:
        if len(self._times) and times.item(0) - self._times.item(-1) <= MAX_STEP_S:
            times, values = np.concatenate((self._times, times)), np.concatenate((self._values, values))
        else:
            if len(self._times):
                yield from self._note_gap(float(times[0]))
            self._origin_s, self._blocks_done = float(times[0]), 0
        last_s = times.item(-1) + _TOLERANCE_S
        while True:
            start_s = self._origin_s + self._blocks_done * self._framing.hop_s
            first = max(int(times.searchsorted(start_s - MARGIN_S + _TOLERANCE_S)) - 1, 0)
            if start_s + self._reach_s > last_s:
                break
            end = int(times.searchsorted(start_s + self._reach_s - _TOLERANCE_S)) + 1
            self._blocks_done += 1
            yield self._block(start_s, times[first:end] - start_s, values[first:end])
        self._times, self._values = times[first:].copy(), values[first:].copy()

    def _block(self, start_s: float, offsets_s: np.ndarray, values: np.ndarray) -> Block | Stall:
        span_s = offsets_s.item(-1) - offsets_s.item(0)
        rate_hz = (len(offsets_s) - 1) / span_s
        if rate_hz < SLOWEST_HZ:
            return Stall(start_s + self._framing.hop_s, Reason.RATE_TOO_SLOW)
        steps_s, long_s = offsets_s[1:] - offsets_s[:-1], max(BURST_STEP_S, BURST_STEP_RATIO / rate_hz)
        if steps_s.item(steps_s.argmax()) > long_s and steps_s[steps_s > long_s].sum() > span_s / 2:
            return Stall(start_s + self._framing.hop_s, Reason.BUNCHED_STAMPS)
        samples = _resample(offsets_s, values, rate_hz, self._framing.hop)
        return Block(start_s, samples, *_too_slow(values, steps_s, span_s))

    def _note_gap(self, resumed_s: float) -> Iterator[Stall]:
        """While the stretches stay barren, say so about once a window."""
        self._barren = self._barren + 1 if self._blocks_done < self._framing.blocks else 0
        if self._barren == 1:
            self._barren_since_s = self._origin_s
        if self._barren >= BARREN_STRETCHES and resumed_s - self._barren_since_s >= self._framing.window_s:
            self._barren_since_s = resumed_s
            if self._times[-1] > self._origin_s:
                yield Stall(resumed_s, Reason.GAPS)
            elif resumed_s - self._origin_s < NOT_SECONDS_STEP:
                yield Stall(resumed_s, Reason.RATE_TOO_SLOW)
            else:
                yield Stall(resumed_s, Reason.WRONG_TIME_SCALE)


def _too_slow(values: np.ndarray, steps_s: np.ndarray, span_s: float) -> tuple[bool, bool]:
    """Whether each sensor's readings come at under the least rate, and are held or interpolated in between."""
    slopes = _AXES_MIXED.dot((values[1:] - values[:-1]).T) / steps_s
    reach = int(len(steps_s) / span_s / SLOWEST_HZ)  # slopes this far apart have a new reading between them
    later = slopes[:, reach:]
    straight = abs(later - slopes[:, :-reach]) < abs(SAME_SLOPE * later)
    fewest, most = SLOWEST_HZ * span_s, MAX_STRAIGHT_SHARE * len(steps_s)
    return (
        bool(np.count_nonzero(slopes[0]) < fewest or np.count_nonzero(straight[0]) > most),
        bool(np.count_nonzero(slopes[1]) < fewest or np.count_nonzero(straight[1]) > most),
    )


def _resample(times: np.ndarray, values: np.ndarray, rate_hz: float, hop: int) -> np.ndarray:
    oversampling = min(max(round(rate_hz / RATE_HZ + 0.25), MIN_OVERSAMPLING), MAX_OVERSAMPLING)
    offsets_s, lowpass = _decimator(oversampling, hop)
    # np.interp takes one series a call, so pairs of channels ride as complex numbers.
    pairs = values.view(np.complex128)
    fine = np.empty((len(offsets_s), 3), np.complex64)
    for pair in range(3):
        fine[:, pair] = np.interp(offsets_s, times, pairs[:, pair])
    return lowpass.dot(fine.view(np.float32))


def stacked(acc: Any, gyro: Any) -> np.ndarray:
    """Two (n, 3) arrays as (n, 6), with zeros if `gyro` is None."""
    values = np.empty((len(acc), 6))
    values[:, :3] = acc
    values[:, 3:] = 0.0 if gyro is None else gyro
    return values


def cuts_of(recording: Recording, framing: Framing = DEFAULT_FRAMING) -> Iterator[Block | Stall]:
    if len(recording):
        yield from Resampler(framing).push(recording.time_s, stacked(recording.acc, recording.gyro))


def follows(start_s: float, previous_start_s: float, framing: Framing = DEFAULT_FRAMING) -> bool:
    """Whether two blocks are neighbours, with no gap between them."""
    return abs(start_s - previous_start_s - framing.hop_s) < 0.5 / RATE_HZ


def stretches_of(recording: Recording) -> list[tuple[float, np.ndarray]]:
    """Each gap-free stretch's start time and its (n, 6) samples at 50 Hz; zeros for an absent gyroscope."""
    runs: list[list[Block]] = []
    for block in (each for each in cuts_of(recording) if isinstance(each, Block)):
        if not runs or not follows(block.start_s, runs[-1][-1].start_s):
            runs.append([])
        runs[-1].append(block)
    return [(run[0].start_s, np.concatenate([block.samples for block in run])) for run in runs]
