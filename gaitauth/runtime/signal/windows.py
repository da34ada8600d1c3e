"""Blocks to windows, behind a cheap gate that keeps rest and broken sensors away from the network."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaitauth.runtime.signal.framing import DEFAULT_FRAMING, RATE_HZ, Framing
from gaitauth.runtime.signal.recording import Recording
from gaitauth.runtime.signal.resampling import Block, blocks_of, follows
from gaitauth.runtime.terms import Reason

MIN_MOTION = 0.2  # (m/s²)², summed over the axes
GRAVITY_RANGE_MS2 = (5.0, 15.0)  # outside it, the unit is wrong or gravity was taken out
GRAVITY_RANGE_G, MAX_MOTION_G = (0.7, 1.3), 3.0  # what a stream in g looks like
MIN_AXIS_VARIANCE = 1e-6  # an axis that varies less during motion is stuck
MIN_AXIS_SHARE = 0.004  # of the motion; half the least in 50,000 blocks of real walking, and far above noise
QUIET_BLOCKS = 4  # a phone slid on a desk has a quiet axis too, so only this many in a row mean a dead one
FROZEN_VARIANCE = 1e-9  # even on a desk, a working sensor's noise is more
MAX_GYRO_VARIANCE = 100.0  # (rad/s)²; more is a fault, or deg/s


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


def _why_shut(gravity: float, variances: list[float]) -> Reason | None:
    """None if a sound accelerometer shows motion."""
    motion = sum(variances)
    if motion > MIN_MOTION and min(variances) <= MIN_AXIS_VARIANCE:
        return Reason.DEAD_SENSOR
    if GRAVITY_RANGE_MS2[0] < gravity < GRAVITY_RANGE_MS2[1] and motion > MIN_MOTION:
        return None
    if gravity >= GRAVITY_RANGE_MS2[1] or (
        GRAVITY_RANGE_G[0] < gravity < GRAVITY_RANGE_G[1] and motion < MAX_MOTION_G
    ):
        return Reason.WRONG_UNIT
    if motion < FROZEN_VARIANCE:
        return Reason.DEAD_SENSOR
    return Reason.REST if gravity > GRAVITY_RANGE_MS2[0] else Reason.NO_GRAVITY


class Windower:
    """Joins each block to those before it, unless a gap lies between them."""

    def __init__(self, framing: Framing = DEFAULT_FRAMING) -> None:
        self._framing, self._previous_s = framing, -np.inf
        self._quiet_axis = self._quiet_blocks = 0
        self._average = np.full(framing.hop, 1 / framing.hop, np.float32)
        self._recent: deque[tuple[np.ndarray, Reason | None, bool]] = deque(maxlen=framing.blocks)

    def add(self, block: Block) -> Window | None:
        start_s, samples = block
        if not follows(start_s, self._previous_s, self._framing):
            self._recent.clear()
        self._previous_s = start_s
        self._recent.append((samples, *self._inspect(samples)))
        if len(self._recent) < self._framing.blocks:
            return None
        end_s = start_s + self._framing.hop_s
        blocks, reasons, with_gyro = zip(*self._recent, strict=True)
        if any(reasons):
            # One odd block may be a phone that is turned over, so a cause counts only if all blocks show it.
            return Window(end_s, None, False, reasons[0] if len(set(reasons)) == 1 else Reason.NOT_WALKING)
        joined, has_gyro = np.concatenate(blocks), all(with_gyro)
        if not has_gyro:
            joined[:, 3:] = 0.0
        return Window(end_s, joined, has_gyro)

    def _why_too_quiet(self, variances: list[float]) -> Reason | None:
        """An axis that gives only noise makes everybody's walk look alike."""
        least, motion = min(variances), sum(variances)
        if not (motion > MIN_MOTION and MIN_AXIS_VARIANCE < least < MIN_AXIS_SHARE * motion):
            self._quiet_blocks = 0
            return None
        axis = variances.index(least)
        self._quiet_axis, self._quiet_blocks = axis, self._quiet_blocks + 1 if axis == self._quiet_axis else 1
        return Reason.DEAD_SENSOR if self._quiet_blocks >= QUIET_BLOCKS else Reason.NOT_WALKING

    def _inspect(self, block: np.ndarray) -> tuple[Reason | None, bool]:
        """Why the accelerometer shuts the gate, if it does, and whether the gyroscope can be used too."""
        mean = self._average @ block
        centred = block - mean
        variances = (self._average @ (centred * centred)).tolist()
        x, y, z = mean.tolist()[:3]
        acc = variances[:3]
        if reason := self._why_too_quiet(acc) or _why_shut((x * x + y * y + z * z) ** 0.5, acc):
            return reason, False
        # After the filter, an exact zero is left only where the gyroscope gave nothing.
        unbroken, gyro = np.count_nonzero(block[:, 3]) == len(block), variances[3:]
        return None, bool(unbroken and min(gyro) > MIN_AXIS_VARIANCE and max(gyro) < MAX_GYRO_VARIANCE)


def windows_of(recording: Recording, framing: Framing = DEFAULT_FRAMING) -> Iterator[Window]:
    return filter(None, map(Windower(framing).add, blocks_of(recording, framing)))


def without_gyro(samples: np.ndarray) -> np.ndarray:
    """A copy of (..., 6) samples as a phone with no gyroscope gives them."""
    plain = samples.copy()
    plain[..., 3:] = 0.0
    return plain
