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
_TO_ACCEPT = ("accept_margin",)
_TO_REJECT = ("reject_margin", "youth_margin", "off_leg_margin", "mixed_carry_margin")
# One test's margins are scaled together, as multiples of their defaults.
_ANY_SCALE, _USUAL_SCALES = np.arange(65) / 16, np.arange(16, 25) / 16
_USUAL_FALSE_REJECTIONS_PER_HOUR, _USUAL_STRANGERS_ACCEPTED = 1.0, 0.02


@dataclass(frozen=True)
class Budget:
    """The errors that a team can afford under the balanced preset. Any may be left open.

    Attributes:
        false_rejections_per_hour: Of the owner's walking.
        strangers_accepted: A fraction: of `identify`'s probes, and of walks from a cold start.
    """

    false_rejections_per_hour: float | None = None
    strangers_accepted: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= (self.false_rejections_per_hour or 0) < math.inf:
            raise InputError(
                f"false rejections an hour must be 0 or more, not {self.false_rejections_per_hour}"
            )
        if not 0 <= (self.strangers_accepted or 0) < 0.5:
            raise InputError(
                f"strangers accepted must be a share from 0 to under a half, such as 0.01 or 1%, "
                f"not {self.strangers_accepted:g}"
            )


def with_margins(model: Model, trials: Sequence[Trial], budget: Budget) -> Model:
    def strangers(model: Model) -> float:
        return Replay(trials, model).cold_accepts

    def per_hour(model: Model) -> float:
        replay = Replay(trials, model)
        return replay.false_rejections / replay.hours

    def missed(model: Model) -> float:
        return 1 - Replay(trials, model).thieves_caught

    if budget.strangers_accepted is None:
        model = _first(_scaled(model, _TO_ACCEPT, _USUAL_SCALES), strangers, _USUAL_STRANGERS_ACCEPTED)
    else:
        choices = _scaled(model, _TO_ACCEPT, _ANY_SCALE)
        model = _first(choices, strangers, budget.strangers_accepted, "strangers accepted")
    choices = _scaled(model, _TO_REJECT, _ANY_SCALE)
    if budget.false_rejections_per_hour is not None:
        return _first(choices, per_hour, budget.false_rejections_per_hour, "false rejections an hour")
    usual = _first(_scaled(model, _TO_REJECT, _USUAL_SCALES), per_hour, _USUAL_FALSE_REJECTIONS_PER_HOUR)
    # A weak model's scores lie near 0, where the default margins would spare thieves too.
    narrower = [each for each in choices if each.scoring.reject_margin <= usual.scoring.reject_margin]
    return _first(narrower[::-1], missed, 1 - FEWEST_CAUGHT)


def _scaled(model: Model, margins: tuple[str, ...], scales: np.ndarray) -> list[Model]:
    def scoring(scale: float) -> Scoring:
        widths: dict[str, Any] = {name: round(scale * getattr(Scoring(), name), 3) for name in margins}
        return replace(model.scoring, **widths)

    return [model.recalibrated(model.calibration, scoring(scale)) for scale in scales.tolist()]


def _first(models: list[Model], error: Callable[[Model], float], limit: float, budgeted: str = "") -> Model:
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
    return (math.floor(1000 * first_kept_out) + 1) / 1000
