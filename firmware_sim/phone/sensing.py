"""True motion to what one sensor reports."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from gaitauth.runtime.signal.pairing import gyro_at
from gaitauth.runtime.signal.recording import GRAVITY_MS2, Recording

from .devices import Sensor
from .faults import Fault, FaultKind, SensorFaults, SensorName

# Samples are rows of: when it was really taken, its stamp, and x, y, z.
TRUE, STAMP, READING = 0, 1, slice(2, 5)
NO_SAMPLES = np.empty((0, 5))

RESYNC_S = 60.0  # the hub sets a drifting clock right this often
LOSS_BURST_S = 0.1
SATURATION = {"accelerometer": GRAVITY_MS2, "gyroscope": 1.0}


class Motion(NamedTuple):
    """What the phone really did from `start_s` to `end_s`."""

    start_s: float
    end_s: float
    recording: Recording


class Stillness(NamedTuple):
    """The phone lies as it did before `start_s`. That wakes no sensor, so its samples are made only on demand."""

    start_s: float
    end_s: float
    make: Callable[[], Motion]


class Transducer:
    """One sensor, with its imperfections and faults. Give it motion in order of time."""

    def __init__(self, name: SensorName, sensor: Sensor, faults: Iterable[Fault] = (), seed: int = 0) -> None:
        self.name, self.sensor, self.faults = name, sensor, SensorFaults(faults, name)
        self._rng = np.random.default_rng([seed, name == "gyroscope"])
        self._bias, self._phase = self._rng.normal(0, sensor.bias, 3), self._rng.uniform()
        self._last_reading = np.zeros((1, 3))

    def measure(self, motion: Motion) -> np.ndarray:
        time_s, truth = self._sample(motion)
        readings = self._break(time_s, self._digitise(truth))
        drift_s = 1e-6 * self.sensor.drift_ppm * (time_s % RESYNC_S)
        stamp_s = time_s + self.sensor.offset_s + drift_s + self.faults.clock_shift_s(time_s)
        copies = 1 + self.faults.during(FaultKind.DUPLICATES, time_s)
        copies[self._lost(time_s)] = 0
        return np.column_stack([time_s, stamp_s, readings]).repeat(copies, axis=0)

    def _sample(self, motion: Motion) -> tuple[np.ndarray, np.ndarray]:
        """No filter comes first, so a slow sensor aliases: the worse case."""
        recording, rate_hz = motion.recording, self.sensor.rate_hz
        time_s, truth = recording.time_s, recording.gyro if self.name == "gyroscope" else recording.acc
        if truth is None:
            return np.empty(0), np.empty((0, 3))
        if rate_hz:
            first, end = (math.ceil(edge_s * rate_hz - self._phase) for edge_s in motion[:2])
            jitter = self._rng.normal(0, self.sensor.jitter, end - first).clip(-0.49, 0.49)
            time_s = (np.arange(first, end) + self._phase + jitter) / rate_hz
            truth = gyro_at(time_s, recording.time_s, truth)
        recorded = truth.any(axis=1)  # zeros mark where the recording has nothing
        return time_s[recorded], truth[recorded]

    def _digitise(self, truth: np.ndarray) -> np.ndarray:
        sensor, readings = self.sensor, truth + self._bias
        if sensor.noise:
            readings += self._rng.normal(0, sensor.noise, truth.shape)
        if sensor.full_scale:
            readings = readings.clip(-sensor.full_scale, sensor.full_scale)
            if sensor.bits:
                step = 2 * sensor.full_scale / 2**sensor.bits
                readings = np.round(readings / step) * step
        return readings

    def _break(self, time_s: np.ndarray, readings: np.ndarray) -> np.ndarray:
        limit, saturated = SATURATION[self.name], self.faults.during(FaultKind.SATURATED, time_s)
        readings[saturated] = readings[saturated].clip(-limit, limit)
        if (stuck := self.faults.during(FaultKind.STUCK, time_s)).any():
            last_sound = np.maximum.accumulate(np.arange(1, len(time_s) + 1) * ~stuck)
            readings = np.concatenate([self._last_reading, readings])[last_sound]
        if len(readings):
            self._last_reading = readings[-1:].copy()
        readings[self.faults.during(FaultKind.GARBAGE, time_s)] = np.nan
        return readings

    def _lost(self, time_s: np.ndarray) -> np.ndarray:
        lost = self.faults.during(FaultKind.DROPOUT, time_s) | self.faults.during(FaultKind.RESTART, time_s)
        if self.sensor.loss and len(time_s):
            burst = ((time_s - time_s[0]) // LOSS_BURST_S).astype(int)
            lost |= (self._rng.uniform(size=burst[-1] + 1) < self.sensor.loss)[burst]
        return lost
