"""The flaws protocol: owner and thief share a flawed sensor, in the enrolment and on the stream."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from gaitauth.evaluation.metrics.rates import Share
from gaitauth.evaluation.protocols.experiment import Experiment
from gaitauth.evaluation.protocols.segments import chunks
from gaitauth.evaluation.protocols.streams import follow, minutes_of
from gaitauth.runtime import Enroller, Model, Profile, Recording
from gaitauth.runtime.errors import InputError, NotEnoughWalkingError

_CHUNK_S = 5.0

Flaw = Callable[[Recording], Recording]


def _read_at(time_s: np.ndarray, own_time_s: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.column_stack([np.interp(time_s, own_time_s, axis) for axis in values.T])


def _held(time_s: np.ndarray, values: np.ndarray, rate_hz: float) -> np.ndarray:
    return _read_at(np.floor(time_s * rate_hz) / rate_hz, time_s, values)


def _interpolated(time_s: np.ndarray, values: np.ndarray, rate_hz: float) -> np.ndarray:
    slow_s = np.arange(time_s[0], time_s[-1], 1 / rate_hz)
    return _read_at(time_s, slow_s, _read_at(slow_s, time_s, values))


def _of_gyroscope(change: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Flaw:
    return lambda walk: walk if walk.gyro is None else replace(walk, gyro=change(walk.time_s, walk.gyro))


def late_gyroscope(by_s: float) -> Flaw:
    return _of_gyroscope(lambda time_s, gyro: _read_at(time_s - by_s, time_s, gyro))


def rewired_gyroscope(axes: tuple[int, int, int] = (0, 1, 2), gain: float = 1) -> Flaw:
    return _of_gyroscope(lambda _, gyro: gyro[:, axes] * gain)


def slow_sensors(filled: Callable[[np.ndarray, np.ndarray, float], np.ndarray], rate_hz: float) -> Flaw:
    """Both sensors read at `rate_hz`, and are `filled` in under fresh stamps."""
    slow_gyro = _of_gyroscope(lambda time_s, gyro: filled(time_s, gyro, rate_hz))
    return lambda walk: replace(slow_gyro(walk), acc=filled(walk.time_s, walk.acc, rate_hz))


def stamped_on_arrival(batch_s: float) -> Flaw:
    """Each batch's stamps crowd into a tenth of its span."""
    return lambda walk: replace(walk, time_s=walk.time_s - 0.9 * (walk.time_s % batch_s))


def negated_linear_part(walk: Recording) -> Recording:
    gravity = uniform_filter1d(walk.acc, max(round(walk.rate_hz), 1), axis=0)
    return replace(walk, acc=2 * gravity - walk.acc)


FLAWS: dict[str, Flaw] = {
    "none": lambda walk: walk,
    "gyroscope 60 ms late": late_gyroscope(0.06),
    "gyroscope 100 ms early": late_gyroscope(-0.1),
    "gyroscope held at 8 Hz": _of_gyroscope(lambda time_s, gyro: _held(time_s, gyro, 8)),
    "gyroscope interpolated from 8 Hz": _of_gyroscope(lambda time_s, gyro: _interpolated(time_s, gyro, 8)),
    "gyroscope negated": rewired_gyroscope(gain=-1),
    "gyroscope's x and y swapped": rewired_gyroscope((1, 0, 2)),
    "gyroscope times 3": rewired_gyroscope(gain=3),
    "values held at 10 Hz": slow_sensors(_held, 10),
    "values interpolated from 10 Hz": slow_sensors(_interpolated, 10),
    "values held at 20 Hz": slow_sensors(_held, 20),
    "stamped every 40 ms": stamped_on_arrival(0.04),
    "stamped every 200 ms": stamped_on_arrival(0.2),
    "linear part negated": negated_linear_part,
}


@dataclass(frozen=True)
class FlawOutcome:
    """`refused` is a share of the enrolments tried. The other shares are among those that made a profile."""

    flaw: str
    refused: Share
    gyroscope_left_out: Share
    strangers_accepted: Share
    owners_accepted: Share


def shared_flaws(experiment: Experiment, flaws: Iterable[str] = FLAWS) -> list[FlawOutcome]:
    """Everyone enrols from a stream of their first take. A fresh `Authenticator` then follows each later walk.

    No walk is turned, since a flaw lies in the phone's own axes.
    """
    firsts = {person: experiment.dataset.people[person][0].recording for person in experiment.owners}
    walks = {person: takes[0].recording for person, takes in experiment.later.items()}
    walks = {person: walk for person, walk in walks.items() if minutes_of(walk)}
    if len(walks) < 2:
        raise InputError("needs 2 or more people with 10 s of steady walking after their enrolment")
    return [_outcome(experiment.model, name, firsts, walks) for name in flaws]


def _outcome(
    model: Model, name: str, firsts: dict[str, Recording], walks: dict[str, Recording]
) -> FlawOutcome:
    flaw = FLAWS[name]
    tried = {person: _enrolled(model, flaw(walk)) for person, walk in firsts.items()}
    profiles = {person: profile for person, profile in tried.items() if profile}
    streams = {person: minute for person, walk in walks.items() for minute in minutes_of(flaw(walk))}
    pairs = [(owner, other) for owner in profiles for other in streams if other != owner]
    with_gyro = [person for person in profiles if firsts[person].gyro is not None]

    def accepted(trials: list[tuple[str, str]]) -> Share:
        outcomes = (
            follow(model, profiles[owner], streams[walker], logged_in=False) for owner, walker in trials
        )
        return Share.of([each.ever_accepted for each in outcomes], [owner for owner, _ in trials])

    return FlawOutcome(
        name,
        Share.of([profile is None for profile in tried.values()], list(tried)),
        Share.of([not profiles[person].has_gyro for person in with_gyro], with_gyro),
        accepted(pairs),
        accepted([(person, person) for person in profiles if person in streams]),
    )


def _enrolled(model: Model, walk: Recording) -> Profile | None:
    enroller = Enroller(model)
    for chunk in chunks(walk, _CHUNK_S):
        if enroller.push(*chunk).done:
            break
    try:
        return enroller.profile()
    except NotEnoughWalkingError:
        return None
