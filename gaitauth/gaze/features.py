"""Each event as a row of numbers, scaled so that they spread about evenly."""

import numpy as np

from gaitauth.gaze.events import EventKind, segment, velocity_deg_s
from gaitauth.gaze.ou import Posterior, fit_ou
from gaitauth.gaze.trial import GazeTrial

# One trial's events: for each kind, an array of shape (event, feature).
TrialFeatures = dict[EventKind, np.ndarray]

OU_FEATURES = 16
KINEMATIC_FEATURES = 12

_FLOOR = 1e-3  # keeps logarithms finite where a quantised tracker reports no movement on one axis


def feature_count(*, kinematic: bool) -> int:
    return OU_FEATURES + kinematic * KINEMATIC_FEATURES


def has_events(features: TrialFeatures) -> bool:
    return any(len(rows) for rows in features.values())


def describe(trial: GazeTrial, *, kinematic: bool = True) -> TrialFeatures:
    """The posterior (12 numbers), duration, amplitude and direction (2), then the kinematic features."""
    rows: dict[EventKind, list[list[float]]] = {kind: [] for kind in EventKind}
    events = segment(trial)
    velocity = velocity_deg_s(trial) if events else np.empty((0, 2))
    for event in events:
        xy_deg = trial.xy_deg[event.start : event.stop]
        attractor = xy_deg.mean(axis=0) if event.kind is EventKind.FIXATION else xy_deg[-1]
        row = _posterior(fit_ou(xy_deg, attractor, trial.step_s)) + _extent(xy_deg, trial.step_s)
        if kinematic:
            row += _kinematics(np.diff(xy_deg, axis=0) / trial.step_s, velocity[event.start : event.stop])
        rows[event.kind].append(row)
    return {kind: np.reshape(rows[kind], (-1, feature_count(kinematic=kinematic))) for kind in EventKind}


def rescale_posterior(
    pull: np.ndarray, pull_width: np.ndarray, noise: np.ndarray, noise_width: np.ndarray
) -> np.ndarray:
    """Four arrays of shape (..., 3) as one of (..., 12), with Gamma's xy entry as a correlation."""
    variances = noise[..., ::2]
    correlation = noise[..., 1:2] / np.sqrt(variances.prod(axis=-1, keepdims=True))
    positive = np.concatenate([pull_width, variances, noise_width], axis=-1)
    return np.concatenate([np.arcsinh(pull), np.log(positive), correlation], axis=-1)


def _posterior(fit: Posterior) -> list[float]:
    pull_width, noise_width = (high - low for low, high in (fit.pull_interval, fit.noise_interval))
    return rescale_posterior(fit.pull, pull_width, fit.noise, noise_width).tolist()


def _extent(xy_deg: np.ndarray, step_s: float) -> list[float]:
    shift = xy_deg[-1] - xy_deg[0]
    amplitude = np.hypot(*shift) + 10 * _FLOOR
    return [np.log(len(xy_deg) * step_s), np.log(amplitude), *(shift / amplitude)]


def _kinematics(raw: np.ndarray, smooth: np.ndarray) -> list[float]:
    """From sample-to-sample and smoothed velocities, both of shape (sample, 2)."""
    speed = np.hypot(*smooth.T)
    centred = raw - raw.mean(axis=0)
    power = (centred**2).sum(axis=0) + _FLOOR
    return [
        *np.log(np.array([speed.max(), speed.mean(), np.median(speed)]) + 100 * _FLOOR),
        speed.argmax() / len(speed),
        *np.log(np.diff(raw, axis=0).std(axis=0) + 100 * _FLOOR),
        *((centred[1:] * centred[:-1]).sum(axis=0) / power),
        *((centred[2:] * centred[:-2]).sum(axis=0) / power),
        *np.arcsinh(raw.mean(axis=0)),
    ]
