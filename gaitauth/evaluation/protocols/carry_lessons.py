"""What lessons from a hand and a bag cost, there and in the pocket."""

from collections.abc import Mapping
from dataclasses import dataclass

from gaitauth.datasets import Placement
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.protocols.experiment import Experiment, score, taught
from gaitauth.evaluation.protocols.segments import LESSON_S, chained
from gaitauth.evaluation.protocols.streams import Streams, follow_all
from gaitauth.runtime.errors import InputError

TAUGHT = (Placement.HAND, Placement.BACKPACK, Placement.BAG)


@dataclass(frozen=True)
class BeforeAndAfter:
    """The same probes, against the profiles without the lessons and with them. `streams` is with them."""

    before: ScoreTable
    after: ScoreTable
    streams: Streams


def carry_lessons(places: Mapping[Placement, Experiment]) -> dict[Placement, BeforeAndAfter]:
    """Enrol in the front pocket, and learn up to 20 s of what each other placement's experiment enrols on."""
    pocket, elsewhere = places.get(Placement.FRONT_POCKET), [each for each in TAUGHT if each in places]
    if pocket is None or not elsewhere:
        raise InputError("needs walks in a front pocket, and in a hand or a bag")
    profiles = dict(pocket.profiles)
    for placement in elsewhere:
        for person, takes in places[placement].dataset.people.items():
            if person in profiles:
                lesson = chained([takes[0].recording], 0.0).between(0.0, LESSON_S)
                profiles[person] = taught(pocket.model, profiles[person], lesson)
    return {
        placement: BeforeAndAfter(
            score(pocket.model, pocket.profiles, places[placement].probes),
            score(pocket.model, profiles, places[placement].probes),
            follow_all(pocket.model, profiles, places[placement].streams),
        )
        for placement in (Placement.FRONT_POCKET, *elsewhere)
    }
