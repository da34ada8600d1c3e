"""The Ornstein-Uhlenbeck model of one gaze event: dx = B (mu - x) dt + noise of covariance Gamma dt.

After D'Amelio et al., "Using Gaze for Behavioural Biometrics", Sensors 23(3):1262, 2023. The paper
fits each event by variational inference. One Euler step is a linear regression, though, so a
matrix-normal inverse-Wishart prior gives the posterior in closed form. The price is that B is
symmetric but need not be positive definite.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from gaitauth.runtime.errors import InputError

_PRIOR = 1e-4 * np.eye(2)  # in deg²: both the precision of the pull and the scale of the noise
_PRIOR_FREEDOM = 4


@dataclass(frozen=True, eq=False)
class Posterior:
    """Means of shape (3,) and central intervals of shape (2, 3), for the entries xx, xy and yy.

    `pull` is B in 1/s; `noise` is Gamma in deg²/s.
    """

    pull: np.ndarray
    pull_interval: np.ndarray
    noise: np.ndarray
    noise_interval: np.ndarray


def fit_ou(xy_deg: ArrayLike, attractor_deg: ArrayLike, step_s: float, level: float = 0.5) -> Posterior:
    """Fit samples of shape (sample, 2) that are pulled to `attractor_deg`. Intervals hold `level`."""
    xy_deg = np.asarray(xy_deg, dtype=float)
    if xy_deg.shape[1:] != (2,) or len(xy_deg) < 3 or not np.isfinite(xy_deg).all():
        raise InputError("an Ornstein-Uhlenbeck fit needs 3 or more (x, y) samples, none of them lost")
    if not (step_s > 0 and 0 < level < 1):
        raise InputError(f"step_s must be above 0 and level between 0 and 1, not {step_s} and {level}")
    steps, offsets = xy_deg[1:] - xy_deg[:-1], np.asarray(attractor_deg) - xy_deg[:-1]
    spread = _inverse(offsets.T @ offsets + _PRIOR)
    overlap = offsets.T @ steps
    gain = spread @ overlap
    scatter = _PRIOR + steps.T @ steps - overlap.T @ gain
    freedom = _PRIOR_FREEDOM + len(steps)
    normal, student, inverse_gamma = _quantiles(freedom, level)

    (v_xx, v_xy), (_, v_yy) = spread.tolist()
    (s_xx, s_xy), (_, s_yy) = scatter.tolist()
    (g_xx, g_xy), (g_yx, g_yy) = gain.tolist()
    pull = np.array([g_xx, (g_xy + g_yx) / 2, g_yy]) / step_s
    pull_scale = np.sqrt([v_xx * s_xx, (v_xx * s_yy + v_yy * s_xx + 2 * v_xy * s_xy) / 4, v_yy * s_yy])
    pull_interval = pull + student * pull_scale / step_s

    noise = np.array([s_xx, s_xy, s_yy]) / ((freedom - 3) * step_s)
    noise_interval = inverse_gamma * noise
    # The off-diagonal entry has no simple quantiles, so it gets those of a normal with its variance.
    variance = ((freedom - 1) * s_xy**2 + (freedom - 3) * s_xx * s_yy) / ((freedom - 2) * (freedom - 5))
    noise_interval[:, 1] = noise[1] + normal * (variance**0.5 / ((freedom - 3) * step_s))
    return Posterior(pull, pull_interval, noise, noise_interval)


def _inverse(symmetric: np.ndarray) -> np.ndarray:
    """At 2 x 2, this takes a fraction of the time of `np.linalg.inv`."""
    (xx, xy), (_, yy) = symmetric.tolist()
    return np.array([[yy, -xy], [-xy, xx]]) / (xx * yy - xy * xy)


@lru_cache(maxsize=4096)
def _quantiles(freedom: int, level: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An interval's ends: in deviations for a normal, in scales for B, and in means for Gamma."""
    tails = np.array([[1 - level], [1 + level]]) / 2
    student = special.stdtrit(freedom - 1, tails) / np.sqrt(freedom - 1)
    inverse_gamma = (freedom - 3) / 2 / special.gammainccinv((freedom - 1) / 2, tails)
    return special.ndtri(tails[:, 0]), student, inverse_gamma
