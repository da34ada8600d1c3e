"""Each test's margin, by default or to a stated budget. The tests are separate, so neither moves the other's errors."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.calibration import Scoring
from gaitauth.runtime.model.model import Model
from gaitauth.training.calibration.replay import Replay
from gaitauth.training.calibration.trials import Trial

_STEP, _WIDEST = 0.125, 8.0
# Without a budget, each margin grows from its default until these hold, but by no more than `_MOST_ADDED`.
_USUAL_FALSE_REJECTIONS_PER_HOUR, _USUAL_STRANGERS_ACCEPTED, _MOST_ADDED = 1.0, 0.02, 1.0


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
    def per_hour(model: Model) -> float:
        replay = Replay(trials, model)
        return replay.false_rejections / replay.hours

    def strangers(model: Model) -> float:
        return Replay(trials, model).cold_accepts

    for margin, error, usual, limit, name in (
        (
            "accept_margin",
            strangers,
            _USUAL_STRANGERS_ACCEPTED,
            budget.strangers_accepted,
            "strangers accepted",
        ),
        (
            "reject_margin",
            per_hour,
            _USUAL_FALSE_REJECTIONS_PER_HOUR,
            budget.false_rejections_per_hour,
            "false rejections an hour",
        ),
    ):
        least = getattr(Scoring(), margin)
        if limit is None:
            model = _narrowest(model, margin, error, usual, least, least + _MOST_ADDED)
            continue
        model = _narrowest(model, margin, error, limit, 0.0, _WIDEST)
        if (fewest := error(model)) > limit:
            raise InputError(
                f"no threshold keeps {name} within {limit:g}: the fewest on these people is {fewest:.2g}. Check that "
                "each folder holds one person and no one is in two. Then allow more, or fine-tune the model"
            )
    return model


def _narrowest(
    model: Model, margin: str, error: Callable[[Model], float], limit: float, least: float, most: float
) -> Model:
    """The model with the least margin that keeps the error within the limit, or else with the most."""
    margins = np.arange(least, most + _STEP / 2, _STEP).round(3).tolist()
    models = [model.recalibrated(model.calibration, replace(model.scoring, **{margin: x})) for x in margins]
    return models[bisect_left(models, True, hi=len(models) - 1, key=lambda each: error(each) <= limit)]


def least_threshold(impostor: np.ndarray, share: float) -> float:
    """The lowest score, in thousandths, that no more than `share` of these reach."""
    first_kept_out = np.sort(impostor)[::-1][int(share * len(impostor))]
    return (math.floor(1000 * first_kept_out) + 1) / 1000
