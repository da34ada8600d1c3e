"""Sensor samples in the project's units, and the checks that every sample passes."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from gaitauth.runtime.errors import ClockError, InputError

GRAVITY_MS2 = 9.80665
MIN_RATE_HZ = 18.0
SLOWEST_HZ = MIN_RATE_HZ - 1  # a sensor set to the least rate measures a little under it
MAX_STEP_S = 0.35  # a longer step is a gap
MAX_READING = 1e6  # beyond any sensor; keeps squares finite in float32
MAX_TIME_S = 1e11  # seconds since 1970 fit; milliseconds since 1970 do not


def as_numbers(values: ArrayLike, what: str) -> np.ndarray:
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "fiuO":
            raise TypeError(f"found {array.dtype}")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be an array of real numbers ({error})") from error


def _require_within(array: np.ndarray, limit: float, what: str, unit: str) -> None:
    usable = np.abs(array) < limit
    if not usable.all():
        row = int(np.argwhere(~usable)[0, 0])
        raise InputError(f"{what}[{row}] is {array[row]}: values must be finite, and in {unit}")


def checked_times(time_s: ArrayLike) -> np.ndarray:
    """Return stamps as (n,) float64, or raise unless they are finite and in order."""
    times = as_numbers(time_s, "time_s")
    if times.ndim != 1:
        raise InputError(f"time_s must have shape (n,), not {times.shape}")
    _require_within(times, MAX_TIME_S, "time_s", "seconds")
    backwards = np.flatnonzero(times[1:] < times[:-1])
    if len(backwards):
        row = int(backwards[0]) + 1
        raise ClockError(
            f"time runs backwards at time_s[{row}]: {times[row]} after {times[row - 1]}",
            float(times[row - 1] - times[row]),
        )
    return times


def checked_vectors(values: ArrayLike, count: int, what: str) -> np.ndarray:
    """Return the readings of `what` ("acc" or "gyro") as (count, 3) float64, or raise."""
    vectors = as_numbers(values, what)
    if count == 0 and vectors.size == 0:
        return vectors.reshape(0, 3)
    if vectors.shape != (count, 3):
        raise InputError(f"{what} must have shape ({count}, 3), a row per time stamp, not {vectors.shape}")
    _require_within(vectors, MAX_READING, what, "m/s²" if what == "acc" else "rad/s")
    return vectors


@dataclass(frozen=True, eq=False)
class Recording:
    """Samples from one phone. Uneven steps and gaps are fine; a repeated stamp is dropped.

    Attributes:
        time_s: (n,) seconds from any origin.
        acc: (n, 3) m/s² with gravity, in Android's axes and sign.
        gyro: (n, 3) rad/s, or None. A stretch of zeros means that it gave nothing there.
        source: Where the samples came from, for messages.
        assumptions: What a reader inferred rather than read, a sentence each.
    """

    time_s: np.ndarray
    acc: np.ndarray
    gyro: np.ndarray | None = None
    source: str = field(default="", kw_only=True)
    assumptions: tuple[str, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        times = checked_times(self.time_s)
        fresh = np.diff(times, prepend=-np.inf) > 0
        keep = slice(None) if fresh.all() else fresh
        object.__setattr__(self, "time_s", times[keep])
        object.__setattr__(self, "acc", checked_vectors(self.acc, len(times), "acc")[keep])
        if self.gyro is not None:
            object.__setattr__(self, "gyro", checked_vectors(self.gyro, len(times), "gyro")[keep])

    def __len__(self) -> int:
        return len(self.time_s)

    @property
    def duration_s(self) -> float:
        """From the first sample to the last, gaps included."""
        return float(self.time_s[-1] - self.time_s[0]) if len(self) else 0.0

    @property
    def rate_hz(self) -> float:
        """The mean rate outside gaps; where most steps are gaps, the mean rate overall."""
        steps = np.diff(self.time_s)
        regular = steps[steps <= MAX_STEP_S]
        return float(1 / (regular if 2 * len(regular) > len(steps) else steps).mean()) if len(steps) else 0.0

    def between(self, start_s: float, end_s: float) -> "Recording":
        """The samples with start_s <= time_s < end_s."""
        rows = slice(*np.searchsorted(self.time_s, as_numbers([start_s, end_s], "a span of seconds")))
        gyro = None if self.gyro is None else self.gyro[rows]
        return Recording(
            self.time_s[rows], self.acc[rows], gyro, source=self.source, assumptions=self.assumptions
        )
