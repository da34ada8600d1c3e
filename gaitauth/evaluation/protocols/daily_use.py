"""The daily-use protocol: a profile that begins with one minute, and learns from an unlock after each walk."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaitauth.datasets import Dataset, Placement, Take, halved_if_lone
from gaitauth.evaluation.metrics.rates import Share
from gaitauth.evaluation.protocols.experiment import enrol_all
from gaitauth.evaluation.protocols.segments import PROBE_S, chained, generator, steady_starts_s, turned
from gaitauth.evaluation.protocols.streams import DEADLINE_S, Answers, follow, minutes_of, until_deadline
from gaitauth.runtime import Authenticator, Model, Profile, Recording, State
from gaitauth.runtime.errors import InputError

ENROLMENT_S = 60.0
SETTLED_AFTER = 10  # unlocks
PIN_ENTRIES = 10
MOST_STRANGERS = 10  # for each profile
_WALK_RANGE_S = (15.0, 90.0)
_LEAST_OF_A_WALK = 0.8  # for the end of a recording to count as one
_MOST_MINUTES = 8  # of a stranger's recording, to draw from
_PAUSE_S = 120.0  # between walks: an acceptance lapses, and must be earned again


class Routine(NamedTuple):
    """One person's days. `places` has one recording from each placement, for trying them as a stranger."""

    enrolment: Recording
    walks: list[Recording]
    places: list[Recording]


class Life(NamedTuple):
    """The state at each unlock, and the profile after the last."""

    states: list[State]
    profile: Profile


@dataclass(frozen=True)
class DailyUse:
    """
    Attributes:
        unlocks, first_unlock, after_ten_unlocks: The state that the owner met.
        thieves_rejected, thieves_accepted: By the grown profile, 30 s after a login, in each placement.
        strangers_accepted: At any time in a minute from a cold start, in each placement.
        strangers_accepted_anywhere: In one or more of their placements.
        pin_thieves_rejected: During a next walk of up to 90 s, after ten walks that each ended with the PIN.
    """

    unlocks: Answers
    first_unlock: Answers
    after_ten_unlocks: Answers
    thieves_rejected: Share
    thieves_accepted: Share
    strangers_accepted: Share
    strangers_accepted_anywhere: Share
    pin_thieves_rejected: Share


def routines_of(dataset: Dataset, seed: int = 0, walk_s: float | None = None) -> dict[str, Routine]:
    """Enrol on a minute in the front pocket, or of the first take. Walks in several placements are shuffled.

    By default, walks are as long as leaves a typical person with a dozen, from 15 to 90 s.
    """
    parts = {person: _divided(takes) for person, takes in dataset.people.items()}
    if walk_s is None:
        typical_s = np.median(
            [sum(take.recording.duration_s for take in later) for _, later in parts.values()]
        )
        walk_s = float(np.clip(typical_s / 12, *_WALK_RANGE_S))
    routines = {}
    for person, (first, later) in parts.items():
        rng, walks = generator(seed, person, "daily use"), []
        places: dict[Placement | None, Recording] = {}
        for take in later:
            whole = turned(chained([take.recording], 0.0), rng)
            places.setdefault(take.placement, whole)
            starts_s = walk_s * np.arange(whole.duration_s / walk_s - _LEAST_OF_A_WALK)
            walks += [chained([whole.between(start_s, start_s + walk_s)], 0.0) for start_s in starts_s]
        walks = [walk for walk in walks if len(steady_starts_s(walk, PROBE_S))]
        order = rng.permutation(len(walks)) if len(places) > 1 else range(len(walks))
        start_s = min(steady_starts_s(first, PROBE_S), default=math.inf)
        enrolment = first.between(start_s, start_s + ENROLMENT_S) if math.isfinite(start_s) else first
        routines[person] = Routine(enrolment, [walks[each] for each in order], list(places.values()))
    return routines


def _divided(takes: list[Take]) -> tuple[Recording, list[Take]]:
    home = next((take for take in takes if take.placement is Placement.FRONT_POCKET), takes[0]).placement
    there, away = (
        [take for take in takes if (take.placement is home) == is_home] for is_home in (True, False)
    )
    first, *later = halved_if_lone(there) if away else there
    return first.recording, later + away


def lives(model: Model, routines: Mapping[str, Routine]) -> dict[str, Life]:
    """Of those who can enrol and have a walk."""
    profiles, _ = enrol_all(
        model, {person: each.enrolment for person, each in routines.items() if each.walks}
    )
    if not profiles:
        raise InputError("needs 15 s of walking to enrol on, and a later walk of 15 s or more")
    return {
        person: _live(model, each, routines[person].walks, learn=True) for person, each in profiles.items()
    }


def _live(model: Model, profile: Profile, walks: Sequence[Recording], *, learn: bool) -> Life:
    phone, states, now_s = Authenticator(model, profile), [], 0.0
    for walk in walks:
        phone.push(walk.time_s + now_s, walk.acc, walk.gyro)
        now_s += walk.duration_s
        states.append(phone.state_at(now_s))
        phone.confirm(profile.name, now_s, learn=learn)
        now_s += _PAUSE_S
    return Life(states, phone.profiles[0])


def at_unlocks(lived: Mapping[str, Life], which: slice = slice(None)) -> Answers:
    people = [person for person, life in lived.items() for _ in life.states[which]]
    return Answers.of([state for life in lived.values() for state in life.states[which]], people)


def daily_use(model: Model, routines: Mapping[str, Routine], seed: int = 0) -> DailyUse:
    lived = lives(model, routines)
    minutes = {
        person: list(filter(None, (minutes_of(walk, _MOST_MINUTES) for walk in each.places)))
        for person, each in routines.items()
        if each.walks
    }
    victims, thieves, strangers, pairs, anywhere, pin_victims, pin_thieves = [], [], [], [], [], [], []
    for owner, (_, grown) in lived.items():
        rng = generator(seed, owner, "thieves")
        others = rng.permutation([each for each in minutes if each != owner])
        for other in others[:MOST_STRANGERS].tolist():
            drawn = [choices[rng.integers(len(choices))] for choices in minutes[other]]
            accepted = [follow(model, grown, walk, logged_in=False).ever_accepted for walk in drawn]
            thieves += [follow(model, grown, until_deadline(walk), logged_in=True) for walk in drawn]
            victims += [owner] * len(accepted)
            strangers += accepted
            pairs.append(owner)
            anywhere.append(any(accepted))
        for thief in others[:2].tolist():
            if len(walks := routines[thief].walks[:PIN_ENTRIES]) == PIN_ENTRIES:
                last = routines[thief].places[0].between(0.0, _WALK_RANGE_S[1])
                pin_victims.append(owner)
                pin_thieves.append(_live(model, grown, [*walks, last], learn=False).states[-1])
    if not victims:
        raise InputError("needs 2 or more people with a later walk of 15 s or more")
    return DailyUse(
        at_unlocks(lived),
        at_unlocks(lived, slice(1)),
        at_unlocks(lived, slice(SETTLED_AFTER, None)),
        Share.of([each.rejected_s <= DEADLINE_S for each in thieves], victims),
        Share.of([each.accepted_at_deadline for each in thieves], victims),
        Share.of(strangers, victims),
        Share.of(anywhere, pairs),
        Share.of([state is State.REJECTED for state in pin_thieves], pin_victims),
    )
