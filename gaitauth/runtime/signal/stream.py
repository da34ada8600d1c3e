"""A phone's samples, in any chunks, to windows."""

import math
from bisect import insort

import numpy as np
from numpy.typing import ArrayLike

from gaitauth.runtime.errors import ClockError
from gaitauth.runtime.signal.framing import DEFAULT_FRAMING, Framing
from gaitauth.runtime.signal.pairing import Samples, SensorPairer
from gaitauth.runtime.signal.recording import MAX_READING, MAX_TIME_S, checked_times, checked_vectors
from gaitauth.runtime.signal.resampling import Resampler, stacked
from gaitauth.runtime.signal.windows import Window, Windower
from gaitauth.runtime.terms import Reason

TICK_SAMPLES, MIN_TICK_S = 256, 0.064  # no sensor gives 4,000 samples a second, so the clock must be stuck


def _fresh(times: np.ndarray, last_s: float) -> np.ndarray:
    """Which of the sorted `times` are not repeats. Raises if they start before `last_s`."""
    if len(times) and times[0] < last_s:
        raise ClockError(
            f"time runs backwards: {times[0]} s after {last_s} s; call reset_clock() if the clock restarted",
            last_s - float(times[0]),
        )
    return np.diff(times, prepend=last_s) > 0


def _is_plain(array: object, shape: tuple[int, ...]) -> bool:
    return type(array) is np.ndarray and array.shape == shape and array.dtype.kind == "f"


class SampleStream:
    """Checks each chunk whole before taking any of it, so that an error changes nothing."""

    def __init__(self, last_s: float = -math.inf, framing: Framing = DEFAULT_FRAMING) -> None:
        self.last_s = last_s  # of the accelerometer
        self.chunk_start_s = -math.inf  # the first new stamp of its latest chunk that had one
        self.resampled_s = -math.inf
        self._tick_s, self._since_tick = -math.inf, 0
        self._last_gyro_s = -math.inf
        self._pairer: SensorPairer | None = None
        self._resampler = Resampler(framing)
        self._windower = Windower(framing)

    def push(self, time_s: ArrayLike, acc: ArrayLike, gyro: ArrayLike | None) -> list[Window]:
        if (windows := self._push_if_clean(time_s, acc, gyro)) is not None:
            return windows
        times = checked_times(time_s)
        vectors = checked_vectors(acc, len(times), "acc")
        values = stacked(vectors, None if gyro is None else checked_vectors(gyro, len(times), "gyro"))
        fresh = _fresh(times, self.last_s)
        if not fresh.any():
            return self._with_stalls([], times)
        waiting = self._paired(self._pairer.flush()) if self._pairer else []
        self._pairer, self.last_s = None, float(times[-1])
        self.chunk_start_s = float(times[fresh][0])
        return self._with_stalls(waiting + self._windows(times[fresh], values[fresh]), times)

    def push_accelerometer(self, time_s: ArrayLike, acc: ArrayLike) -> list[Window]:
        times, rows = self._rows(time_s, acc, "acc", self.last_s)
        if not len(rows):
            return self._with_stalls([], times)
        self._pairer, self.last_s = self._pairer or SensorPairer(), float(rows[-1, 0])
        self.chunk_start_s = float(rows[0, 0])
        return self._with_stalls(self._paired(self._pairer.add_acc(rows)), times)

    def push_gyroscope(self, time_s: ArrayLike, gyro: ArrayLike) -> list[Window]:
        _, rows = self._rows(time_s, gyro, "gyro", self._last_gyro_s)
        if not len(rows):
            return []
        self._pairer, self._last_gyro_s = self._pairer or SensorPairer(), float(rows[-1, 0])
        return self._paired(self._pairer.add_gyro(rows))

    def _push_if_clean(
        self, time_s: ArrayLike, acc: ArrayLike, gyro: ArrayLike | None
    ) -> list[Window] | None:
        """The usual chunk, in few numpy calls. Returns None for one that needs a closer look."""
        if self._pairer or type(time_s) is not np.ndarray or time_s.ndim != 1 or time_s.dtype != np.float64:
            return None
        shape = (len(time_s), 3)
        if len(time_s) < 2 or not _is_plain(acc, shape) or not (gyro is None or _is_plain(gyro, shape)):
            return None
        if not (max(self.last_s, -MAX_TIME_S) < time_s.item(0) and time_s.item(-1) < MAX_TIME_S):
            return None
        steps, values = time_s[1:] - time_s[:-1], stacked(acc, gyro)
        # argmin stops at a NaN, and costs a third of min. The sum of squares bounds every reading.
        if not (steps.item(steps.argmin()) > 0 and np.vdot(values, values) < MAX_READING**2):
            return None
        self.chunk_start_s, self.last_s = time_s.item(0), time_s.item(-1)
        return self._with_stalls(self._windows(time_s, values, steps.item(steps.argmax())), time_s)

    @staticmethod
    def _rows(
        time_s: ArrayLike, readings: ArrayLike, what: str, last_s: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """All the stamps, and the (time, x, y, z) rows that are not repeats."""
        times = checked_times(time_s)
        rows = np.column_stack([times, checked_vectors(readings, len(times), what)])
        return times, rows[_fresh(times, last_s)]

    def _with_stalls(self, windows: list[Window], times: np.ndarray) -> list[Window]:
        """Add a shut window wherever TICK_SAMPLES of the accelerometer, repeats included, took next to no time."""
        for row in range(TICK_SAMPLES - 1 - self._since_tick, len(times), TICK_SAMPLES):
            if times.item(row) - self._tick_s < MIN_TICK_S:
                shut = Window(times.item(row), None, False, Reason.WRONG_TIME_SCALE)
                insort(windows, shut, key=lambda window: window.end_s)
            self._tick_s = times.item(row)
        self._since_tick = (self._since_tick + len(times)) % TICK_SAMPLES
        return windows

    def _paired(self, samples: Samples) -> list[Window]:
        times, acc, gyro = samples
        return self._windows(times, stacked(acc, gyro)) if len(times) else []

    def _windows(
        self, times: np.ndarray, values: np.ndarray, longest_step_s: float = math.inf
    ) -> list[Window]:
        self.resampled_s = times.item(-1)
        windows = map(self._windower.add, self._resampler.push(times, values, longest_step_s))
        return [window for window in windows if window]
