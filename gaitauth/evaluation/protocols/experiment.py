"""The people of an experiment: enrolled on one recording each, and tried with their others."""

import copy
import hashlib
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

import numpy as np

from gaitauth.datasets import Dataset, Take
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.protocols.segments import PROBE_S, Probe, chained, generator, probes_of, turned
from gaitauth.runtime import Model, Profile, Recording, enroll, identify, learn
from gaitauth.runtime.errors import (
    ImplausibleWalkError,
    InputError,
    NotEnoughWalkingError,
)
from gaitauth.runtime.model.calibration import Calibration
from gaitauth.runtime.model.encoder import Encoder, Outputs

_PAUSE_S = 5.0  # between a person's recordings in their stream


class _CachingEncoder:
    """Runs the graph once per input: protocols replay the same windows for every owner and preset."""

    def __init__(self, inner: Encoder) -> None:
        self._inner, self.outputs = inner, inner.outputs
        self._results: dict[bytes, Outputs] = {}

    def encode(self, windows: np.ndarray) -> Outputs:
        key = hashlib.sha256(windows.tobytes()).digest()
        if key not in self._results:
            self._results[key] = self._inner.encode(windows)
        return self._results[key]


def with_cache(model: Model) -> Model:
    is_cached = isinstance(model.encoder, _CachingEncoder)
    return model if is_cached else model.with_encoder(_CachingEncoder(model.encoder))


class Experiment:
    """Enrols everyone on their first take. Their later takes are what the protocols try.

    Attributes:
        profiles: Of those who could enrol.
        not_enrolled: Those with too little walking to enrol. They still serve as impostors.
        later: Each person's other takes, if they have any.
    """

    def __init__(self, model: Model, dataset: Dataset, seed: int = 0) -> None:
        self.model = with_cache(model)
        self.dataset, self.seed = dataset, seed
        self.later = {person: takes[1:] for person, takes in dataset.people.items() if takes[1:]}
        self.profiles, self.not_enrolled = enrol_all(
            self.model, {person: takes[0].recording for person, takes in dataset.people.items()}
        )
        if len(dataset.people) < 2 or not self.owners:
            raise InputError(
                f"{dataset.name}: needs 2 or more people, with 15 s of walking in a first recording and "
                f"more in a later one; {len(self.profiles)} of its {len(dataset.people)} could enrol"
            )

    @property
    def owners(self) -> list[str]:
        """Those who are enrolled and have something to be tried with."""
        return [person for person in self.later if person in self.profiles]

    @cached_property
    def probes(self) -> list[Probe]:
        return self.cut(take for takes in self.later.values() for take in takes)

    @cached_property
    def streams(self) -> dict[str, Recording]:
        """Each person's later takes on one clock from 0, turned at random."""
        return {
            person: turned(
                chained((take.recording for take in takes), _PAUSE_S), generator(self.seed, person)
            )
            for person, takes in self.later.items()
        }

    def cut(self, takes: Iterable[Take], length_s: float = PROBE_S) -> list[Probe]:
        return [
            probe
            for take in takes
            for probe in probes_of(
                take.person, take.recording, generator(self.seed, take.person, take.name), take.name, length_s
            )
        ]

    def stream_from(self, person: str, start_s: float) -> Take:
        return Take(person, "stream", self.streams[person].between(start_s, np.inf))

    def recalibrated(self, calibration: Calibration) -> "Experiment":
        """The same people and profiles under other thresholds, without embedding anything again."""
        experiment = copy.copy(self)
        experiment.model = self.model.recalibrated(calibration)
        return experiment


@contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        yield


def enrol_all(model: Model, walks: Mapping[str, Recording]) -> tuple[dict[str, Profile], list[str]]:
    """The profiles, and the names of those who walked too little for one or whose walk was refused."""
    profiles, failed = {}, []
    for person, walk in walks.items():
        try:
            with _quietly():
                profiles[person] = enroll(model, [walk], name=person)
        except (NotEnoughWalkingError, ImplausibleWalkError):
            failed.append(person)
    return profiles, failed


def taught(model: Model, profile: Profile, lesson: Recording) -> Profile:
    """The profile after the lesson, or as it was if that is too short or is refused."""
    try:
        with _quietly():
            return learn(model, profile, lesson)
    except (NotEnoughWalkingError, ImplausibleWalkError):
        return profile


def score(model: Model, profiles: Mapping[str, Profile], probes: Sequence[Probe]) -> ScoreTable:
    enrolled = list(profiles.values())
    rows = [identify(model, enrolled, probe.recording).scores for probe in probes]
    origins = [(probe.take, float(probe.recording.time_s[0])) for probe in probes]
    return ScoreTable.from_rows(rows, list(profiles), [probe.person for probe in probes], origins=origins)


def without_gyroscope(dataset: Dataset) -> Dataset:
    if all(take.recording.gyro is None for take in dataset.takes):
        raise InputError(f"{dataset.name} has no gyroscope to leave out")
    takes = (replace(take, recording=replace(take.recording, gyro=None)) for take in dataset.takes)
    return Dataset(dataset.name, tuple(takes))
