"""What a fresh `Authenticator` makes of a walker, against the number of profiles that it holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitauth.evaluation.metrics.rates import Share
from gaitauth.evaluation.protocols.experiment import Experiment
from gaitauth.evaluation.protocols.handover import openings
from gaitauth.evaluation.protocols.segments import Chunk, generator
from gaitauth.runtime import Authenticator, Model, Profile, State
from gaitauth.runtime.errors import InputError

SIZES = (1, 2, 5, 10, 20, 36, 50)
DRAWS = 6  # of profiles, for each walker and size


@dataclass(frozen=True)
class ColdStart:
    """Each share is of first verdicts. A walker who gets none is neither accepted nor rejected."""

    profiles: int
    strangers_accepted: Share
    thieves_rejected: Share
    owners_named: Share
    owners_misnamed: Share
    owners_rejected: Share


def cold_starts(
    experiments: Sequence[Experiment], preset: str = "balanced", sizes: Sequence[int] = SIZES
) -> list[ColdStart]:
    """Pool the experiments' people. Each walks for up to 60 s, with and without their own profile among others'."""
    profiles: dict[str, Profile] = {}
    walks: dict[str, list[Chunk]] = {}
    for number, experiment in enumerate(experiments):
        for person, profile in experiment.profiles.items():
            profiles[f"{number}/{person}"] = replace(profile, name=f"{number}/{person}")
        walks |= {f"{number}/{person}": walk for person, walk in openings(experiment).items()}
    if len(profiles) < 2 or not walks:
        raise InputError("needs 2 or more profiles, and 10 s of steady walking after an enrolment")
    model, seed = experiments[0].model, experiments[0].seed
    return [
        _cold_start(model, profiles, walks, preset, size, seed)
        for size in sorted({min(size, len(profiles) - 1) for size in sizes})
    ]


def _cold_start(
    model: Model,
    profiles: dict[str, Profile],
    walks: dict[str, list[Chunk]],
    preset: str,
    size: int,
    seed: int,
) -> ColdStart:
    def verdict(names: list[str], walker: str) -> tuple[str, str, str]:
        phone = Authenticator(model, [profiles[name] for name in names], preset)
        decisions = (each for chunk in walks[walker] for each in phone.push(*chunk))
        decision = next((each for each in decisions if each.state is not State.UNKNOWN), None)
        return (walker, decision.state, decision.name or "") if decision else (walker, State.UNKNOWN, "")

    as_stranger, as_owner = [], []
    for walker in walks:
        # In turn round one shuffle, so that the draws overlap as little as they can.
        others = generator(seed, walker, "cold start").permutation([n for n in profiles if n != walker])
        for draw in range(min(DRAWS, len(others)) if size < len(others) else 1):
            names = np.roll(others, -draw * size)[:size].tolist()
            as_stranger.append(verdict(names, walker))
            if walker in profiles and draw < 2:
                as_owner.append(verdict([*names[1:], walker], walker))
    strangers, their_states, _ = np.reshape(as_stranger, (-1, 3)).T
    owners, states, named = np.reshape(np.array(as_owner, str), (-1, 3)).T
    return ColdStart(
        size,
        Share.of(their_states == State.ACCEPTED, strangers),
        Share.of(their_states == State.REJECTED, strangers),
        Share.of(named == owners, owners),
        Share.of((states == State.ACCEPTED) & (named != owners), owners),
        Share.of(states == State.REJECTED, owners),
    )
