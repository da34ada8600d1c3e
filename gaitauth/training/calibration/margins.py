"""Each test's margins, by default or to a stated budget. Neither test moves the other's errors."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.calibration import Scoring
from gaitauth.runtime.model.model import Model
from gaitauth.training.calibration.replay import Replay
from gaitauth.training.calibration.trials import Trial

FEWEST_CAUGHT = 0.5
TO_ACCEPT = ("accept_margin",)
TO_REJECT = ("reject_margin", "youth_margin", "off_leg_margin", "mixed_carry_margin")
# One test's margins are scaled together, as multiples of their defaults.
ANY_SCALE, _USUAL_SCALES = np.arange(65) / 16, np.arange(16, 25) / 16
_USUAL_FALSE_REJECTIONS_PER_HOUR, _USUAL_STRANGERS_ACCEPTED = 1.0, 0.02


@dataclass(frozen=True)
class Budget:
    """The errors that a team can afford under the balanced preset. Any may be left open.

    Attributes:
        false_rejections_per_hour: Of the owner's walking.
        strangers_accepted: A fraction: of `identify`'s probes, and of walks from a cold start.
        rejected_at_unlock: A fraction of the owners' unlocks, in the daily-use protocol.
    """

    false_rejections_per_hour: float | None = None
    strangers_accepted: float | None = None
    rejected_at_unlock: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= (self.false_rejections_per_hour or 0) < math.inf:
            raise InputError(
                f"false rejections an hour must be 0 or more, not {self.false_rejections_per_hour}"
            )
        for name in ("strangers_accepted", "rejected_at_unlock"):
            if not 0 <= (share := getattr(self, name) or 0) < 0.5:
                raise InputError(
                    f"{name.replace('_', ' ')} must be a share from 0 to under a half, such as 0.01 or 1%, "
                    f"not {share:g}"
                )

    @property
    def limits_rejections(self) -> bool:
        return self.false_rejections_per_hour is not None or self.rejected_at_unlock is not None


def with_margins(
    model: Model, trials: Sequence[Trial], budget: Budget, at_unlock: Callable[[Model], float]
) -> Model:
    """`at_unlock` gives the share of unlocks that a model rejects."""

    def strangers(model: Model) -> float:
        return Replay(trials, model).cold_accepts

    def per_hour(model: Model) -> float:
        replay = Replay(trials, model)
        return replay.false_rejections / replay.hours

    def missed(model: Model) -> float:
        return 1 - Replay(trials, model).thieves_caught

    if budget.strangers_accepted is None:
        model = first_within(scaled(model, TO_ACCEPT, _USUAL_SCALES), strangers, _USUAL_STRANGERS_ACCEPTED)
    else:
        choices = scaled(model, TO_ACCEPT, ANY_SCALE)
        model = first_within(choices, strangers, budget.strangers_accepted, "strangers accepted")
    choices = scaled(model, TO_REJECT, ANY_SCALE)
    if budget.limits_rejections:
        for error, limit, name in (
            (per_hour, budget.false_rejections_per_hour, "false rejections an hour"),
            (at_unlock, budget.rejected_at_unlock, "owners rejected at an unlock"),
        ):
            if limit is not None:
                choices = choices[choices.index(first_within(choices, error, limit, name)) :]
        return choices[0]
    usual = first_within(scaled(model, TO_REJECT, _USUAL_SCALES), per_hour, _USUAL_FALSE_REJECTIONS_PER_HOUR)
    # A weak model's scores lie near 0, where the default margins would spare thieves too.
    narrower = [each for each in choices if each.scoring.reject_margin <= usual.scoring.reject_margin]
    return first_within(narrower[::-1], missed, 1 - FEWEST_CAUGHT)


def scaled(model: Model, margins: tuple[str, ...], scales: np.ndarray) -> list[Model]:
    def scoring(scale: float) -> Scoring:
        widths: dict[str, Any] = {name: round(scale * getattr(Scoring(), name), 3) for name in margins}
        return replace(model.scoring, **widths)

    return [model.recalibrated(model.calibration, scoring(scale)) for scale in scales.tolist()]


def first_within(
    models: list[Model], error: Callable[[Model], float], limit: float, budgeted: str = ""
) -> Model:
    """The first whose error is within the limit. If none is, the last; but a budget that is missed raises."""
    model = models[bisect_left(models, True, hi=len(models) - 1, key=lambda each: error(each) <= limit)]
    if budgeted and (fewest := error(model)) > limit:
        raise InputError(
            f"no threshold keeps {budgeted} within {limit:g}: the fewest on these people is {fewest:.2g}. Check that "
            "each folder holds one person and no one is in two. Then allow more, or fine-tune the model"
        )
    return model


def least_threshold(impostor: np.ndarray, share: float) -> float:
    """The lowest score, in thousandths, that no more than `share` of these reach."""
    first_kept_out = np.sort(impostor)[::-1][int(share * len(impostor))]
    nearest = round(
        1000 * float(first_kept_out)
    )  # floor would be one too low for 1.005, whose product rounds down
    return (nearest if nearest / 1000 > first_kept_out else nearest + 1) / 1000
