"""The threshold of a lesson's test for one walker."""

from collections.abc import Sequence

import numpy as np

from gaitauth.runtime.decision.vouching import SHORTEST_SIDE, likeness_of_parts
from gaitauth.runtime.model.walking import Walking
from gaitauth.runtime.profile.prototypes import ACC_ONLY
from gaitauth.training.calibration.trials import Trial

_MIXED_LESSONS_LET_THROUGH = 0.02
_SPLICES = 600  # in each group
_WINDOWS = 32


def _spliced(walks: list[Walking], rng: np.random.Generator) -> np.ndarray:
    cut, parts = int(rng.integers(SHORTEST_SIDE, _WINDOWS - SHORTEST_SIDE + 1)), []
    for person, length in zip(rng.choice(len(walks), 2, replace=False), (cut, _WINDOWS - cut), strict=True):
        start = rng.integers(max(len(walks[person]) - length, 0) + 1)
        parts.append(walks[person].embeddings[ACC_ONLY, start : start + length])
    return np.concatenate(parts)


def fit_same_walker(groups: Sequence[Sequence[Trial]]) -> float:
    """The likeness that all but a few lessons spliced from two people fall below."""
    rng, likenesses = np.random.default_rng(0), []
    for trials in groups:
        walks: dict[str, Walking] = {}
        for trial in trials:
            walks.setdefault(trial.person, trial.walk)
        lessons = (_spliced(list(walks.values()), rng) for _ in range(_SPLICES))
        likenesses += [likeness_of_parts(lesson) for lesson in lessons]
    return round(float(np.quantile(likenesses, 1 - _MIXED_LESSONS_LET_THROUGH)), 4)
