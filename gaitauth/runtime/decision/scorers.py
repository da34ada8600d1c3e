"""A host's profiles, checked and grouped by the model that scores each."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gaitauth.runtime.decision.scoring import Roster
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.model import Model, require_model
from gaitauth.runtime.profile.profile import Profile

_CACHED_ROSTERS = 4

# Stacking a thousand profiles costs far more than scoring them, and `identify` is handed them on every call.
_recent_rosters: WeakKeyDictionary[Model, list[Roster]] = WeakKeyDictionary()


class Scorer(NamedTuple):
    """A model, the profiles that it scores, and their positions among all the profiles."""

    model: Model
    roster: Roster
    columns: list[int] | slice


def as_profiles(profiles: Profile | Iterable[Profile]) -> tuple[Profile, ...]:
    if isinstance(profiles, Profile):
        return (profiles,)
    if not isinstance(profiles, Iterable):
        raise InputError(f"expected a list of profiles, not {type(profiles).__name__}")
    return tuple(profiles)


def scorers_for(model: Model, profiles: tuple[Profile, ...]) -> list[Scorer]:
    """One for each model among `model` and its predecessors that has profiles to score."""
    if roster := _recent_roster(require_model(model), profiles):
        return [Scorer(model, roster, slice(None))]
    groups: dict[Model, list[int]] = {}
    for column, profile in enumerate(profiles):
        groups.setdefault(model.model_for(profile), []).append(column)
    for name, count in Counter(profile.name for profile in profiles).items():
        if count > 1:
            raise InputError(f"two profiles are named {name!r}: names must differ")
    return [
        Scorer(
            each,
            _roster(each, tuple(profiles[column] for column in columns)),
            columns if len(groups) > 1 else slice(None),
        )
        for each, columns in groups.items()
    ]


def _recent_roster(model: Model, profiles: tuple[Profile, ...]) -> Roster | None:
    return next((each for each in _recent_rosters.get(model, ()) if each.profiles == profiles), None)


def _roster(model: Model, profiles: tuple[Profile, ...]) -> Roster:
    if (roster := _recent_roster(model, profiles)) is None:
        roster = Roster(model, profiles)
        _recent_rosters[model] = [roster, *_recent_rosters.get(model, [])[: _CACHED_ROSTERS - 1]]
    return roster
