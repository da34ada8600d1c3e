"""Whether a walk is fit to be learned: from a sound accelerometer, and of one human.

A broken sensor makes everybody's walk look alike, so a profile that learned from one lets strangers in.
Each window gives a few `traits`. Only their sum over a walk is kept, and `fault` judges that.
"""

import numpy as np

from gaitauth.runtime.model.calibration import Calibration
from gaitauth.runtime.profile.prototypes import unit
from gaitauth.runtime.terms import Reason

# The columns of the traits. All but the count and the lift are natural logarithms.
WINDOWS, REGULARITY = 0, 1
STRUCTURE, VARIANCE = slice(2, 5), slice(5, 8)  # per axis of the accelerometer
LIFT, TRAITS = 8, 9

PREDICTOR_ORDER, PREDICTOR_LAG = 20, 3  # it looks back 1.2 s, which is about one stride
PART_WINDOWS = 6  # windows of one walker: about 9 s
_FLOOR = 1e-4

# Each limit lies just beyond real walks. Short walks scatter more, so they get slack / windows on top.
MIN_STRUCTURE, MIN_QUIET_STRUCTURE, STRUCTURE_SLACK = 0.36, 0.50, 0.65  # quiet: a variance under 1
MAX_REGULARITY, REGULARITY_SLACK = 4.1, 1.2
MIN_LIFT, LIFT_SLACK = -0.1, 0.25


def traits(samples: np.ndarray) -> np.ndarray:
    """(n, window, 6) samples to (n, TRAITS) numbers, to be summed over a walk."""
    samples = np.asarray(samples, np.float64)
    gravity = samples[..., :3].mean(axis=1, keepdims=True)
    motion = samples[..., :3] - gravity
    covariance = motion.swapaxes(1, 2) @ motion / samples.shape[1] + _FLOOR * np.eye(3)
    variance = np.diagonal(covariance, axis1=1, axis2=2)
    unpredicted = _prediction_error(motion)
    unshared = 1 / np.diagonal(np.linalg.inv(covariance), axis1=1, axis2=2)  # with the other two axes

    found = np.zeros((len(samples), TRAITS))
    found[:, WINDOWS] = 1
    found[:, REGULARITY] = np.log(variance.sum(axis=1) / unpredicted.sum(axis=1))
    found[:, STRUCTURE] = np.log(variance / unpredicted) + np.log(variance / unshared)
    found[:, VARIANCE] = np.log(variance)
    found[:, LIFT] = _lift(motion, gravity)
    return found


def fault(total: np.ndarray) -> Reason | None:
    """What is wrong with the walk whose traits add up to `total`, if anything."""
    count = total[WINDOWS]
    if not count:
        return None
    if total[REGULARITY] > MAX_REGULARITY * count + REGULARITY_SLACK:
        return Reason.NOT_HUMAN
    # Noise follows neither from its own past nor from the other axes. A real axis that rough is a loud one.
    least = np.where(total[VARIANCE] < 0, MIN_QUIET_STRUCTURE, MIN_STRUCTURE)
    if (total[STRUCTURE] < least * count - STRUCTURE_SLACK).any():
        return Reason.DEAD_SENSOR
    return Reason.NEGATED_MOTION if total[LIFT] < MIN_LIFT * count - LIFT_SLACK else None


def two_walkers(embeddings: np.ndarray, calibration: Calibration) -> bool:
    """Whether a stretch of (n, size) embeddings in time order is as unlike the rest as another person.

    Each side must hold a third of the walk, since a flight of stairs looks like another person too.
    """
    parts = len(embeddings) // PART_WINDOWS
    if parts < 2:
        return False
    sums = np.add.reduceat(embeddings, np.arange(parts) * PART_WINDOWS).cumsum(axis=0)
    before = np.concatenate([np.zeros_like(sums[:1]), sums])
    first, last = np.triu_indices(parts, 1)
    stretches = (before[last] - before[first])[3 * np.minimum(last - first, parts - last + first) >= parts]
    return bool((unit(stretches) * unit(sums[-1] - stretches)).sum(axis=1).min() < calibration.same_walker)


def _lift(motion: np.ndarray, gravity: np.ndarray) -> np.ndarray:
    """The (n,) mean upward acceleration during jolts, in its own deviations. A footfall pushes up.

    Negating the motion alone changes its sign. Negating gravity too, as an iPhone does, leaves it as it is.
    """
    upward = (motion * gravity).sum(axis=2)
    jolts = np.linalg.norm(motion[:, 2:] - motion[:, :-2], axis=2)
    return (upward[:, 1:-1] * jolts).mean(axis=1) / (upward.std(axis=1) * jolts.mean(axis=1) + _FLOOR)


def _prediction_error(motion: np.ndarray) -> np.ndarray:
    """The (n, 3) variance that Burg's linear predictor leaves of (n, window, 3). Of sines it leaves none."""
    forward = backward = motion
    for _ in range(PREDICTOR_ORDER):
        forward, backward = forward[:, PREDICTOR_LAG:], backward[:, :-PREDICTOR_LAG]
        energy = (forward**2 + backward**2).sum(axis=1, keepdims=True) + _FLOOR
        reflection = 2 * (forward * backward).sum(axis=1, keepdims=True) / energy
        forward, backward = forward - reflection * backward, backward - reflection * forward
    return (forward**2 + backward**2).mean(axis=1) / 2 + _FLOOR
