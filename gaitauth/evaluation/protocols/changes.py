"""Walks that differ from the enrolment though the owner did nothing unusual: stairs, and the other pocket."""

import math
from collections.abc import Mapping
from dataclasses import replace

from gaitauth.datasets import Activity, Dataset, halved_if_lone
from gaitauth.evaluation.protocols.experiment import enrol_all, taught
from gaitauth.evaluation.protocols.segments import chained, generator, mirrored, turned
from gaitauth.evaluation.protocols.streams import HORIZON_S, Streams, follow_all
from gaitauth.runtime import Model, Recording
from gaitauth.runtime.errors import InputError

_SPLICE_S = 0.02


def stairs(model: Model, dataset: Dataset, seed: int = 0) -> dict[str, Streams]:
    """Enrol on a level walk. Then learn the first half of each flight, and try the owner on the second."""
    level, flights = _stretches(dataset, Activity.WALKING), _stretches(dataset, Activity.STAIRS)
    profiles = enrol_all(model, {person: walks[0] for person, walks in level.items() if person in flights})[0]
    if len(profiles) < 2:
        raise InputError("needs 2 or more people's labelled level walks and stairs")

    def halves(person: str, half: int) -> list[Recording]:
        edges = [(each, each.time_s[0] + each.duration_s / 2) for each in flights[person]]
        return [each.between(*(-math.inf, middle_s, math.inf)[half : half + 2]) for each, middle_s in edges]

    def minute(person: str, parts: list[Recording]) -> Recording:
        repeats = math.ceil(HORIZON_S / sum(each.duration_s for each in parts))
        return turned(chained(parts * repeats, _SPLICE_S), generator(seed, person, "stairs"))

    walks = {person: minute(person, parts) for person, parts in flights.items()}
    knowing = {
        person: taught(model, each, chained(halves(person, 0), 1.0)) for person, each in profiles.items()
    }
    rests = {person: minute(person, halves(person, 1)) for person in profiles}
    return {
        "stairs unknown": follow_all(model, profiles, walks),
        "stairs known": follow_all(model, knowing, walks, owners_walks=rests),
    }


def _stretches(dataset: Dataset, activity: Activity) -> Mapping[str, list[Recording]]:
    found: dict[str, list[Recording]] = {}
    for take in dataset.takes:
        for span in take.spans:
            if span.activity is activity:
                found.setdefault(take.person, []).append(take.recording.between(span.start_s, span.end_s))
    return found


def in_the_mirror(dataset: Dataset) -> Dataset:
    """Each person's later takes as from the other pocket. An iPhone's sign gives the same, turned half round."""
    takes = (
        replace(take, recording=mirrored(take.recording)) if number else take
        for takes in dataset.people.values()
        for number, take in enumerate(takes)
    )
    return Dataset(dataset.name, tuple(takes))


def between_takes(dataset: Dataset, enrolled: str, tried: str) -> Dataset:
    """The first half of the take named `enrolled` and the second half of `tried`, which may be simultaneous."""
    takes = (
        halved_if_lone([take])[half]
        for takes in dataset.people.values()
        for half, name in enumerate((enrolled, tried))
        for take in takes
        if take.name == name
    )
    return Dataset(dataset.name, tuple(takes))
