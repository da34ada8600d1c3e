"""Turning margins into bounded log-likelihood ratios, fitted on trials that the machines did not see."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from gaitauth.gaze.classifier import Classifier
from gaitauth.gaze.features import TrialFeatures

MAX_LLR = 3.0  # 20 to 1: no one glance decides
MAX_CREDIT = 2 * MAX_LLR
FOLDS = 4

_FAMILIAR_SHARE = 0.99


class Evidence(NamedTuple):
    """By `time_s`, the natural log of how much likelier the gaze is for the claimed person than another."""

    time_s: float
    llr: float


class Doubt:
    """Nets one person's evidence for an `Authenticator` that lets gaze only lower trust.

    Such a one ignores good evidence, so the owner's occasional bad glance would add up to a
    rejection. Here good evidence is kept as a small credit, and only what exceeds it is passed on.
    """

    def __init__(self) -> None:
        self._credit = 0.0

    def net(self, llr: float) -> float:
        """The part of `llr` that the credit does not cover: 0 or below."""
        balance = self._credit + llr
        self._credit = min(max(0.0, balance), MAX_CREDIT)
        return min(balance, 0.0)


@dataclass(frozen=True)
class Calibration:
    slope: float
    offset: float
    max_strangeness: float

    @classmethod
    def fit(cls, trials: Sequence[TrialFeatures], person: np.ndarray) -> "Calibration":
        """Hold out each stretch of everyone's trials in turn, and regress on its scores."""
        from sklearn.linear_model import LogisticRegression

        count, fold = person.max() + 1, time_blocks(person, FOLDS)
        scores, strangeness = np.empty((len(trials), count)), np.empty(len(trials))
        for held_out in range(FOLDS):
            training = fold != held_out
            classifier = Classifier.fit(list(compress(trials, training)), person[training])
            for row in np.flatnonzero(~training).tolist():
                # A thief is rarely enrolled, so impostors are scored as strangers, which takes three people.
                scores[row] = classifier.scores(trials[row], without=person[row] if count > 2 else None)
                strangeness[row] = classifier.strangeness(trials[row])
        own, scored = person[:, None] == np.arange(count), ~np.isnan(scores)
        line = LogisticRegression(class_weight="balanced").fit(scores[scored][:, None], own[scored])
        slope, offset = float(line.coef_[0, 0]), float(line.intercept_[0])
        limit = float(np.quantile(strangeness[scored[:, 0]], _FAMILIAR_SHARE))
        return cls(slope, offset, limit) if slope > 0 else cls(0.0, 0.0, limit)

    def llrs(self, classifier: Classifier, trial: TrialFeatures) -> np.ndarray:
        """One per person; NaN without events."""
        # Far from its training data an SVM still favours someone, which must not count for them.
        ceiling = MAX_LLR if classifier.strangeness(trial) <= self.max_strangeness else 0.0
        return np.clip(self.slope * classifier.scores(trial) + self.offset, -MAX_LLR, ceiling)


def time_blocks(owner: np.ndarray, count: int) -> np.ndarray:
    """Number each owner's rows, in order, into `count` consecutive blocks."""
    block = np.zeros(len(owner), dtype=int)
    for name in np.unique(owner):
        rows = np.flatnonzero(owner == name)
        block[rows] = np.arange(len(rows)) * count // len(rows)
    return block
