"""What an `Authenticator` with one profile makes of a minute's walk: its owner's, and each other person's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaitauth.evaluation.metrics.rates import Share
from gaitauth.evaluation.protocols.segments import PROBE_S, Chunk, chunks, shifted, steady_starts_s
from gaitauth.runtime import Authenticator, Model, Profile, Recording, State

HORIZON_S, DEADLINE_S = 60.0, 30.0
_CHUNK_S = 5.12
_MOST_MINUTES = 5  # of each owner's walk


class Outcome(NamedTuple):
    """Of one walk, up to its first rejection. `rejected_s` is infinite without one."""

    ever_accepted: bool
    accepted_at_deadline: bool
    rejected_s: float

    @property
    def state(self) -> State:
        if math.isfinite(self.rejected_s):
            return State.REJECTED
        return State.ACCEPTED if self.ever_accepted else State.UNKNOWN


@dataclass(frozen=True)
class Answers:
    """The shares of each answer, which add up to 1."""

    accepted: Share
    unknown: Share
    rejected: Share

    @classmethod
    def of(cls, states: Sequence[State], people: Sequence[str]) -> "Answers":
        order = State.ACCEPTED, State.UNKNOWN, State.REJECTED
        return cls(*(Share.of([each is state for each in states], people) for state in order))


@dataclass(frozen=True)
class Streams:
    """A *stranger* meets a fresh phone, and a *thief* takes one just after a login.

    Attributes:
        owners: From a cold start. Rejected if that ever happens, or else accepted if that does.
        owners_rejected_after_login: Within the minute.
        strangers_accepted: At any time.
        thieves_accepted, thieves_rejected: At 30 s, or at the end of a shorter walk.
    """

    owners: Answers
    owners_rejected_after_login: Share
    strangers_accepted: Share
    thieves_accepted: Share
    thieves_rejected: Share


def minutes_of(walk: Recording, most: int = 1) -> list[list[Chunk]]:
    """Up to 60 s from the start of steady walking, and then whole minutes that follow, on clocks from 0."""
    minutes: list[list[Chunk]] = []
    free_s = -math.inf
    for start_s in steady_starts_s(walk, PROBE_S):
        if (
            start_s >= free_s
            and len(minutes) < most
            and not (minutes and start_s + HORIZON_S > walk.time_s[-1])
        ):
            free_s = start_s + HORIZON_S
            minutes.append(chunks(shifted(walk.between(start_s, free_s), -start_s), _CHUNK_S))
    return minutes


def follow(
    model: Model, profile: Profile, walk: Sequence[Chunk], *, logged_in: bool, preset: str = "balanced"
) -> Outcome:
    phone, ever, at_deadline = Authenticator(model, profile, preset), False, logged_in
    if logged_in:
        phone.confirm(profile.name, 0.0)
    for decision in (each for chunk in walk for each in phone.push(*chunk)):
        is_accepted = decision.state is State.ACCEPTED
        ever, at_deadline = ever or is_accepted, is_accepted if decision.time_s <= DEADLINE_S else at_deadline
        if decision.state is State.REJECTED:
            return Outcome(ever, at_deadline, decision.time_s)
    return Outcome(ever, at_deadline, math.inf)


def follow_all(
    model: Model,
    profiles: Mapping[str, Profile],
    walks: Mapping[str, Recording],
    *,
    owners_walks: Mapping[str, Recording] | None = None,
) -> Streams:
    """Each profile against its owner's walk and everyone else's. `owners_walks` replace the owners' own."""
    openings = {person: minute for person, walk in walks.items() for minute in minutes_of(walk)}
    own = [
        (person, minute)
        for person, walk in (walks if owners_walks is None else owners_walks).items()
        if person in profiles
        for minute in minutes_of(walk, _MOST_MINUTES)
    ]
    others = [(owner, minute) for owner in profiles for person, minute in openings.items() if person != owner]
    owners, victims = [owner for owner, _ in own], [owner for owner, _ in others]
    cold = [follow(model, profiles[owner], minute, logged_in=False) for owner, minute in own]
    warm = [follow(model, profiles[owner], minute, logged_in=True) for owner, minute in own]
    strangers = [follow(model, profiles[owner], minute, logged_in=False) for owner, minute in others]
    thieves = [
        follow(model, profiles[owner], until_deadline(minute), logged_in=True) for owner, minute in others
    ]
    return Streams(
        Answers.of([each.state for each in cold], owners),
        Share.of(np.isfinite([each.rejected_s for each in warm]), owners),
        Share.of([each.ever_accepted for each in strangers], victims),
        Share.of([each.accepted_at_deadline for each in thieves], victims),
        Share.of([each.rejected_s <= DEADLINE_S for each in thieves], victims),
    )


def until_deadline(walk: Sequence[Chunk]) -> list[Chunk]:
    return [chunk for chunk in walk if chunk[0][0] <= DEADLINE_S]
