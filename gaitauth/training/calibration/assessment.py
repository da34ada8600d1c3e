"""Both sides of a model's errors on the calibrating people, and what a user must be told about them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitauth.evaluation import metrics
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.model import Model
from gaitauth.training.calibration.margins import FEWEST_CAUGHT, Budget
from gaitauth.training.calibration.replay import Replay
from gaitauth.training.calibration.trials import Trial, probes

ENOUGH_PEOPLE = 10
_EVENTS_TO_TRUST = 3  # with none seen in n trials, the rate may still be 3 / n
_ADVICE = (
    "Each person's first recording is tried against their others: check that a folder holds one person, with "
    "the phone in the same place throughout. If it does, train for longer or on more people"
)

# Each figure's title, which way is worse, and the change that is worth a warning.
SHARES = {
    "eer": ("Equal error rate", 1, 0.02),
    "strangers_accepted": ("Strangers accepted", 1, 0.02),
    "owners_unknown": ("Owners unknown", 1, 0.05),
    "owners_rejected": ("Owners rejected", 1, 0.05),
    "walking_accepted": ("Owners' walking accepted", -1, 0.05),
    "thieves_caught": ("Thieves caught in 30 s", -1, 0.05),
    "cold_start_accepts": ("Strangers accepted from a cold start", 1, 0.02),
}


@dataclass(frozen=True)
class Assessment:
    """The first four shares are of 10 s probes, as `identify` answers. The rest is under the balanced preset."""

    people: int
    owner_probes: int
    stranger_probes: int
    thefts: int
    walking_hours: float
    eer: float
    strangers_accepted: float
    owners_unknown: float
    owners_rejected: float
    walking_accepted: float
    thieves_caught: float
    cold_start_accepts: float
    false_rejections: int

    @property
    def false_rejections_per_hour(self) -> float:
        return self.false_rejections / self.walking_hours


def probe_scores(trials: Sequence[Trial], model: Model) -> tuple[np.ndarray, np.ndarray]:
    """The genuine and the impostors' scores."""
    found = [(probes(trial.llrs(model.calibration)), trial.owner) for trial in trials]
    return (
        np.concatenate([scores[:, owner] for scores, owner in found]),
        np.concatenate([np.delete(scores, owner, axis=1).ravel() for scores, owner in found]),
    )


def _owners_rejected(trials: Sequence[Trial], model: Model) -> float:
    rejected = []
    for trial in trials:
        lenient = trial.llrs(model.calibration) + trial.margins(model)
        spared = ~trial.familiar | trial.on_unknown_stairs
        rejected.append(probes(np.where(spared, np.maximum(lenient, 0), lenient))[:, trial.owner] < 0)
    return float(np.concatenate(rejected).mean())


def assess(model: Model, trials: Sequence[Trial]) -> Assessment:
    recorded = [trial for trial in trials if trial.as_recorded]
    (genuine, impostor), replay = probe_scores(recorded, model), Replay(recorded, model)
    strangers_accepted, not_accepted = metrics.error_rates(genuine, impostor, model.calibration.match_llr)
    owners_rejected = min(_owners_rejected(recorded, model), not_accepted)
    return Assessment(
        len({trial.person for trial in recorded}),
        len(genuine),
        len(impostor),
        replay.thefts,
        replay.hours,
        metrics.eer(genuine, impostor),
        strangers_accepted,
        not_accepted - owners_rejected,
        owners_rejected,
        replay.walking_accepted,
        replay.thieves_caught,
        replay.cold_accepts,
        replay.false_rejections,
    )


def _figures(result: Assessment) -> str:
    return (
        f"EER {result.eer:.0%}, where chance is 50%; {result.strangers_accepted:.0%} of strangers accepted, "
        f"{result.thieves_caught:.0%} of thieves caught in 30 s, {result.owners_rejected:.0%} of owners rejected"
    )


def require_better_than_chance(result: Assessment) -> None:
    if result.eer >= metrics.NEAR_CHANCE_EER:
        raise InputError(
            f"the model cannot tell these {result.people} people apart ({_figures(result)}), so no bundle was "
            f"written. {_ADVICE}"
        )


def require_protection(result: Assessment, budget: Budget) -> None:
    if result.thieves_caught < FEWEST_CAUGHT:
        advice = "Allow more false rejections" if budget.limits_rejections else _ADVICE
        raise InputError(
            f"most thieves among these {result.people} people would get away ({_figures(result)}), so no bundle "
            f"was written. {advice}"
        )


def warnings_about(result: Assessment, before: Assessment | None, budget: Budget) -> list[str]:
    warnings = []
    if result.people < ENOUGH_PEOPLE:
        warnings.append(
            f"Only {result.people} people set these thresholds, too few to trust them or these figures. "
            f"Use {ENOUGH_PEOPLE} or more."
        )
    per_hour, strangers = budget.false_rejections_per_hour, budget.strangers_accepted
    if per_hour is not None and per_hour * result.walking_hours < _EVENTS_TO_TRUST:
        warnings.append(
            f"{result.walking_hours:.2f} h of walking is too little to confirm {per_hour:g} false rejections an "
            f"hour: it cannot rule out {_EVENTS_TO_TRUST / result.walking_hours:.1f}."
        )
    if strangers is not None and strangers * result.thefts < _EVENTS_TO_TRUST:
        warnings.append(
            f"{result.thefts} strangers' walks are too few to confirm {strangers:.2%} accepted: they cannot rule "
            f"out {min(_EVENTS_TO_TRUST / result.thefts, 1):.1%}."
        )
    if before and (worse := _worse(result, before)):
        warnings.append(f"Worse than the starting model: {'; '.join(worse)}.")
    return warnings


def _worse(result: Assessment, before: Assessment) -> list[str]:
    worse = [
        f"{title[0].lower()}{title[1:]} went from {getattr(before, name):.1%} to {getattr(result, name):.1%}"
        for name, (title, direction, margin) in SHARES.items()
        if direction * (getattr(result, name) - getattr(before, name)) > margin
    ]
    if result.false_rejections > 1.5 * before.false_rejections + 1:
        rates = before.false_rejections_per_hour, result.false_rejections_per_hour
        worse.append("false rejections an hour went from {:.1f} to {:.1f}".format(*rates))
    return worse
