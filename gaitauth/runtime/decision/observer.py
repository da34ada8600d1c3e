"""What one window of a stream shows: the activity, its context, and how well it fits each profile."""

import math
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from gaitauth.runtime.decision.familiarity import Familiarity
from gaitauth.runtime.decision.scorers import Scorer, scorers_for
from gaitauth.runtime.decision.trust import State
from gaitauth.runtime.model.context import Context, ContextTracker
from gaitauth.runtime.model.encoder import CARRY, EMBEDDING, RUNNING, WALKING, Outputs
from gaitauth.runtime.model.model import Model
from gaitauth.runtime.model.walking import mirrored
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.signal.windows import without_gyro
from gaitauth.runtime.terms import Activity


class Fit(NamedTuple):
    """How well one window fits one profile.

    Attributes:
        model: The one that scored it.
        score: A log-likelihood ratio.
        lenient: The same with provisional prototypes, plus the margins of the test to reject.
        can_accept: False until the steadiness that the score needs has been measured.
        on_unknown_stairs: Whether it is on stairs that the profile has not learned.
    """

    model: Model
    score: float
    lenient: float
    can_accept: bool
    on_unknown_stairs: bool


class Step(NamedTuple):
    """One walking window. `context` is as the newest model tells it, and `fits` has one for each profile."""

    context: Context
    in_known_carry: bool
    fits: list[Fit]


class _Mirroring(Enum):
    """When to spend a second inference on the window's mirror image."""

    NEVER = auto()
    IF_NO_MATCH = auto()
    IF_DOUBT = auto()  # and not twice in a row in vain, which bounds the cost while someone is accepted


class _Viewer:
    """One model's view of a stream: as it is or mirrored, whichever fitted last."""

    def __init__(self, model: Model) -> None:
        self.model, self.inferences = model, 0
        self.restart()

    def restart(self) -> None:
        self.tracker = ContextTracker(self.model.framing, self.model.scoring)
        self.is_mirrored = self._tried_in_vain = False

    def encode(self, samples: np.ndarray, is_mirrored: bool) -> Outputs:
        self.inferences += 1
        return self.model.encode_batch((mirrored(samples) if is_mirrored else samples)[None])

    def activity(self, outputs: Outputs) -> Activity:
        calibration = self.model.calibration
        if RUNNING in outputs and outputs[RUNNING].item() >= calibration.running:
            return Activity.RUNNING
        return Activity.WALKING if outputs[WALKING].item() >= calibration.walking else Activity.OTHER

    def score(
        self,
        scorer: Scorer,
        samples: np.ndarray,
        has_gyro: bool,
        outputs: Outputs,
        context: Context,
        mirroring: _Mirroring,
    ) -> tuple[list[float], list[float]]:
        """Each profile's score and its lenient one, from the better of the sides that were tried."""
        scores, lenient = self._score_side(scorer, samples, has_gyro, outputs, context, self.is_mirrored)
        if mirroring is _Mirroring.NEVER or self.model.scoring.mirror_penalty is None:
            return scores, lenient
        if mirroring is _Mirroring.IF_DOUBT:
            skips = max(lenient) >= 0 or self._tried_in_vain
        else:
            skips = max(scores) >= self.model.calibration.match_llr
        if skips:
            self._tried_in_vain = False
            return scores, lenient
        other_side = not self.is_mirrored
        others, other_lenient = self._score_side(
            scorer, samples, has_gyro, self.encode(samples, other_side), context, other_side
        )
        self._tried_in_vain = max(others) <= max(*scores, 0.0)
        if not self._tried_in_vain:
            self.is_mirrored = other_side
        return list(map(max, scores, others)), list(map(max, lenient, other_lenient))

    def _score_side(
        self,
        scorer: Scorer,
        samples: np.ndarray,
        has_gyro: bool,
        outputs: Outputs,
        context: Context,
        is_mirrored: bool,
    ) -> tuple[list[float], list[float]]:
        scoring, roster = self.model.scoring, scorer.roster
        plain, gyro = (None, outputs[EMBEDDING][0]) if has_gyro else (outputs[EMBEDDING][0], None)
        if has_gyro and not roster.all_gyro:
            plain = self.encode(without_gyro(samples), is_mirrored)[EMBEDDING][0]
        penalty = scoring.steadiness_penalty(context.steadiness)
        if is_mirrored:
            penalty += scoring.mirror_penalty or 0.0
        scores = best = roster.llrs(plain, gyro, context.carry, penalty)
        if roster.any_provisional:
            best = np.maximum(scores, roster.llrs(plain, gyro, context.carry, penalty, provisional=True))
        return scores.tolist(), (best + roster.reject_margins[context.carry or 0]).tolist()


