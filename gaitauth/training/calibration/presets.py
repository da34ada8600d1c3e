"""Operating points: each preset's bias, by default or to a stated budget."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.calibration import Preset, Scoring
from gaitauth.training.calibration.replay import Replay, false_rejections

USUAL = "balanced"

# Strictest first: each preset's levels and least bias, and the false rejections an hour that its fitted bias
# may allow. The least biases come from the validation people and McGill.
PRESETS = {
    "strict": (Preset(accept=5.0, ceiling=6.0, reject=-4.0, bias=0.0), 8.0),
    "balanced": (Preset(accept=4.0, ceiling=8.0, reject=-6.0, bias=0.5), 1.0),
    "relaxed": (Preset(accept=4.0, ceiling=14.0, reject=-12.0, bias=0.5), 0.2),
}
_BIAS_STEP, _MAX_BIAS = 0.125, 1.0
_BUDGET_BIASES = np.arange(-2.0, 2.0 + _BIAS_STEP, _BIAS_STEP).tolist()


@dataclass(frozen=True)
class Budget:
    """The errors that a team can afford. Either may be left open.

    Attributes:
        false_rejections_per_hour: Of the owner's walking, under the balanced preset.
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


def fit_presets(
    traces: list[np.ndarray],
    hours: float,
    scoring: Scoring = Scoring(),
    levels: Mapping[str, Preset] | None = None,
    clarity: Sequence[np.ndarray] | None = None,
) -> dict[str, Preset]:
    """Raise each bias until the owners are rejected rarely enough, starting from the stricter preset's.

    The presets in `levels` keep their other numbers.
    """
    presets, bias = {}, 0.0
    for name, (least, per_hour) in PRESETS.items():
        bias, preset = max(bias, least.bias), (levels or {}).get(name, least)
        while (
            bias < _MAX_BIAS
            and false_rejections(traces, replace(preset, bias=bias), scoring, clarity) > per_hour * hours
        ):
            bias += _BIAS_STEP
        presets[name] = replace(preset, bias=bias)
    return presets


def within_budget(presets: Mapping[str, Preset], replay: Replay, budget: Budget) -> dict[str, Preset]:
    """Move the balanced preset's bias to meet the budget, and the others' as far as keeps them in order."""
    usual, per_hour, strangers = presets[USUAL], budget.false_rejections_per_hour, budget.strangers_accepted
    choices = [replace(usual, bias=bias) for bias in _BUDGET_BIASES]
    safe = [each for each in choices if strangers is None or replay.cold_accepts(each) <= strangers]
    if not safe:
        raise InputError(
            f"no threshold keeps strangers accepted within {strangers:.2%}: the strictest accepts "
            f"{replay.cold_accepts(choices[0]):.2%} from a cold start. Check that no one is in two folders"
        )
    if per_hour is None:
        chosen = replace(usual, bias=min(usual.bias, safe[-1].bias))
    elif quiet := [each for each in safe if replay.false_rejections(each) <= per_hour * replay.hours]:
        chosen = quiet[0]
    else:
        limit = "" if strangers is None else f" with strangers accepted within {strangers:.2%}"
        fewest = min(map(replay.false_rejections, safe)) / replay.hours
        raise InputError(
            f"no threshold keeps false rejections within {per_hour:g} an hour{limit}: the fewest on these "
            f"people is {fewest:.1f}. Allow more, or fine-tune the model"
        )
    strict, relaxed = presets["strict"], presets["relaxed"]
    return {
        "strict": replace(strict, bias=min(strict.bias, chosen.bias)),
        USUAL: chosen,
        "relaxed": replace(relaxed, bias=max(relaxed.bias, chosen.bias)),
    }


def least_threshold(impostor: np.ndarray, share: float) -> float:
    """The lowest score, in thousandths, that no more than `share` of these reach."""
    first_kept_out = np.sort(impostor)[::-1][int(share * len(impostor))]
    return (math.floor(1000 * first_kept_out) + 1) / 1000
