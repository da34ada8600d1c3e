"""Whether the gyroscope agrees with the accelerometer. One that does not makes everybody's walk look alike.

Each span of motion is fitted with the gyroscope as given, and with rivals: the same readings rewired, rescaled
or moved in time. The gyroscope is at fault when a rival keeps fitting much better.
"""

from itertools import accumulate

import numpy as np

from gaitauth.runtime.signal.framing import RATE_HZ
from gaitauth.runtime.terms import Reason

SPAN = 384  # samples: 7.68 s, the shortest lesson
MAX_MOTION = 120.0  # (m/s²)²; running shakes the phone too fast for a slow sensor to follow
MEMORY = 0.5  # the share of the evidence that is carried into the next span
CLEARED = 0.6  # a fault ends when all evidence is under this share of its limit
FIRST_SPANS, SPANS_SKIPPED = 4, 7  # after the first few, a cleared gyroscope is checked once a minute

_X, _Y, _Z = _SAME = np.eye(3, dtype=np.float32)
# Each rival, and by how much it may beat the gyroscope as given. Each limit lies just beyond real walks.
_RESCALED = [(_SAME / 3, 1.55), (_SAME * 3, 0.15)]
_REWIRED = [
    (-_SAME, 0.6),
    *((axes, 0.7) for axes in [(-_X, _Y, _Z), (_X, -_Y, _Z), (_X, _Y, -_Z)]),
    *((axes, 1.1) for axes in [(_Y, _X, _Z), (_X, _Z, _Y), (_Z, _Y, _X)]),
    *((axes, 0.9) for axes in [(_Y, _Z, _X), (_Z, _X, _Y), (-_Y, _X, _Z), (_Y, -_X, _Z)]),
]
_RIVALS = np.array([_SAME, *(axes for axes, _ in _RESCALED + _REWIRED)])
_LIMITS = np.array([limit for _, limit in _RESCALED + _REWIRED])
_CROSS = np.cross(_SAME[None], _SAME[:, None]).reshape(3, 9)  # a vector to the matrix of its cross product
SAMPLES_PER_STEP = 4  # when following the phone's attitude
SLOW_BINS = slice(1, 6)  # 0.13 to 0.66 Hz: slower than any stride
GRAVITY_BINS, LEVER_BINS, GRAVITY_WEIGHT = slice(2, 8), slice(5, 128), 0.225  # up to 1 Hz; 0.65 to 16.5 Hz
IN_STEP, OUT_OF_STEP, MAX_LAG = 1, 3, 25  # samples
_LAGS = np.arange(-MAX_LAG, MAX_LAG + 1)
_TINY = 1e-12

MIN_DRIFT = 0.03  # (m/s²)² in a bin; fits that leave less count as equally good
MIN_TURN, MIN_GRAVITY_KEPT = 0.09, 0.8  # rad/s for each m/s²; the share of gravity left in the ground's frame
MAX_SHORTFALL, MAX_SHIFTED = 0.3, 2.1  # of those two, as a logarithm; of a fit out of step over one in step


class GyroscopeCheck:
    """Takes blocks of brisk motion. `fault` is the verdict now, and `first_fault` the earliest of any."""

    def __init__(self) -> None:
        self.fault: Reason | None = None
        self.first_fault: Reason | None = None
        self._blocks: list[np.ndarray] = []
        self._spans = self._to_skip = 0
        self._drift, self._shortfall, self._fit = np.zeros(len(_RIVALS)), np.zeros(2), np.zeros(len(_LAGS))

    def add(self, block: np.ndarray) -> None:
        if self._to_skip > 0:
            self._to_skip -= len(block)
            return
        self._blocks.append(block)
        if len(self._blocks) * len(block) >= SPAN:
            span = np.concatenate(self._blocks)[:SPAN]
            self._blocks.clear()
            if span[:, :3].var(axis=0).sum() < MAX_MOTION:
                self._weigh(span)
                self._judge()

    def interrupt(self) -> None:
        """The next block does not follow the last."""
        self._blocks.clear()

    def _weigh(self, span: np.ndarray) -> None:
        drift, gravity_kept = _gravity_drift(span)
        variances = span.var(axis=0)
        turn = np.sqrt(variances[3:].sum() / variances[:3].sum())
        shortfall = np.log([MIN_TURN / (turn + _TINY), MIN_GRAVITY_KEPT / (gravity_kept + _TINY)])
        self._drift = MEMORY * self._drift + drift
        self._shortfall = MEMORY * self._shortfall + shortfall
        self._fit = MEMORY * self._fit + _fit_by_lag(span)
        self._spans += 1

    def evidence(self) -> tuple[list[float], list[float]]:
        """For a wrong scale, and for other disagreements, each as a share of its limit."""
        smaller, larger, *rewired = (self._drift[0] - self._drift[1:]) / _LIMITS
        shifted = self._fit[abs(_LAGS) >= OUT_OF_STEP].max() - self._fit[abs(_LAGS) <= IN_STEP].max()
        return (
            [smaller, larger, *(self._shortfall / MAX_SHORTFALL)],
            [max(rewired), shifted / MAX_SHIFTED],
        )

    def _judge(self) -> None:
        scale, other = map(max, self.evidence())
        if max(scale, other) > 1:
            cause = Reason.WRONG_GYROSCOPE_SCALE if scale > 1 else Reason.GYROSCOPE_DISAGREES
            self.fault, self.first_fault = self.fault or cause, self.first_fault or cause
        elif max(scale, other) < CLEARED:
            self.fault = None
            self._to_skip = SPANS_SKIPPED * SPAN if self._spans >= FIRST_SPANS else 0