class Observer:
    """Runs each window through the newest model, and through every predecessor that has a profile to score."""

    def __init__(self, model: Model, profiles: tuple[Profile, ...]) -> None:
        self._model, self._viewers = model, {model: _Viewer(model)}
        self.take(profiles)

    @property
    def inferences(self) -> int:
        return sum(viewer.inferences for viewer in self._viewers.values())

    def take(self, profiles: tuple[Profile, ...]) -> None:
        self.scorers, self.profiles = scorers_for(self._model, profiles), profiles
        self.any_gyro = any(scorer.roster.any_gyro for scorer in self.scorers)
        self._viewers = {scorer.model: _Viewer(scorer.model) for scorer in self.scorers} | self._viewers
        self._known_carries = {
            carry for each in self.scorers for carry in each.roster.knows_carry.nonzero()[0].tolist()
        }
        self._knows_stairs = [profile.knows_stairs for profile in profiles]
        self._familiarity = Familiarity()  # a carry that has just been learned is familiar at once

    def restart(self) -> None:
        self._familiarity = Familiarity()
        for viewer in self._viewers.values():
            viewer.restart()

    def look(self, end_s: float, samples: np.ndarray, has_gyro: bool, state: State) -> Step | Activity:
        """A `Step` if all those models take the window for walking, and otherwise the activity."""
        if has_gyro and not self.any_gyro:
            samples, has_gyro = without_gyro(samples), False
        own = self._viewers[self._model]
        outputs = own.encode(samples, own.is_mirrored)
        if (activity := own.activity(outputs)) is not Activity.WALKING:
            return activity
        context = own.tracker.add(end_s, (has_gyro, own.is_mirrored), outputs)
        in_known_carry = context.carry is None or self._familiarity.judge(
            self._known_carries, context.carry, outputs[CARRY][0].tolist()
        )
        on_unknown_stairs = [context.on_stairs and not knows for knows in self._knows_stairs]
        if state is State.REJECTED or not in_known_carry or all(on_unknown_stairs):
            mirroring = _Mirroring.NEVER
        else:
            mirroring = _Mirroring.IF_DOUBT if state is State.ACCEPTED else _Mirroring.IF_NO_MATCH
        fits: list[Any] = [None] * len(self.profiles)
        for scorer in self.scorers:
            viewer, seen, its_context = self._viewers[scorer.model], outputs, context
            if viewer is not own:
                seen = viewer.encode(samples, viewer.is_mirrored)
                if viewer.activity(seen) is not Activity.WALKING:
                    return Activity.OTHER  # its scores were calibrated on what it takes for walking
                its_context = viewer.tracker.add(end_s, (has_gyro, viewer.is_mirrored), seen)
                its_context = its_context._replace(carry=context.carry)
            scores, lenient = viewer.score(scorer, samples, has_gyro, seen, its_context, mirroring)
            can_accept = not (scorer.model.scoring.steadiness_weight and math.isnan(its_context.steadiness))
            people = scorer.columns if isinstance(scorer.columns, list) else range(len(fits))
            for row, person in enumerate(people):
                fits[person] = Fit(
                    scorer.model, scores[row], lenient[row], can_accept, on_unknown_stairs[person]
                )
        return Step(context, in_known_carry, fits)
