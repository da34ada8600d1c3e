"""The host's clock, and each sensor's samples put on it: in order, and never in its future."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaitauth.runtime.arguments import finite
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.signal.recording import MAX_READING, MAX_TIME_S
from gaitauth.runtime.terms import Reason

ACCELEROMETER, GYROSCOPE = 0, 1
MAX_LEAD_S = 0.25
BATCHING_S = 3.0  # how late any host's samples may be
BURST_S = 0.5  # batches that come within this time are one flush of a FIFO
STEADY_S, PATIENCE_S = 1.0, 2.0  # a lag that varies by under STEADY_S for PATIENCE_S shows another clock
REFUSED_S = 5.0  # this long with only unusable samples is a fault
CLOCK_STEP_S = 2.0  # between the host's two clocks; more is a sleep, a reboot or a new date
DATE_STEP_S = 30.0  # the same under `wall_stamps`, which must allow for days of drift

Clock = Callable[[], float | tuple[float, float]]


class Now(NamedTuple):
    """A reading of the host's two clocks."""

    steady_s: float
    wall_s: float


@dataclass
class Track:
    """One sensor. `offset_s` is added to its stamps, and `last_s` is the latest that was admitted."""

    last_s: float
    offset_s: float = 0.0
    burst_s: float = -math.inf  # when the latest burst began,
    burst_lag_s: float = math.inf  # and the least lag in it
    odd_lag_s: float = math.inf  # a lag that the offset does not explain,
    odd_since_s: float = math.inf  # and when it was first seen


class Timeline:
    """Some phones stamp samples on another clock than they promise, and hubs repeat and delay batches.

    Attributes:
        caught_up_s: The host has said that no more samples will come from before this.
        fault: Why the accelerometer's samples have all been refused for a while, if they have.
    """

    def __init__(self, clock: Clock, max_delay_s: float, wall_stamps: bool) -> None:
        if not callable(clock):
            raise InputError(f"clock must be a function such as time.monotonic, not {clock!r:.60}")
        if finite(max_delay_s, "max_delay_s") < 0:
            raise InputError(f"max_delay_s must be 0 or more, not {max_delay_s}")
        self._clock, self.max_delay_s, self.wall_stamps = clock, max_delay_s, bool(wall_stamps)
        self.now = self.read_clock()
        self.restart()

    def restart(self) -> None:
        """Take only samples from now on."""
        self.tracks = [Track(self.now_s), Track(self.now_s)]
        self.started_s, self.caught_up_s, self._refused_s = self.now_s, -math.inf, math.inf
        self.fault: Reason | None = None

    def resume(self, sampled_s: float, offsets_s: tuple[float, float]) -> None:
        """Go on from where an earlier process stopped."""
        start_s = sampled_s if self.wall_stamps else max(sampled_s, self.now_s - self.max_delay_s)
        self.tracks = [Track(start_s, offset_s) for offset_s in offsets_s]

    @property
    def now_s(self) -> float:
        return self.time_at(self.now)

    @property
    def last_s(self) -> float:
        return self.tracks[ACCELEROMETER].last_s

    @property
    def sampled_s(self) -> float:
        return max(self.last_s, self.caught_up_s)

    @property
    def settled_s(self) -> float:
        """No samples from before this are still expected."""
        return max(self.sampled_s, self.now_s - self.max_delay_s)

    def time_at(self, reading: Now) -> float:
        return reading.wall_s if self.wall_stamps else reading.steady_s

    def read_clock(self) -> Now:
        reading = self._clock()
        steady_s, wall_s = reading if isinstance(reading, tuple) else (reading, 0.0)
        now = Now(finite(steady_s, "the clock"), finite(wall_s or steady_s, "the date"))
        if max(map(abs, now)) >= MAX_TIME_S:
            raise InputError(f"the clock must give seconds, not {reading}")
        return now

    def has_stepped(self, before: Now, may_have_rebooted: bool) -> bool:
        """Whether times from `before` are no longer on the samples' clock."""
        steady_run_s, wall_run_s = self.now.steady_s - before.steady_s, self.now.wall_s - before.wall_s
        step_s = DATE_STEP_S if self.wall_stamps else CLOCK_STEP_S
        if abs(wall_run_s - steady_run_s) <= step_s and steady_run_s >= -step_s:
            return False
        # The date runs on through a reboot. A date set ahead looks the same, but helps a thief only if it
        # puts unread history out of reach.
        is_reboot = may_have_rebooted and self.now.steady_s <= wall_run_s + step_s
        return not (self.wall_stamps and is_reboot and self.now_s - self.sampled_s <= self.max_delay_s)

    def align(self, sensor: int, stamps_s: np.ndarray) -> bool:
        """Follow a sensor onto another clock. Returns whether its offset changed.

        A FIFO is emptied in a burst of batches, of which only the last is fresh. So each burst is judged by its
        least lag, when the next begins.
        """
        track, usable_s = self.tracks[sensor], stamps_s[np.isfinite(stamps_s)]
        if self.wall_stamps or not len(usable_s):
            return False
        offset_s = track.offset_s
        if self.now_s >= track.burst_s + BURST_S:
            self._judge_burst(track, self.tracks[1 - sensor])
            track.burst_s, track.burst_lag_s = self.now_s, math.inf
        track.burst_lag_s = min(track.burst_lag_s, self.now_s - usable_s.item(-1))
        return track.offset_s != offset_s

    def admit(self, sensor: int, stamps_s: np.ndarray, readings: list[np.ndarray]) -> list[np.ndarray]:
        """The times, and then each array of readings, of the samples that are usable and later than all before."""
        track, now_s = self.tracks[sensor], self.now_s
        times_s, is_sound = stamps_s + track.offset_s, (np.abs(np.hstack(readings)) < MAX_READING).all(axis=1)
        usable_s = np.where(is_sound & (times_s <= now_s + MAX_LEAD_S), times_s, -np.inf)
        newest_s = np.maximum.accumulate(np.append(track.last_s, usable_s))
        kept, track.last_s = usable_s > newest_s[:-1], newest_s.item(-1)
        if sensor == ACCELEROMETER and not self.wall_stamps:  # history may well be fetched twice
            self._refused_s = math.inf if kept.any() else min(self._refused_s, now_s)
            fault = Reason.WRONG_TIME_SCALE if is_sound.any() else Reason.DEAD_SENSOR
            self.fault = fault if now_s >= self._refused_s + REFUSED_S else None
        return [each[kept] for each in (times_s, *readings)]

    def _judge_burst(self, track: Track, other: Track) -> None:
        """A late batch and a jump of the clock look alike at first, but only the jump's lag holds steady."""
        lag_s = track.burst_lag_s
        if self._explains(track, lag_s):
            track.odd_lag_s = math.inf
        elif not abs(lag_s - track.odd_lag_s) <= STEADY_S:
            track.odd_lag_s, track.odd_since_s = lag_s, track.burst_s
        elif self.now_s >= track.odd_since_s + PATIENCE_S:
            # Sensors that share a clock must share its offset, or their delays would put them out of step.
            track.offset_s = other.offset_s if self._explains(other, lag_s) else min(lag_s, track.odd_lag_s)
            track.odd_lag_s = math.inf

    def _explains(self, track: Track, lag_s: float) -> bool:
        return -MAX_LEAD_S <= lag_s - track.offset_s <= max(self.max_delay_s, BATCHING_S)
