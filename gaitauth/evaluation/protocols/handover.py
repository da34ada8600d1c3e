"""The hand-over protocol: an `Authenticator` follows the owner, then someone who takes the phone."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gaitauth.evaluation.metrics.rates import Rate, Share
from gaitauth.evaluation.protocols.experiment import Experiment
from gaitauth.evaluation.protocols.segments import PROBE_S, Chunk, chunks, shifted, steady_starts_s
from gaitauth.runtime import Authenticator, Decision, Model, Profile, State
from gaitauth.runtime.errors import InputError

HORIZON_S = 60.0  # how long an impostor is followed
DEADLINE_S = 30.0


@dataclass
class OwnerRun:
    """One owner's stream and every impostor's after it.

    Attributes:
        rejections, walking_s: Before the first lesson and after it.
        delays_s: Per impostor, from the hand-over to the rejection; infinite if there was none.
        cold_accepts: Per impostor, whether a fresh authenticator accepted them.
    """

    person: str
    rejections: list[int] = field(default_factory=lambda: [0, 0])
    walking_s: list[float] = field(default_factory=lambda: [0.0, 0.0])
    lessons: int = 0
    delays_s: list[float] = field(default_factory=list)
    cold_accepts: list[bool] = field(default_factory=list)

    @property
    def false_rejections(self) -> Rate:
        return Rate.of(sum(self.rejections), sum(self.walking_s) / 3600)

    @property
    def caught_share(self) -> float:
        return float(np.mean(np.less_equal(self.delays_s, DEADLINE_S)))


@dataclass(frozen=True)
class HandOverSummary:
    """Rates are per hour of the owners' walking. A delay is None where that many were never caught."""

    owners: int
    false_rejections: Rate
    before_first_lesson: Rate
    after_first_lesson: Rate
    owners_taught: int
    lessons: int
    caught_in_30_s: Share
    median_delay_s: float | None
    p90_delay_s: float | None
    cold_start_accepts: Share
    most_rejected: tuple[str, Rate]
    least_protected: tuple[str, float]


@dataclass(frozen=True)
class HandOvers:
    """One preset's runs. Those of several folds add up: `first + second`, or `sum(folds, HandOvers())`."""

    runs: tuple[OwnerRun, ...] = ()

    def __add__(self, other: "HandOvers") -> "HandOvers":
        return HandOvers(self.runs + other.runs)

    @property
    def delays_s(self) -> np.ndarray:
        return np.array([delay_s for run in self.runs for delay_s in run.delays_s])

    @property
    def summary(self) -> HandOverSummary:
        runs, delays_s = self.runs, self.delays_s
        owners = [run.person for run in runs for _ in run.delays_s]
        counts = np.sum([run.rejections for run in runs], axis=0).tolist()
        hours = (np.sum([run.walking_s for run in runs], axis=0) / 3600).tolist()
        quantiles_s = np.quantile(delays_s, [0.5, 0.9], method="higher").tolist()
        median_s, p90_s = (each if math.isfinite(each) else None for each in quantiles_s)
        nagged = max(runs, key=lambda run: run.false_rejections.per_hour or 0.0)
        exposed = min(runs, key=lambda run: run.caught_share)
        return HandOverSummary(
            owners=len(runs),
            false_rejections=Rate.of(sum(counts), sum(hours)),
            before_first_lesson=Rate.of(counts[0], hours[0]),
            after_first_lesson=Rate.of(counts[1], hours[1]),
            owners_taught=sum(run.lessons > 0 for run in runs),
            lessons=sum(run.lessons for run in runs),
            caught_in_30_s=Share.of(delays_s <= DEADLINE_S, owners),
            median_delay_s=median_s,
            p90_delay_s=p90_s,
            cold_start_accepts=Share.of([each for run in runs for each in run.cold_accepts], owners),
            most_rejected=(nagged.person, nagged.false_rejections),
            least_protected=(exposed.person, exposed.caught_share),
        )


def hand_over(experiment: Experiment, presets: Iterable[str] | None = None) -> dict[str, HandOvers]:
    """Every owner against every other person, under each preset (by default, all of the model's).

    Every hand-over falls at time 0, so that an impostor's windows are the same for all owners.
    """
    thefts = openings(experiment)
    owners = [person for person in experiment.owners if person in thefts]
    if not owners or len(thefts) < 2:
        raise InputError("needs 2 or more people with 10 s of steady walking after their enrolment")
    results = dict.fromkeys(experiment.model.calibration.presets if presets is None else presets, HandOvers())
    for person in owners:
        whole = experiment.streams[person]
        handed_over_s = steady_starts_s(whole, PROBE_S)[-1] + PROBE_S
        stream = chunks(shifted(whole, -handed_over_s), experiment.model.framing.hop_s)
        impostors = [theft for other, theft in thefts.items() if other != person]
        for preset in results:
            results[preset] += HandOvers(
                (_run(experiment.model, experiment.profiles[person], preset, stream, impostors),)
            )
    return results


def openings(experiment: Experiment) -> dict[str, list[Chunk]]:
    """Each person's first 60 s from the start of their steady walking, on a clock from 0."""
    found = {}
    for person, stream in experiment.streams.items():
        for start_s in steady_starts_s(stream, PROBE_S)[:1]:
            opening = shifted(stream.between(start_s, start_s + HORIZON_S), -start_s)
            found[person] = chunks(opening, 2 * experiment.model.framing.hop_s)
    return found


def _run(
    model: Model, profile: Profile, preset: str, stream: Sequence[Chunk], impostors: Sequence[Sequence[Chunk]]
) -> OwnerRun:
    run, phone = OwnerRun(profile.name), Authenticator(model, [profile], preset)
    _carry(phone, [chunk for chunk in stream if chunk[0][0] < 0], run, model.framing.hop_s)
    profiles, handed_over = phone.profiles, phone.snapshot()
    _carry(phone, [chunk for chunk in stream if chunk[0][0] >= 0], run, model.framing.hop_s)
    for theft in impostors:
        warm, cold = (Authenticator(model, profiles, preset) for _ in range(2))
        warm.restore(handed_over)
        caught = first_decision_in(warm, theft, {State.REJECTED})
        verdict = first_decision_in(cold, theft, {State.REJECTED, State.ACCEPTED})
        run.delays_s.append(caught.time_s if caught else math.inf)
        run.cold_accepts.append(verdict is not None and verdict.state is State.ACCEPTED)
    return run


def _carry(phone: Authenticator, stream: Sequence[Chunk], run: OwnerRun, hop_s: float) -> None:
    """The owner walks, and answers each rejection with a confirmation."""
    for chunk in stream:
        phase = min(run.lessons, 1)
        run.walking_s[phase] += hop_s * sum(decision.walking for decision in phone.push(*chunk))
        if phone.state is State.REJECTED:
            run.rejections[phase] += 1
            run.lessons += phone.confirm(run.person, float(chunk[0][-1])) is not None


def first_decision_in(phone: Authenticator, stream: Sequence[Chunk], states: set[State]) -> Decision | None:
    """The stream is followed only until one of these states is reached."""
    return next((each for chunk in stream for each in phone.push(*chunk) if each.state in states), None)
