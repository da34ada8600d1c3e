"""One SVM per kind of event, fused per trial."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitauth.gaze.events import EventKind
from gaitauth.gaze.features import TrialFeatures, has_events
from gaitauth.gaze.svm import PairwiseSvm
from gaitauth.runtime.errors import InputError


@dataclass(frozen=True, eq=False)
class Classifier:
    svms: dict[EventKind, PairwiseSvm]

    @classmethod
    def fit(cls, trials: Sequence[TrialFeatures], person: np.ndarray) -> "Classifier":
        """`person` numbers each trial's person from 0. A kind of event that someone lacks is left out."""
        svms = {}
        for kind in EventKind:
            owners = np.repeat(person, [len(trial[kind]) for trial in trials])
            if len(np.unique(owners)) == person.max() + 1:
                svms[kind] = PairwiseSvm.fit(np.concatenate([trial[kind] for trial in trials]), owners)
        if not svms:
            raise InputError("neither fixations nor saccades were found for everyone: record more gaze")
        return cls(svms)

    @property
    def people_count(self) -> int:
        return len(next(iter(self.svms.values())).bias)

    def scores(self, trial: TrialFeatures, *, without: int | None = None) -> np.ndarray:
        """Each person's margin over their closest rival, so at most one is positive; NaN without events.

        With the trial's own person as `without`, the others score as they would for a stranger,
        because a machine for two people has seen nobody else.
        """
        if not has_events({kind: trial[kind] for kind in self.svms}):
            return np.full(self.people_count, np.nan)
        kinds = [svm.margins(trial[kind]) for kind, svm in self.svms.items() if len(trial[kind])]
        margins = np.mean(kinds, axis=0)
        np.fill_diagonal(margins, np.inf)
        if without is not None:
            margins[np.arange(len(margins)) != without, without] = np.inf
        return margins.min(axis=1)

    def embed(self, trial: TrialFeatures) -> np.ndarray:
        """The mean standardised event of each kind, joined; zeros for a kind that the trial lacks."""
        events = [svm.standardise(trial[kind]) for kind, svm in self.svms.items()]
        return np.concatenate([rows.sum(axis=0) / max(1, len(rows)) for rows in events])

    def strangeness(self, trial: TrialFeatures) -> float:
        """How far the trial's events lie from all that were fitted, in standard deviations."""
        events = np.concatenate([svm.standardise(trial[kind]).ravel() for kind, svm in self.svms.items()])
        return float(np.sqrt(np.mean(events**2))) if events.size else np.inf
