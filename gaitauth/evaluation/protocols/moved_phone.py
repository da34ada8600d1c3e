"""The moved-phone protocol: from the front pocket to another placement, and back."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gaitauth.datasets import Dataset, Placement
from gaitauth.evaluation.metrics.rates import Share
from gaitauth.evaluation.protocols.experiment import Experiment
from gaitauth.evaluation.protocols.segments import chained, generator, mirrored, turned
from gaitauth.evaluation.protocols.streams import HORIZON_S
from gaitauth.runtime import Authenticator, Decision, Policy, Recording, State
from gaitauth.runtime.errors import InputError

OTHER_POCKET = "other front pocket (mirrored)"
DEADLINE_S = 10.0
THIEVES_PER_OWNER = 3
_SPLICE_S = 0.02


@dataclass(frozen=True)
class Moves:
    """Of the moves that began with the owner accepted. A median is None where most never got there.

    Attributes:
        rejected: In the other placement, or while the last windows of it were still being judged.
        accepted_again: In the pocket, within 10 s. A rejected owner counts as not.
        thieves_accepted: A stranger walks the second and third parts, and is accepted 10 s or more after
            taking the phone.
    """

    rejected: Share
    unknown_in_10_s: Share
    median_to_unknown_s: float | None
    accepted_again: Share
    median_to_accepted_s: float | None
    thieves_accepted: Share


def moved_phone(pocket: Experiment, dataset: Dataset, policy: Policy) -> dict[str, Moves]:
    """`pocket` is the front pocket's experiment, and `dataset` holds those people's other placements."""
    home = {person: walk.between(0.0, HORIZON_S) for person, walk in pocket.streams.items()}
    away: dict[str, dict[str, Recording]] = {}
    for take in dataset.takes:
        if take.placement not in (None, Placement.FRONT_POCKET) and take.person in home:
            walk = turned(chained([take.recording], 0.0), generator(pocket.seed, take.person, take.name))
            away.setdefault(str(take.placement), {}).setdefault(take.person, walk.between(0.0, HORIZON_S))
    if not away:
        raise InputError("needs the same people's walks in a front pocket and in another placement")
    away[OTHER_POCKET] = {person: mirrored(walk) for person, walk in home.items()}
    return {place: _moves(pocket, home, walks, policy) for place, walks in away.items()}


def _moves(
    pocket: Experiment, home: Mapping[str, Recording], away: Mapping[str, Recording], policy: Policy
) -> Moves:
    owners, rejected, to_unknown_s, to_accepted_s, victims, let_in = [], [], [], [], [], []
    for owner in (person for person in pocket.owners if person in away):
        thieves = generator(pocket.seed, owner, "moves").permutation([each for each in away if each != owner])
        for walker in (owner, *thieves[:THIEVES_PER_OWNER].tolist()):
            phone = Authenticator(pocket.model, [pocket.profiles[owner]], policy=policy)
            before, during, after = _play(phone, owner, [home[owner], away[walker], home[walker]])
            if not before or before[-1][1].state is not State.ACCEPTED:
                break
            if walker == owner:
                owners.append(owner)
                straddling = [each for each in after if each[0] < pocket.model.framing.window_s]
                rejected.append(math.isfinite(_first_s(during + straddling, State.REJECTED)))
                to_unknown_s.append(_first_s(during, State.UNKNOWN))
                to_accepted_s.append(_first_s(after[len(straddling) :], State.ACCEPTED))
            else:
                late = [each for each in during if each[0] >= DEADLINE_S] + after
                victims.append(owner)
                let_in.append(math.isfinite(_first_s(late, State.ACCEPTED)))
    return Moves(
        Share.of(rejected, owners),
        Share.of(np.less_equal(to_unknown_s, DEADLINE_S), owners),
        _median_s(to_unknown_s),
        Share.of(np.less_equal(to_accepted_s, DEADLINE_S), owners),
        _median_s(to_accepted_s),
        Share.of(let_in, victims),
    )


def _play(phone: Authenticator, owner: str, walks: list[Recording]) -> list[list[tuple[float, Decision]]]:
    """After a login, the walks without a break. Each one's decisions, with their times from its start."""
    phone.confirm(owner)
    parts, start_s = [], 0.0
    for walk in walks:
        decisions = phone.push(walk.time_s + start_s, walk.acc, walk.gyro)
        parts.append([(each.time_s - start_s, each) for each in decisions])
        start_s += walk.duration_s + _SPLICE_S
    return parts


def _first_s(decisions: list[tuple[float, Decision]], state: State) -> float:
    return next((time_s for time_s, each in decisions if each.state is state), math.inf)


def _median_s(times_s: list[float]) -> float | None:
    median_s = float(np.quantile(times_s, 0.5, method="higher")) if times_s else math.inf
    return median_s if math.isfinite(median_s) else None
