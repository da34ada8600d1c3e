"""Held-out people tried against each other, once, so that any thresholds can be judged without the graph."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gaitauth.runtime.decision.identification import window_llrs
from gaitauth.runtime.decision.scorers import scorers_for
from gaitauth.runtime.decision.scoring import Roster, pooled
from gaitauth.runtime.decision.trust import FADE_WINDOWS, evidence_to_accept, evidence_to_reject
from gaitauth.runtime.model.calibration import Calibration, Preset, ScoreCalibration
from gaitauth.runtime.model.model import Model
from gaitauth.runtime.model.walking import Walking, embed_recording, prototypes_of
from gaitauth.runtime.profile.enrolment import MIN_ENROLMENT_S, MIN_LESSON_S
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.profile.prototypes import ACC_ONLY, GYRO, in_stretches
from gaitauth.runtime.terms import CARRIES
from gaitauth.training.people import Walks

Group = Mapping[
    str, Sequence[list[Walking]]
]  # each person's two sides; these people are each other's impostors
Kind = tuple[int, int]  # a carry and a sensor mode, which together choose a line
KINDS = [(carry, mode) for carry in range(len(CARRIES)) for mode in (ACC_ONLY, GYRO)]
_FEWEST_WINDOWS = 5  # of one kind, to make a probe


@dataclass(frozen=True, eq=False)
class Trial:
    """One person's walking against every profile of their group. The arrays are (windows, profiles).

    Attributes:
        owner: Their own profile's column.
        similarities: (sides, windows, profiles): as walked, and mirrored if the model tries that.
        kinds: Positions in KINDS.
        familiar: Whether the profile knows the window's carry.
        on_unknown_stairs: Whether it is on stairs that the profile has not learned.
        as_recorded: False where a gyroscope was left out, to fit the lines for phones without one.
    """

    person: str
    owner: int
    profiles: tuple[Profile, ...]
    walk: Walking
    similarities: np.ndarray
    kinds: np.ndarray
    familiar: np.ndarray
    on_unknown_stairs: np.ndarray
    as_recorded: bool

    def llrs(self, calibration: Calibration) -> np.ndarray:
        """(sides, windows, profiles)."""
        lines = [calibration.line(*kind) for kind in KINDS]
        slopes, neutrals = np.array([(line.slope, line.neutral) for line in lines]).T
        return slopes[self.kinds] * (self.similarities - neutrals[self.kinds])

    def margins(self, model: Model) -> np.ndarray:
        """What the test to reject adds to the scores."""
        [scorer] = scorers_for(model, self.profiles)
        return scorer.roster.reject_margins[self.kinds[:, 0] // 2]

    def evidence(self, model: Model, preset: Preset) -> np.ndarray:
        """(2, windows, profiles): to accept and to reject, as the runtime weighs the better side by default."""
        scoring, scores = model.scoring, self.llrs(model.calibration).max(axis=0)
        to_accept = evidence_to_accept(scores, preset, scoring)
        if scoring.steadiness_weight:
            np.minimum(to_accept, 0.0, out=to_accept, where=np.isnan(self.walk.steadiness)[:, None])
        clarity = 1.0 if self.walk.clarity is None else self.walk.clarity[:, None]
        to_reject = evidence_to_reject(scores + self.margins(model), preset, scoring, clarity)
        np.maximum(to_reject, 0.0, out=to_reject, where=self.on_unknown_stairs)
        fading = (preset.reject - preset.ceiling) / FADE_WINDOWS
        return np.array([np.where(self.familiar, to_accept, fading), to_reject * self.familiar])

    @cached_property
    def probes_by_kind(self) -> dict[Kind, tuple[np.ndarray, np.ndarray]]:
        """The genuine and the impostors' similarities, of probes in a carry that the profile knows."""
        found = {}
        for number in np.unique(self.kinds):
            fitting = (self.kinds == number) & self.familiar
            rows, columns = fitting.any(axis=1), fitting.any(axis=0)
            if rows.sum() >= min(_FEWEST_WINDOWS, len(rows)):
                scores, own = probes(self.similarities[:, rows]), np.arange(len(columns)) == self.owner
                found[KINDS[number]] = scores[:, columns & own].ravel(), scores[:, columns & ~own].ravel()
        return found


def probes(scores: np.ndarray) -> np.ndarray:
    """(sides, windows, profiles) to (probes, profiles): the better side, 10 s at a time."""
    return np.max([list(map(pooled, in_stretches(side))) for side in scores], axis=0)


def embed_group(model: Model, people: Mapping[str, Walks]) -> Group:
    return {
        person: [[embed_recording(model, recording, mirror=True) for recording in side] for side in sides]
        for person, sides in people.items()
    }


def trials_of(model: Model, group: Group) -> list[Trial]:
    """Everyone enrolled on one side and probed with the other, both ways round."""
    identity = ScoreCalibration(1.0, 0.0)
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
    for owner, (person, sides) in enumerate(usable.items()):
        recorded = Walking.joined(sides[probed])
        carries = np.zeros(len(recorded), int) if recorded.carries is None else recorded.carries
        on_stairs = np.zeros(len(recorded), bool) if recorded.on_stairs is None else recorded.on_stairs
        plain = replace(recorded, has_gyro=np.zeros(len(recorded), bool))
        for walk in [recorded, plain] if recorded.has_gyro.any() and takes_gyro.any() else [recorded]:
            yield Trial(
                person,
                owner,
                roster.profiles,
                walk,
                _similarities(raw, roster, walk),
                2 * carries[:, None] + (walk.has_gyro[:, None] & takes_gyro),
                roster.knows_carry[carries] | (not raw.tells_carry),
                on_stairs[:, None] & ~roster.knows_stairs,
                walk is recorded,
            )


def _similarities(raw: Model, roster: Roster, walk: Walking) -> np.ndarray:
    penalties = np.array(list(map(raw.scoring.steadiness_penalty, walk.steadiness.tolist())))
    sides = [window_llrs(roster, walk, penalties)]
    if walk.mirrored is not None and raw.scoring.mirror_penalty is not None:
        mirrored = replace(walk, embeddings=walk.mirrored)
        sides.append(window_llrs(roster, mirrored, penalties + raw.scoring.mirror_penalty))
    return np.array(sides, float)
