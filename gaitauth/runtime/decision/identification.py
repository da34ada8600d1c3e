"""Who walked in a whole recording."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gaitauth.runtime.arguments import expect, finite
from gaitauth.runtime.decision.scorers import as_profiles, scorers_for
from gaitauth.runtime.decision.scoring import Roster, pooled
from gaitauth.runtime.decision.trust import State
from gaitauth.runtime.model.model import Model
from gaitauth.runtime.model.walking import SHORTEST_PART, Walking, embed_recording, why_no_walking
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.profile.prototypes import ACC_ONLY, GYRO, in_stretches
from gaitauth.runtime.signal.recording import Recording
from gaitauth.runtime.terms import Reason

_WHAT_WOULD_HELP = {
    Reason.TOO_SHORT: "the walk is too short to tell; record 30 s or more without a stop",
    Reason.UNFAMILIAR_CARRY: "no profile knows this carry; carry the phone as at enrolment, or teach this walk",
    Reason.UNFAMILIAR_STAIRS: "no profile knows stairs; walk on level ground, or teach a profile this walk",
    Reason.UNCLEAR: "the walk fits too little to name anyone; walk for longer with the phone in a front pocket, "
    "or teach the profile these clothes and this carry",
}


@dataclass(frozen=True)
class Match:
    """
    Attributes:
        name: None unless accepted.
        scores: Natural-log likelihood ratios, that person against a stranger. Empty without walking.
        state: "accepted" for someone enrolled, "rejected" for a stranger, and "unknown" if it cannot tell.
        advice: What would help, if it cannot tell.
        gyro_fault: Why the recording's gyroscope was left out.
    """

    name: str | None
    scores: dict[str, float]
    walking_s: float
    state: State = State.UNKNOWN
    reason: Reason = Reason.NOT_WALKING
    advice: str | None = None
    gyro_fault: Reason | None = None


class Comparison(NamedTuple):
    """A walk against each profile of a roster. The arrays are (profiles,).

    Attributes:
        excluded: Whether it is clearly not that person's.
        obstacle: What, other than its scores, may keep it from a verdict.
    """

    scores: np.ndarray
    excluded: np.ndarray
    obstacle: Reason | None


def identify(
    model: Model, profiles: Profile | Iterable[Profile], recording: Recording, threshold: float | None = None
) -> Match:
    """Name the walker among `profiles`. With one profile, this verifies.

    `threshold` is the least score that names someone, in place of the model's. Either rises by the log of the
    number of profiles, since each is one more chance for a stranger to resemble someone.
    """
    given, recording = as_profiles(profiles), expect(recording, Recording, "read_recording(path)")
    least = None if threshold is None else finite(threshold, "threshold")
    scores, margins = np.full(len(given), np.nan), np.full(len(given), -np.inf)
    excluded, walks, obstacle = np.zeros(len(given), bool), [], None
    for scoring_model, roster, columns in scorers_for(model, given):
        recorded = recording if roster.any_gyro else replace(recording, gyro=None)
        walks.append(
            walk := embed_recording(scoring_model, recorded, both_modes=not roster.all_gyro, mirror=True)
        )
        if len(walk):
            scores[columns], excluded[columns], found = compare(scoring_model, roster, walk)
            obstacle = obstacle or found
            if found is not Reason.TOO_SHORT:
                margins[columns] = scores[columns] - (
                    scoring_model.calibration.match_llr if least is None else least
                )
    longest = max(walks or [embed_recording(model, recording, both_modes=False)], key=len)
    named = zip(given, scores.tolist(), strict=True)
    by_name = {each.name: score for each, score in named if not math.isnan(score)}
    match = Match(None, by_name, longest.walking_s, gyro_fault=longest.gyro_fault)
    if not len(longest):
        return replace(match, advice=why_no_walking(recording, model.framing))
    margins = np.fmax(margins, -np.inf)
    if given and margins.max() >= math.log(len(given)):
        return replace(match, name=given[margins.argmax()].name, state=State.ACCEPTED, reason=Reason.MATCH)
    if excluded.all():
        return replace(match, state=State.REJECTED, reason=Reason.MISMATCH)
    reason = obstacle or Reason.UNCLEAR
    return replace(match, reason=reason, advice=_WHAT_WOULD_HELP[reason])


def compare(model: Model, roster: Roster, walk: Walking) -> Comparison:
    """The two tests of a stream, on the whole of a walk that is not empty."""
    scoring, count = model.scoring, len(walk)
    penalties = steadiness_penalties(model, walk)
    sides = [(walk, 0.0)]
    if walk.mirrored is not None and scoring.mirror_penalty is not None:
        sides.append((replace(walk, embeddings=walk.mirrored), scoring.mirror_penalty))
    carries = np.zeros(count, int) if walk.carries is None else walk.carries
    known_carry = (
        roster.knows_carry[carries] if model.tells_carry else np.ones((count, len(roster.profiles)), bool)
    )
    on_stairs = np.zeros(count, bool) if walk.on_stairs is None else walk.on_stairs
    familiar = known_carry & (roster.knows_stairs | ~on_stairs[:, None])

    scores = leniencies = np.full(len(roster.profiles), -np.inf)
    for side, cost in sides:
        llrs = window_llrs(roster, side, penalties + cost)
        # The steadiness penalty may lower a positive score to 0, but never below it.
        score = np.maximum(pooled(llrs), np.minimum(pooled(window_llrs(roster, side, cost)), 0.0))
        if roster.any_provisional:
            llrs = np.maximum(llrs, window_llrs(roster, side, penalties + cost, provisional=True))
        lenient = pooled(llrs + roster.reject_margins[carries])
        scores, leniencies = np.maximum(scores, score), np.maximum(leniencies, lenient)

    can_tell = familiar.sum(axis=0) >= max(count / 2, SHORTEST_PART)
    obstacle = None
    if scoring.steadiness_weight and np.isnan(walk.steadiness).all():
        obstacle = Reason.TOO_SHORT
    elif not can_tell.any():
        if 2 * known_carry.sum(axis=0).max() < count:
            obstacle = Reason.UNFAMILIAR_CARRY
        elif on_stairs.any():
            obstacle = Reason.UNFAMILIAR_STAIRS
    return Comparison(scores, can_tell & (leniencies < 0), obstacle)


def steadiness_penalties(model: Model, walk: Walking) -> np.ndarray:
    """(windows,) from the mean steadiness of each window's stretch of 10 s."""
    penalties = np.zeros(len(walk), np.float32)
    for rows in in_stretches(np.arange(len(walk))):
        measured = walk.steadiness[rows][~np.isnan(walk.steadiness[rows])]
        penalties[rows] = model.scoring.steadiness_penalty(
            float(measured.mean()) if len(measured) else math.nan
        )
    return penalties


def window_llrs(
    roster: Roster, walk: Walking, penalties: np.ndarray | float = 0.0, *, provisional: bool = False
) -> np.ndarray:
    """(windows, profiles)."""
    plain, gyro = walk.embeddings[ACC_ONLY], walk.embeddings[GYRO]

    def scored(gyro: np.ndarray | None) -> np.ndarray:
        return roster.llrs(plain, gyro, walk.carries, penalties, provisional=provisional)

    if not walk.has_gyro.any():
        return scored(None)
    return (
        scored(gyro) if walk.has_gyro.all() else np.where(walk.has_gyro[:, None], scored(gyro), scored(None))
    )
