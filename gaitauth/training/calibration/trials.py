"""Held-out people tried against each other, once, so that any thresholds can be judged without the graph."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gaitauth.runtime.decision.identification import steadiness_penalties, window_llrs
from gaitauth.runtime.decision.scoring import Roster, pooled
from gaitauth.runtime.model.calibration import Calibration, Line
from gaitauth.runtime.model.model import Model
from gaitauth.runtime.model.walking import Walking, embed_recording, prototypes_of
from gaitauth.runtime.profile.enrolment import MIN_ENROLMENT_S, MIN_LESSON_S
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.profile.prototypes import GYRO, PLAIN, stretch_starts
from gaitauth.runtime.terms import CARRIES
from gaitauth.training.people import Walks

Group = Mapping[
    str, Sequence[list[Walking]]
]  # each person's two sides; these people are each other's impostors
Kind = tuple[int, int]  # a carry and a sensor mode, which together choose a line
KINDS = [(carry, mode) for carry in range(len(CARRIES)) for mode in (PLAIN, GYRO)]
_FEWEST_WINDOWS = 5  # of one kind, to make a probe


@dataclass(frozen=True, eq=False)
class Trial:
    """One person's walking against every profile of their group. The arrays are (windows, profiles).

    Attributes:
        owner: Their own profile's column.
        kinds: Positions in KINDS.
        familiar: Whether the profile knows the window's carry.
        as_recorded: False where a gyroscope was left out, to fit the lines for phones without one.
    """

    person: str
    owner: int
    walk: Walking
    similarities: np.ndarray
    kinds: np.ndarray
    familiar: np.ndarray
    as_recorded: bool

    @cached_property
    def clarity(self) -> np.ndarray:
        """(windows, profiles), as each profile's phone weighs it. It is as recorded, with any gyroscope."""
        recorded = 1.0 if self.walk.clarity is None else self.walk.clarity[:, None]
        return np.where(self.familiar, recorded, 1.0)

    def llrs(self, calibration: Calibration) -> np.ndarray:
        lines = [calibration.line(*kind) for kind in KINDS]
        slopes, neutrals = np.array([(line.slope, line.neutral) for line in lines]).T
        return slopes[self.kinds] * (self.similarities - neutrals[self.kinds])

    def probes(self, scores: np.ndarray) -> np.ndarray:
        """(windows, profiles) to (probes, profiles), 10 s at a time."""
        return np.array(list(map(pooled, np.split(scores, stretch_starts(len(scores))[1:]))))

    @cached_property
    def probes_by_kind(self) -> dict[Kind, tuple[np.ndarray, np.ndarray]]:
        """The genuine and the impostors' similarities, of probes in a carry that the profile knows."""
        found = {}
        for number in np.unique(self.kinds):
            fitting = (self.kinds == number) & self.familiar
            rows, columns = fitting.any(axis=1), fitting.any(axis=0)
            if rows.sum() >= min(_FEWEST_WINDOWS, len(rows)):
                probes, own = self.probes(self.similarities[rows]), np.arange(len(columns)) == self.owner
                found[KINDS[number]] = probes[:, columns & own].ravel(), probes[:, columns & ~own].ravel()
        return found


def embed_group(model: Model, people: Mapping[str, Walks]) -> Group:
    return {
        person: [[embed_recording(model, recording) for recording in side] for side in sides]
        for person, sides in people.items()
    }


def trials_of(model: Model, group: Group) -> list[Trial]:
    """Everyone enrolled on one side and probed with the other, both ways round."""
    identity = Line(1.0, 0.0)
    raw = model.recalibrated(replace(model.calibration, plain=identity, gyro=identity, carries={}))
    return [trial for sides in ((0, 1), (1, 0)) for trial in _one_way(raw, group, *sides)]


def _one_way(raw: Model, group: Group, enrolled: int, probed: int) -> Iterator[Trial]:
    usable = {
        person: sides
        for person, sides in group.items()
        if sum(walk.walking_s for walk in sides[enrolled]) >= MIN_ENROLMENT_S
        and sum(walk.walking_s for walk in sides[probed]) >= MIN_LESSON_S
    }
    if len(usable) < 2:
        return
    prototypes = [prototypes_of(sides[enrolled]) for sides in usable.values()]
    roster = Roster(raw, tuple(Profile(str(n), raw.space_id, each) for n, each in enumerate(prototypes)))
    takes_gyro = np.array([each.has_gyro for each in prototypes])
    knows = np.array(
        [[carry in (each.carries or [0]) for each in prototypes] for carry in range(len(CARRIES))]
    )
    for owner, (person, sides) in enumerate(usable.items()):
        recorded = Walking.joined(sides[probed])
        carries = np.zeros(len(recorded), int) if recorded.carries is None else recorded.carries
        plain = replace(recorded, has_gyro=np.zeros(len(recorded), bool))
        for walk in [recorded, plain] if recorded.has_gyro.any() and takes_gyro.any() else [recorded]:
            kinds = 2 * carries[:, None] + (walk.has_gyro[:, None] & takes_gyro)
            similarities = window_llrs(roster, walk, steadiness_penalties(raw, walk)).astype(float)
            yield Trial(person, owner, walk, similarities, kinds, knows[carries], walk is recorded)
