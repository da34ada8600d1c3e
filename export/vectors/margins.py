"""Which results a port can be held to: those that stay the same when the scores are pushed about."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from gaitauth.runtime import Model
from gaitauth.runtime.model.calibration import CarryLines, ScoreCalibration
from gaitauth.runtime.model.encoder import CARRY, STAIRS, Encoder, Outputs
from gaitauth.runtime.profile.prototypes import ACC_ONLY, GYRO
from gaitauth.runtime.terms import CARRIES

ANYTHING = "?"
# What rounding in another language may change, given the same embeddings.
EXACT = {
    **dict.fromkeys(("time_s", "walking_s", "provisional_s", "max_latency_s"), 1e-5),
    **dict.fromkeys(("scores", "score", "trust"), 0.002),
    "doubt": 0.02,
    "prototypes": 1,
}
_ROUNDING_COSINE = 2e-5
# What another engine may change. A last bit of a float tips an activation into the next int8 step, and that
# spreads. Between ONNX Runtime and the C core on these streams, embeddings agree to a cosine of 0.9996, their
# cosines to other windows differ by up to 0.008, and probabilities by up to 0.027.
ENGINE_COSINE, ENGINE_SIMILARITY, ENGINE_PROBABILITY = 0.999, 0.01, 0.05
_NEVER_FIRM = ("trust", "doubt", "prototypes", "needs", "inferences")


def _with_predecessors(model: Model) -> list[Model]:
    return [model, *map(model.predecessor, model.predecessors)]


def _score_tolerance(model: Model) -> float:
    """A score is a slope times a cosine, less `steadiness_weight` times the square of another."""
    slope = max(model.calibration.line(*each).slope for each in product(CARRIES, (ACC_ONLY, GYRO)))
    return slope * ENGINE_SIMILARITY * (1 + 2 * model.scoring.steadiness_weight)


def firm_tolerances(model: Model) -> dict[str, float]:
    tolerance = round(max(map(_score_tolerance, _with_predecessors(model))) + EXACT["score"], 3)
    return EXACT | dict.fromkeys(("scores", "score"), tolerance)


class _Leaning:
    """An encoder that moves some probability from the other carries to one, and towards stairs or away."""

    def __init__(self, encoder: Encoder, turn: int, by: float) -> None:
        self._encoder, self.outputs = encoder, encoder.outputs
        self._stairs = by * (-1) ** turn
        self._lean = by * (len(CARRIES) * np.eye(len(CARRIES))[turn % len(CARRIES)] - 1) / 2

    def encode(self, windows: np.ndarray) -> Outputs:
        outputs = self._encoder.encode(windows)
        if STAIRS in outputs:
            outputs = outputs | {STAIRS: np.clip(outputs[STAIRS] + self._stairs, 0, 1)}
        return outputs | {CARRY: outputs[CARRY] + self._lean} if CARRY in outputs else outputs


def _moved(model: Model, plain: float, gyro: float, cosine: float, probability: float) -> Model:
    """`plain` and `gyro` are taken off those similarities, and `cosine` off those between windows."""

    def lowered(line: ScoreCalibration, by: float) -> ScoreCalibration:
        return replace(line, neutral=line.neutral + by)

    base, scoring = model.calibration, model.scoring
    erratic, steady = scoring.steady_range
    return model.recalibrated(
        replace(
            base,
            plain=lowered(base.plain, plain),
            gyro=lowered(base.gyro, gyro),
            carries={
                carry: CarryLines(lowered(lines.plain, plain), lowered(lines.gyro, gyro))
                for carry, lines in base.carries.items()
            },
            same_walker=base.same_walker + cosine,
            walking=base.walking + probability,
            running=base.running - probability,
        ),
        replace(
            scoring,
            steady_range=(max(erratic + cosine, -1), min(steady + cosine, 1)),
            typical_steadiness=max(scoring.typical_steadiness + cosine, 0),
            mirror_penalty=scoring.mirror_penalty and max(scoring.mirror_penalty + cosine / 2, 0),
        ),
    )


def _nudged(model: Model, cosine: float, probability: float) -> Iterator[Model]:
    """The model with its thresholds moved each way, which is the same as its outputs moving."""
    for turn, (plain, gyro) in enumerate(product((-1, 1), repeat=2)):
        moved, *older = (
            _moved(each, plain * cosine, gyro * cosine, -plain * cosine, gyro * probability)
            for each in _with_predecessors(model)
        )
        yield moved.with_encoder(_Leaning(model.encoder, turn, probability)).with_predecessors(older)


def rounded_otherwise(model: Model) -> list[Model]:
    lowest, *_, highest = _nudged(model, _ROUNDING_COSINE, 0.0)
    return [lowest, highest]


def on_other_engines(model: Model) -> list[Model]:
    return list(_nudged(model, ENGINE_SIMILARITY, ENGINE_PROBABILITY))


def common(first: Any, others: list[Any], tolerances: dict[str, float], key: str = "") -> Any:
    """`first`, with ANYTHING wherever one of the `others` differs by more than its key's tolerance."""
    if isinstance(first, dict):
        if not all(isinstance(other, dict) and other.keys() == first.keys() for other in others):
            return ANYTHING
        return {
            name: common(
                value, [other[name] for other in others], tolerances, key if key in tolerances else name
            )
            for name, value in first.items()
        }
    if isinstance(first, list):
        if not all(isinstance(other, list) and len(other) == len(first) for other in others):
            return ANYTHING
        return [common(value, rest, tolerances, key) for value, *rest in zip(first, *others, strict=True)]
    if isinstance(first, float):
        near = (isinstance(other, float) and abs(other - first) <= tolerances[key] for other in others)
        return first if all(near) else ANYTHING
    return first if all(other == first for other in others) else ANYTHING


def firm_part(result: Any) -> Any:
    """`result` without the keys that follow every small change in an embedding."""
    if not isinstance(result, dict):
        return result
    return {key: firm_part(value) for key, value in result.items() if key not in _NEVER_FIRM}
