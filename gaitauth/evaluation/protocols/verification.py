"""Probes against profiles: the same-day, cross-day, unseen-set and confirmed protocols."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gaitauth.evaluation import metrics
from gaitauth.evaluation.metrics.rates import Errors, Share
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.protocols.experiment import Experiment, score, taught
from gaitauth.evaluation.protocols.segments import PROBE_S, Probe, lessons_of
from gaitauth.evaluation.protocols.streams import Answers
from gaitauth.runtime import Model, identify
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.walking import embed_recording
from gaitauth.runtime.profile.prototypes import GYRO, unit

WAIT_AFTER_LESSON_S = 180.0
MAX_UNSCORED = 0.15


@dataclass(frozen=True)
class Verification:
    """`not_taught` names those who were due a lesson and got none; their profiles took part as they were."""

    table: ScoreTable
    not_enrolled: Sequence[str] = ()
    not_taught: Sequence[str] = ()

    @cached_property
    def summary(self) -> metrics.Summary:
        return metrics.summarise(self.table, calibrated=True)

    @property
    def eer(self) -> float:
        return metrics.eer(self.table.genuine, self.table.impostor)


@dataclass(frozen=True)
class OpenSet:
    """What `identify` answers with `profiles` people enrolled, over the probes that it scored."""

    profiles: int
    strangers_named: Share
    owners_unnamed: Share
    owners_misnamed: Share


def verify(experiment: Experiment, *, embeddings: bool = False) -> Verification:
    """Enrol on each person's first take and probe with their others. `embeddings` keeps one per probe."""
    table = score(experiment.model, experiment.profiles, experiment.probes)
    if embeddings:
        vectors = (probe_embedding(experiment.model, probe) for probe in experiment.probes)
        table = replace(table, embeddings=np.array([each for each in vectors if each is not None]))
    return Verification(table, experiment.not_enrolled)


def answers(experiment: Experiment, length_s: float = PROBE_S, *, strangers: bool = False) -> Answers:
    """What `identify` says of each later segment: with its walker's profile alone, or each other's in turn."""
    takes = (take for takes in experiment.later.values() for take in takes)
    states, owners = [], []
    for number, probe in enumerate(experiment.cut(takes, length_s)):
        if names := [name for name in experiment.profiles if (name != probe.person) == strangers]:
            owners.append(names[number % len(names)])
            states.append(identify(experiment.model, experiment.profiles[owners[-1]], probe.recording).state)
    return Answers.of(states, owners)


def probe_embedding(model: Model, probe: Probe) -> np.ndarray | None:
    """The direction of its walking windows' mean; None without any."""
    walking = embed_recording(model, probe.recording, both_modes=False)
    return unit(walking.embeddings[GYRO].mean(axis=0)) if len(walking) else None


def confirmed(experiment: Experiment) -> Verification:
    """Learn each later walk's first 20 s of steady walking, and probe with that walk from 3 minutes on."""
    profiles, rests = dict(experiment.profiles), []
    for person, stream in experiment.streams.items():
        lessons = lessons_of(stream)
        if lessons and person in profiles:
            profiles[person] = taught(experiment.model, profiles[person], lessons[0])
        lesson_end_s = lessons[0].time_s[-1] if lessons else 0.0
        rests.append(experiment.stream_from(person, lesson_end_s + WAIT_AFTER_LESSON_S))
    probes = experiment.cut(rests)
    if len({probe.person for probe in probes}) < 2:
        raise InputError("needs 2 or more people who still walk 3 minutes after their 20 s lesson")
    not_taught = [person for person in experiment.owners if not profiles[person].lessons]
    return Verification(score(experiment.model, profiles, probes), experiment.not_enrolled, not_taught)


def open_set(experiment: Experiment) -> OpenSet:
    """Enrol every other person and leave the rest as strangers; then the other way round."""
    halves = [list(experiment.profiles.values())[start::2] for start in (0, 1)]
    answers = [
        (probe.person, match.name, any(profile.name == probe.person for profile in half))
        for half in halves
        for probe in experiment.probes
        if (match := identify(experiment.model, half, probe.recording)).scores
    ]
    people = np.array([person for person, _, _ in answers])
    named = np.array([name is not None for _, name, _ in answers], bool)
    right = np.array([name == person for person, name, _ in answers], bool)
    known = np.array([enrolled for _, _, enrolled in answers], bool)
    return OpenSet(
        len(halves[0]),
        Share.of(named[~known], people[~known]),
        Share.of(~named[known], people[known]),
        Share.of((named & ~right)[known], people[known]),
    )


def among(table: ScoreTable, people: Sequence[str]) -> ScoreTable:
    """Only these enrolled people's probes, against only their profiles."""
    rows, columns = np.isin(table.truth, people), [table.people.index(person) for person in people]
    return ScoreTable(table.scores[rows][:, columns], people, np.array(table.truth)[rows].tolist())


def threshold_by_halves(table: ScoreTable) -> Mapping[str, Errors]:
    """Fit the equal-error threshold on every other person and apply it to the rest, both ways round."""
    probed = [person for person in table.people if person in table.truth]
    if len(probed) < 4:
        return {}
    first, second = among(table, probed[::2]), among(table, probed[1::2])
    return {
        name: Errors.at(tried, metrics.eer_threshold(fitted.genuine, fitted.impostor))
        for name, fitted, tried in (("first half", first, second), ("second half", second, first))
    }
