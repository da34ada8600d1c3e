"""The hand-over protocol: an `Authenticator` follows the owner, then someone who takes the phone after a login."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gaitauth.evaluation.metrics.rates import Rate, Share
from gaitauth.evaluation.protocols.experiment import Experiment
from gaitauth.evaluation.protocols.segments import Chunk, chunks
from gaitauth.evaluation.protocols.streams import DEADLINE_S, Outcome, follow, minutes_of
from gaitauth.runtime import Authenticator, Model, Profile, State
from gaitauth.runtime.errors import InputError

ANSWER_AFTER_S = 20.0  # a rejected owner walks on until they next use the phone


@dataclass
class OwnerRun:
    """One owner's stream, and every impostor's as a thief and as a stranger.

    Attributes:
        accepted: For each of the owner's walking windows.
        inferences: For each of those that began accepted.
    """

    person: str
    rejections: int = 0
    walking_s: float = 0.0
    accepted: list[bool] = field(default_factory=list)
    inferences: list[int] = field(default_factory=list)
    thieves: list[Outcome] = field(default_factory=list)
    strangers: list[Outcome] = field(default_factory=list)

    @property
    def caught_share(self) -> float:
        return float(np.mean([each.rejected_s <= DEADLINE_S for each in self.thieves]))


@dataclass(frozen=True)
class HandOverSummary:
    """Rates are per hour of the owners' walking. A delay is None where that many were never caught."""

    owners: int
    false_rejections: Rate
    walking_accepted: Share
    inferences_per_window: float | None
    caught_in_30_s: Share
    accepted_at_30_s: Share
    median_delay_s: float | None
    p90_delay_s: float | None
    cold_start_accepts: Share
    most_rejected: tuple[str, int]
    least_protected: tuple[str, float]


@dataclass(frozen=True)
class HandOvers:
    """One preset's runs. Those of several folds add up: `first + second`, or `sum(folds, HandOvers())`."""

    runs: tuple[OwnerRun, ...] = ()

    def __add__(self, other: "HandOvers") -> "HandOvers":
        return HandOvers(self.runs + other.runs)

    @property
    def delays_s(self) -> np.ndarray:
        return np.array([each.rejected_s for run in self.runs for each in run.thieves])

    @property
    def summary(self) -> HandOverSummary:
        runs, delays_s = self.runs, self.delays_s
        victims = [run.person for run in runs for _ in run.thieves]
        inferences = [each for run in runs for each in run.inferences]
        quantiles_s = np.quantile(delays_s, [0.5, 0.9], method="higher").tolist()
        median_s, p90_s = (each if math.isfinite(each) else None for each in quantiles_s)
        nagged, exposed = (
            max(runs, key=lambda run: run.rejections),
            min(runs, key=lambda run: run.caught_share),
        )
        return HandOverSummary(
            owners=len(runs),
            false_rejections=Rate.of(
                [run.rejections for run in runs],
                [run.walking_s / 3600 for run in runs],
                [run.person for run in runs],
            ),
            walking_accepted=Share.of(
                [each for run in runs for each in run.accepted],
                [run.person for run in runs for _ in run.accepted],
            ),
            inferences_per_window=float(np.mean(inferences)) if inferences else None,
            caught_in_30_s=Share.of(delays_s <= DEADLINE_S, victims),
            accepted_at_30_s=Share.of(
                [each.accepted_at_deadline for run in runs for each in run.thieves], victims
            ),
            median_delay_s=median_s,
            p90_delay_s=p90_s,
            cold_start_accepts=Share.of(
                [each.ever_accepted for run in runs for each in run.strangers], victims
            ),
            most_rejected=(nagged.person, nagged.rejections),
            least_protected=(exposed.person, exposed.caught_share),
        )


def hand_over(experiment: Experiment, presets: Iterable[str] | None = None) -> dict[str, HandOvers]:
    """Every owner against every other person, under each preset (by default, all of the model's)."""
    model, thefts = experiment.model, openings(experiment)
    owners = [person for person in experiment.owners if person in thefts]
    if not owners or len(thefts) < 2:
        raise InputError("needs 2 or more people with 10 s of steady walking after their enrolment")
    results = dict.fromkeys(model.calibration.presets if presets is None else presets, HandOvers())
    for person in owners:
        stream = chunks(experiment.streams[person], model.framing.hop_s)
        impostors = [theft for other, theft in thefts.items() if other != person]
        for preset in results:
            run, profile = _owner_run(model, experiment.profiles[person], preset, stream)
            run.thieves = [follow(model, profile, each, logged_in=True, preset=preset) for each in impostors]
            run.strangers = [
                follow(model, profile, each, logged_in=False, preset=preset) for each in impostors
            ]
            results[preset] += HandOvers((run,))
    return results


def openings(experiment: Experiment) -> dict[str, list[Chunk]]:
    """Each person's first 60 s from the start of their steady walking, on a clock from 0."""
    return {person: minute for person, stream in experiment.streams.items() for minute in minutes_of(stream)}


def _owner_run(
    model: Model, profile: Profile, preset: str, stream: Sequence[Chunk]
) -> tuple[OwnerRun, Profile]:
    """The owner walks from a cold start, and answers each rejection 20 s later, with a strong biometric."""
    run, phone, answer_s = OwnerRun(profile.name), Authenticator(model, profile, preset), math.inf
    for chunk in stream:
        was_accepted, inferences = phone.state is State.ACCEPTED, phone.inferences
        decisions = phone.push(*chunk)
        run.accepted += [each.state is State.ACCEPTED for each in decisions if each.walking]
        if was_accepted and [each.walking for each in decisions] == [True]:
            run.inferences.append(phone.inferences - inferences)
        if (now_s := float(chunk[0][-1])) >= answer_s:
            phone.confirm(run.person, now_s, learn=True)
            answer_s = math.inf
        elif phone.state is State.REJECTED and answer_s == math.inf:
            run.rejections, answer_s = run.rejections + 1, now_s + ANSWER_AFTER_S
    run.walking_s = model.framing.hop_s * len(run.accepted)
    return run, phone.profiles[0]
