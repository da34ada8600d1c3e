"""Blocks to windows, behind a cheap gate that keeps rest and broken sensors away from the network."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaitauth.runtime.signal.framing import DEFAULT_FRAMING, RATE_HZ, Framing
from gaitauth.runtime.signal.gyroscope import GyroscopeCheck
from gaitauth.runtime.signal.recording import Recording
from gaitauth.runtime.signal.resampling import Block, Stall, cuts_of, follows
from gaitauth.runtime.terms import Reason

MIN_MOTION, BRISK_MOTION = 0.2, 1.0  # (m/s²)², summed over the axes; even a slow walk is brisk
GRAVITY_RANGE_MS2 = (5.0, 15.0)  # outside it, the unit is wrong or gravity was taken out
GRAVITY_RANGE_G, MAX_MOTION_G = (0.7, 1.3), 3.0  # what a stream in g looks like
MIN_AXIS_SHARE = 0.004  # of the motion; half the least in 50,000 blocks of real walking, and far above noise
QUIET_BLOCKS = 4  # a phone slid on a desk has a quiet axis too, so only this many in a row mean a dead one
FROZEN_VARIANCE = 1e-9  # even on a desk, a working sensor's noise is more, unless it is rounded away
ROUNDING_MS2, MAX_STILL_TURN = 0.1, 0.01  # as Chromium rounds; (rad/s)², summed over the axes
MIN_GYRO_VARIANCE, MAX_GYRO_VARIANCE = 1e-6, 100.0  # (rad/s)²; an axis with less is stuck, with more in deg/s


class Window(NamedTuple):
    """Neighbouring blocks. `samples` is (window, 6), or None if the gate is shut, and then `reason` says why.

    `gyro_fault` says why a gyroscope was left out of the samples.
    """

    end_s: float
    samples: np.ndarray | None
    has_gyro: bool
    reason: Reason | None = None
    gyro_fault: Reason | None = None

    @property
    def start_s(self) -> float:
        """For a shut window, as if it had the default length."""
        return self.end_s - (DEFAULT_FRAMING.window if self.samples is None else len(self.samples)) / RATE_HZ


class _Inspected(NamedTuple):
    samples: np.ndarray
    reason: Reason | None = None  # why the accelerometer shuts the gate
    has_gyro: bool = False
    gyro_fault: Reason | None = None


def _is_rounded_rest(means: list[float], variances: list[float]) -> bool:
    """Whether constant readings are those of a still phone whose noise is rounded away."""
    return sum(variances[3:]) < MAX_STILL_TURN and all(
        abs(math.remainder(mean, ROUNDING_MS2)) < ROUNDING_MS2 / 100 for mean in means[:3]
    )


def _why_shut(means: list[float], variances: list[float], is_too_slow: bool) -> Reason | None:
    """None if a sound accelerometer shows motion."""
    gravity, motion = math.hypot(*means[:3]), sum(variances[:3])
    if GRAVITY_RANGE_MS2[0] < gravity < GRAVITY_RANGE_MS2[1] and motion > MIN_MOTION:
        if is_too_slow:  # rounded readings of a gentle motion repeat too
            return Reason.RATE_TOO_SLOW if motion > BRISK_MOTION else Reason.NOT_WALKING
        return None
    if gravity >= GRAVITY_RANGE_MS2[1] or (
        GRAVITY_RANGE_G[0] < gravity < GRAVITY_RANGE_G[1] and motion < MAX_MOTION_G
    ):
        return Reason.WRONG_UNIT
    if gravity <= GRAVITY_RANGE_MS2[0]:
        return Reason.DEAD_SENSOR if motion < FROZEN_VARIANCE else Reason.NO_GRAVITY
    is_frozen = motion < FROZEN_VARIANCE and not _is_rounded_rest(means, variances)
    return Reason.DEAD_SENSOR if is_frozen else Reason.REST


def _gyro_fault(variances: list[float], is_too_slow: bool) -> Reason | None:
    """What one block shows to be wrong with the gyroscope, if it gave readings throughout."""
    if min(variances) <= MIN_GYRO_VARIANCE:
        return Reason.GYROSCOPE_DISAGREES
    if max(variances) >= MAX_GYRO_VARIANCE:
        return Reason.WRONG_GYROSCOPE_SCALE
    return Reason.SLOW_GYROSCOPE if is_too_slow else None


class Windower:
    """Joins each block to those before it, unless a gap lies between them."""

    def __init__(self, framing: Framing = DEFAULT_FRAMING) -> None:
        self.gyroscope = GyroscopeCheck()
        self._framing, self._previous_s = framing, -math.inf
        self._quiet_axis = self._quiet_blocks = 0
        self._average = np.full(framing.hop, 1 / framing.hop, np.float32)
        self._recent: deque[_Inspected] = deque(maxlen=framing.blocks)

    def add(self, block: Block | Stall) -> Window | None:
        if isinstance(block, Stall):
            return Window(block.time_s, None, False, block.reason)
        if not follows(block.start_s, self._previous_s, self._framing):
            self._recent.clear()
            self.gyroscope.interrupt()
        self._previous_s = block.start_s
        self._recent.append(self._inspect(block))
        if len(self._recent) < self._framing.blocks:
            return None
        end_s = block.start_s + self._framing.hop_s
        blocks, reasons, with_gyro, gyro_faults = zip(*self._recent, strict=True)
        if any(reasons):
            # One odd block may be a phone that is turned over, so rest or a fault counts only if all show one.
            agreed = len(set(reasons)) == 1 or all(reason and reason.is_fault for reason in reasons)
            return Window(end_s, None, False, reasons[-1] if agreed else Reason.NOT_WALKING)
        gyro_fault = next(filter(None, gyro_faults), self.gyroscope.fault) if all(with_gyro) else None
        joined, has_gyro = np.concatenate(blocks), all(with_gyro) and not gyro_fault
        if not has_gyro:
            joined[:, 3:] = 0.0
        return Window(end_s, joined, has_gyro, None, gyro_fault)

    def _why_too_quiet(self, variances: list[float]) -> Reason | None:
        """An axis that is stuck, or gives only noise, makes everybody's walk look alike."""
        least, motion = min(variances), sum(variances)
        if motion <= MIN_MOTION or least >= MIN_AXIS_SHARE * motion:
            self._quiet_blocks = 0
            return None
        axis = variances.index(least)
        self._quiet_axis, self._quiet_blocks = axis, self._quiet_blocks + 1 if axis == self._quiet_axis else 1
        return Reason.DEAD_SENSOR if self._quiet_blocks >= QUIET_BLOCKS else Reason.NOT_WALKING

    def _inspect(self, block: Block) -> _Inspected:
        samples = block.samples
        means = self._average.dot(samples)
        centred = samples - means
        variances = self._average.dot(centred * centred).tolist()
        acc, gyro = variances[:3], variances[3:]
        if reason := self._why_too_quiet(acc) or _why_shut(means.tolist(), variances, block.acc_too_slow):
            self.gyroscope.interrupt()
            return _Inspected(samples, reason)
        # After the filter, an exact zero is left only where the gyroscope gave nothing.
        has_gyro = np.count_nonzero(samples[:, 3 + gyro.index(max(gyro))]) == len(samples)
        if has_gyro and sum(acc) > BRISK_MOTION:
            self.gyroscope.add(samples)
        else:
            self.gyroscope.interrupt()
        return _Inspected(samples, None, has_gyro, _gyro_fault(gyro, block.gyro_too_slow))


def windows_of(recording: Recording, framing: Framing = DEFAULT_FRAMING) -> Iterator[Window]:
    """The windows that a stream would give, except that a gyroscope found to disagree is left out of all."""
    windower = Windower(framing)
    windows = [window for window in map(windower.add, cuts_of(recording, framing)) if window]
    fault = windower.gyroscope.first_fault
    for window in windows:
        if fault and window.has_gyro and window.samples is not None:
            yield Window(window.end_s, without_gyro(window.samples), False, None, fault)
        else:
            yield window


def gyro_fault_of(recording: Recording, framing: Framing = DEFAULT_FRAMING) -> Reason | None:
    """Why the recording's gyroscope is left out, if it is."""
    return next((each.gyro_fault for each in windows_of(recording, framing) if each.gyro_fault), None)


def without_gyro(samples: np.ndarray) -> np.ndarray:
    """A copy of (..., 6) samples as a phone with no gyroscope gives them."""
    plain = samples.copy()
    plain[..., 3:] = 0.0
    return plain
