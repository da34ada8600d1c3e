"""Putting gyroscope readings on the accelerometer's clock."""

import numpy as np

from gaitauth.runtime.signal.recording import MAX_STEP_S, SLOWEST_HZ

GYRO_WAIT_S = 2.0  # how far the gyroscope may trail before the accelerometer goes on alone
GYRO_BACKLOG_S = 60.0  # how far it may lead before its oldest readings are dropped

Samples = tuple[np.ndarray, np.ndarray, np.ndarray]


def readings_at(time_s: np.ndarray, own_time_s: np.ndarray, readings: np.ndarray) -> np.ndarray:
    """Interpolate a sensor's `readings` at `time_s`. Across a long step they are held, so that a slow sensor shows."""
    before = np.maximum(np.searchsorted(own_time_s, time_s, side="right") - 1, 0)
    is_long = np.diff(own_time_s, append=np.inf)[before] > 1 / SLOWEST_HZ
    at_s = np.where(is_long, own_time_s[before], time_s)
    return np.column_stack([np.interp(at_s, own_time_s, axis) for axis in readings.T])


def gyro_at(time_s: np.ndarray, gyro_time_s: np.ndarray, gyro: np.ndarray) -> np.ndarray:
    """`gyro` at `time_s`, with zeros outside its span and in its gaps."""
    if not len(gyro_time_s):
        return np.zeros((len(time_s), 3))
    padded = np.concatenate([[-np.inf], gyro_time_s, [np.inf]])
    before = padded[np.searchsorted(gyro_time_s, time_s, side="right")]
    after = padded[np.searchsorted(gyro_time_s, time_s, side="left") + 1]
    paired = readings_at(time_s, gyro_time_s, gyro)
    paired[after - before > MAX_STEP_S] = 0.0
    return paired


class SensorPairer:
    """Holds accelerometer samples until the gyroscope has caught up with them, or is given up on.

    Rows are (time, x, y, z). Both `add` methods return the samples that are now complete.
    """

    def __init__(self) -> None:
        self._acc = np.empty((0, 4))
        self._gyro = np.empty((0, 4))

    def add_acc(self, rows: np.ndarray) -> Samples:
        self._acc = np.concatenate([self._acc, rows])
        # Counted from the batch's start: the gyroscope's batch for the same span may be the next call.
        return self._release(rows[0, 0] - GYRO_WAIT_S)

    def add_gyro(self, rows: np.ndarray) -> Samples:
        recent = self._gyro[self._gyro[:, 0] > rows[0, 0] - GYRO_BACKLOG_S]
        self._gyro = np.concatenate([recent, rows])
        return self._release(-np.inf)

    def flush(self) -> Samples:
        return self._release(np.inf)

    def _release(self, overdue_s: float) -> Samples:
        covered_s = self._gyro[-1, 0] if len(self._gyro) else -np.inf
        count = np.searchsorted(self._acc[:, 0], max(covered_s, overdue_s), side="right")
        ready, self._acc = self._acc[:count], self._acc[count:]
        gyro = gyro_at(ready[:, 0], self._gyro[:, 0], self._gyro[:, 1:])
        if count:
            self._gyro = self._gyro[self._gyro[:, 0] >= ready[-1, 0] - MAX_STEP_S]
        return ready[:, 0], ready[:, 1:], gyro
