"""Which results a port can be held to: those that stay the same when the scores are pushed about."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from gaitauth.runtime import Model

ANYTHING = "?"
# What rounding in another language may change, given the same embeddings.
EXACT = {
    "time_s": 1e-5,
    "walking_s": 1e-5,
    "max_latency_s": 1e-5,
    "scores": 0.02,
    "trust": 0.005,
    "prototypes": 1,
}
_ROUNDING_LLR, _ROUNDING_COSINE = 5e-4, 1e-4
# What another CPU or engine may change, since int8 kernels round differently.
ENGINE_COSINE, ENGINE_WALKING, ENGINE_SIMILARITY = 0.99, 0.2, 0.03
_NEVER_FIRM = ("trust", "prototypes", "needs", "inferences")


def engine_llr(model: Model) -> float:
    return ENGINE_SIMILARITY * max(model.calibration.plain.slope, model.calibration.gyro.slope)


def _nudged(model: Model, llr: float, cosine: float, walking: float) -> Iterator[Model]:
    """The model with its thresholds moved each way, which is the same as its outputs moving."""
    base = model.calibration
    for first, second, third in product((-1, 1), (-1, 1), {-walking, walking}):
        yield model.recalibrated(
            replace(
                base,
                plain=replace(base.plain, neutral=base.plain.neutral + first * llr / base.plain.slope),
                gyro=replace(base.gyro, neutral=base.gyro.neutral + second * llr / base.gyro.slope),
                same_walker=base.same_walker + first * cosine,
                walking=base.walking + third,
            )
        )


def rounded_otherwise(model: Model) -> Iterator[Model]:
    return _nudged(model, _ROUNDING_LLR, _ROUNDING_COSINE, 0.0)


def on_other_engines(model: Model) -> Iterator[Model]:
    return _nudged(model, engine_llr(model), ENGINE_SIMILARITY, ENGINE_WALKING)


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
        return first if all(abs(other - first) <= tolerances[key] for other in others) else ANYTHING
    return first if all(other == first for other in others) else ANYTHING


def firm_part(result: Any) -> Any:
    """`result` without the keys that follow every small change in an embedding."""
    if not isinstance(result, dict):
        return result
    return {key: firm_part(value) for key, value in result.items() if key not in _NEVER_FIRM}
