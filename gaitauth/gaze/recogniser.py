"""Enrolling people by their gaze, naming them, and giving evidence for or against a claim."""

from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from gaitauth.gaze.calibration import FOLDS, Calibration, Evidence
from gaitauth.gaze.classifier import Classifier
from gaitauth.gaze.features import TrialFeatures, describe, has_events
from gaitauth.gaze.storage import Fitted
from gaitauth.gaze.trial import TRIAL_S, GazeTrial, common_rate_hz
from gaitauth.runtime.errors import InputError, ModelError
from gaitauth.runtime.files import write_atomically

MIN_TRIALS = FOLDS
MAX_PEOPLE = 200


class GazeRecogniser:
    """Tells a closed set of people apart on one tracker. `kinematic=False` leaves out the speed features."""

    def __init__(self, *, kinematic: bool = True) -> None:
        self.kinematic = kinematic
        self._fitted: Fitted | None = None

    @property
    def people(self) -> tuple[str, ...]:
        """Who is enrolled, in the order of the columns of `scores`."""
        return self._model.people

    @property
    def rate_hz(self) -> float:
        return self._model.rate_hz

    def fit(self, trials: Iterable[GazeTrial], people: Iterable[str]) -> Self:
        """Enrol two or more people, given whose each trial is, and calibrate on held-out stretches.

        Long trials are cut into 2 s pieces. Keep each person's trials in the order of recording.
        """
        trials, people = _listed(trials), np.asarray(list(people)).tolist()
        if len(trials) != len(people) or not all(isinstance(name, str | int) for name in people):
            raise InputError(f"give one name for each of the {len(trials)} trials, not {len(people)} values")
        names = sorted(set(people))
        if not 2 <= len(names) <= MAX_PEOPLE:
            raise InputError(f"gaze needs 2 to {MAX_PEOPLE} people to tell apart, not {len(names)}")
        rate_hz = common_rate_hz(trials)
        usable = [
            (features, name)
            for trial, name in zip(trials, people, strict=True)
            for piece in trial.pieces() or [trial]
            if has_events(features := describe(piece, kinematic=self.kinematic))
        ]
        _require_enough(names, Counter(name for _, name in usable))
        described = [features for features, _ in usable]
        person = np.array([names.index(name) for _, name in usable])
        classifier, calibration = Classifier.fit(described, person), Calibration.fit(described, person)
        self._fitted = Fitted(tuple(names), self.kinematic, rate_hz, classifier, calibration)
        return self

    def scores(self, trials: Iterable[GazeTrial]) -> np.ndarray:
        """(trial, person): the margin over the closest rival; a row of NaN for a trial without events."""
        rows = [self._model.classifier.scores(self._describe(trial)) for trial in _listed(trials)]
        return np.reshape(rows, (-1, len(self.people)))

    def predict(self, trials: Iterable[GazeTrial]) -> list[str | None]:
        """The closest enrolled person, even for a stranger; None for a trial without events."""
        return [None if np.isnan(row[0]) else self.people[row.argmax()] for row in self.scores(trials)]

    def llrs(self, trials: Iterable[GazeTrial]) -> np.ndarray:
        """As `scores`, but as bounded natural-log likelihood ratios, calibrated for trials of 2 s."""
        model = self._model
        rows = [model.calibration.llrs(model.classifier, self._describe(trial)) for trial in _listed(trials)]
        return np.reshape(rows, (-1, len(self.people)))

    def mean_llrs(self, trial: GazeTrial) -> dict[str, float]:
        """Each person's evidence per 2 s of a longer trial; empty if it holds none."""
        llrs = self.llrs(trial.pieces())
        llrs = llrs[~np.isnan(llrs[:, 0])]
        return dict(zip(self.people, llrs.mean(axis=0).tolist(), strict=True)) if len(llrs) else {}

    def evidence(self, trial: GazeTrial, name: str) -> list[Evidence]:
        """For `Authenticator.push_evidence`: whether this is `name`, once per 2 s that holds events."""
        if name not in self.people:
            raise InputError(f"{name!r} is not among the people enrolled by gaze: {list(self.people)}")
        pieces = _listed([trial])[0].pieces()
        llrs = self.llrs(pieces)[:, self.people.index(name)]
        return [
            Evidence(float(piece.time_s[-1]), float(llr))
            for piece, llr in zip(pieces, llrs, strict=True)
            if not np.isnan(llr)
        ]

    def save(self, path: str | PathLike[str], *, overwrite: bool = True) -> None:
        """Write arrays and JSON, no pickle. The file is biometric data, so only its owner may read it."""
        write_atomically(Path(path), self._model.to_bytes(), overwrite=overwrite, private=True)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        fitted = Fitted.read(Path(path))
        recogniser = cls(kinematic=fitted.kinematic)
        recogniser._fitted = fitted
        return recogniser

    @property
    def _model(self) -> Fitted:
        if self._fitted is None:
            raise ModelError("this gaze recogniser knows nobody yet: fit it, or load one")
        return self._fitted

    def _describe(self, trial: GazeTrial) -> TrialFeatures:
        trial.check_rate(self.rate_hz)
        return describe(trial, kinematic=self._model.kinematic)


def _listed(trials: Iterable[GazeTrial]) -> list[GazeTrial]:
    if isinstance(trials, GazeTrial):
        raise InputError("give a list of trials: [trial]")
    trials = list(trials)
    if not all(isinstance(trial, GazeTrial) for trial in trials):
        raise InputError("each trial must be a GazeTrial(time_s, xy_deg)")
    return trials


def _require_enough(names: Sequence[str], counts: Counter[str]) -> None:
    short = [f"{name!r} has {counts[name]}" for name in names if counts[name] < MIN_TRIALS]
    if short:
        raise InputError(
            f"everyone needs {MIN_TRIALS} or more stretches of {TRIAL_S:g} s with fixations or saccades, "
            f"but {', '.join(short)}"
        )