def _spectrum(series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of (..., time, channel) under a Hann window, and the (..., bin, channel) spectrum of the rest."""
    count = series.shape[-2]
    hann = np.sin(np.pi * (np.arange(count, dtype=np.float32) + 0.5) / count) ** 2
    mean = hann @ series / (count / 2)
    return mean, np.fft.rfft((series - mean[..., None, :]) * hann[:, None], axis=-2)


def _power(spectrum: np.ndarray) -> np.ndarray:
    return (spectrum.real**2 + spectrum.imag**2).sum(axis=-1)


def _gravity_drift(span: np.ndarray) -> tuple[np.ndarray, float]:
    """Turn the acceleration into the ground's frame with each rival. Gravity stands still under the true one.

    Returns the logarithm of each rival's slow drift, and the mean acceleration's size under the gyroscope as
    given, as a share of its size in the phone's frame.
    """
    steps = span.reshape(-1, SAMPLES_PER_STEP, 6).mean(axis=1)
    acc, rates = steps[:, :3], (steps[1:, 3:] + steps[:-1, 3:]) / 2
    halves = (rates @ _RIVALS).swapaxes(0, 1) * (SAMPLES_PER_STEP / RATE_HZ / 2)  # (step, rival, axis)
    cross = (halves @ _CROSS).reshape(*halves.shape, 3)
    gain = 2 / (1 + np.einsum("sri,sri->sr", halves, halves))
    turns = _SAME + gain[..., None, None] * (cross + cross @ cross)  # Cayley's form of a rotation
    attitudes = np.array(list(accumulate(turns, np.matmul, initial=np.broadcast_to(_SAME, turns[0].shape))))
    ground = np.einsum("srij,sj->rsi", attitudes, acc)
    changes = np.diff(ground, axis=1)
    drift = np.log(_power(_spectrum(changes)[1][:, SLOW_BINS]) + MIN_DRIFT).mean(axis=1) / 2
    return drift, float(np.linalg.norm(ground[0].sum(axis=0)) / (np.linalg.norm(acc.sum(axis=0)) + _TINY))


def _fit_by_lag(span: np.ndarray) -> np.ndarray:
    """How well the two sensors move as one rigid body, with the gyroscope moved by each of _LAGS.

    An angular acceleration, crossed with the lever to the joint, adds to the acceleration. So the cross product
    of the two correlates along that lever, and for slow turns along gravity. Whitening sharpens the peak
    (Knapp and Carter, 1976).
    """
    mean, spectrum = _spectrum(span)
    acc, spin = spectrum[: LEVER_BINS.stop, :3], 1j * spectrum[: LEVER_BINS.stop, 3:]
    acc_size, spin_size = np.sqrt(_power(acc)) + _TINY, np.sqrt(_power(spin)) + _TINY
    phases = np.cross(acc, spin.conj()) / (acc_size * spin_size)[:, None]
    parts = np.zeros((SPAN // 2 + 1, 4), complex)
    weights = np.sqrt(spin_size[LEVER_BINS] / spin_size[LEVER_BINS].sum())
    parts[LEVER_BINS, :3] = phases[LEVER_BINS] * weights[:, None]
    parts[GRAVITY_BINS, 3] = phases[GRAVITY_BINS] @ mean[:3] / (np.linalg.norm(mean[:3]) + _TINY)
    correlations = np.fft.irfft(parts, axis=0)[_LAGS] * (SPAN / 2)
    return np.linalg.norm(correlations[:, :3], axis=1) + GRAVITY_WEIGHT * correlations[:, 3]
