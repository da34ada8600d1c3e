"""Finding the recordings behind a person's steps: files, or takes of a public set."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gaitauth import Recording
from gaitauth.datasets.dataset import Activity, Take
from gaitauth.datasets.loading import load_dataset
from gaitauth.datasets.placement import Placement
from gaitauth.evaluation.protocols.segments import steady_starts_s
from gaitauth.runtime.errors import InputError

from .script import LOOSE_POCKET, Action, Person, Step, body_part
from .walkers import SyntheticWalker

SYNTHETIC_ENROLMENT_S = 60.0
_STEADY_S = 10.0
_KINDS = {  # a general word also finds these placements
    Placement.POCKET: (Placement.FRONT_POCKET, Placement.BACK_POCKET),
    Placement.BAG: (Placement.BACKPACK,),
}
_LABELS = {Action.STAIRS: Activity.STAIRS, Action.RUN: Activity.JOGGING}

Walker = SyntheticWalker | Recording


class Sources(NamedTuple):
    """`usual` is replayed by every walk that `by_step` has nothing for."""

    usual: Walker
    enrolment: list[Recording]
    by_step: dict[Step, Recording]


def sources_of(
    person: Person, steps: Sequence[Step], data_dir: Path | None, read: Callable[[Path], Recording]
) -> Sources:
    """`steps` are this person's own."""
    if person.dataset is not None:
        return _from_dataset(person, steps, data_dir)
    read_once = cache(read)
    by_step = {
        step: read_once(step.recording)
        for step in steps
        if step.recording and (step.recording, step.does) != (person.walk, Action.WALK)
    }
    if person.walk:
        return Sources(read_once(person.walk), [], by_step)
    walker = SyntheticWalker(person.synthetic or 0)
    enrolment = synthetic_motion(walker, Action.WALK, person.carry)(SYNTHETIC_ENROLMENT_S)
    return Sources(walker, [enrolment], by_step)


def synthetic_motion(walker: SyntheticWalker, does: Action, carry: str | None) -> Callable[..., Recording]:
    """For an action on foot. The result takes the arguments of `SyntheticWalker.walk`."""
    dressed = replace(walker, loose_pocket=carry == LOOSE_POCKET)
    move = {Action.WALK: dressed.walk, Action.STAIRS: dressed.stairs, Action.RUN: dressed.run}[does]
    return partial(move, carry=body_part(carry))


def from_first_steps(recording: Recording) -> Recording:
    """Without the standing and pocketing that come before the first steady movement, if there is any."""
    starts_s = steady_starts_s(recording, _STEADY_S)
    return recording.between(starts_s[0], np.inf) if len(starts_s) else recording


def _from_dataset(person: Person, steps: Sequence[Step], data_dir: Path | None) -> Sources:
    """The last walk is replayed. The earlier ones enrol, except those that a step replays too."""
    if data_dir is None:
        raise InputError(f"say where {person.dataset!r} lies: give --data, or set GAITAUTH_DATA")
    everything = load_dataset(str(person.dataset), data_dir, lambda each: each == person.id).takes
    takes = [take for take in everything if take.device == "phone"]

    def find(does: Action, carry: str | None, name: Path | None = None) -> list[Take]:
        if name:
            found = [take for take in takes if take.name == name.name]
        else:
            found = _carried([take for take in takes if _shows(take, does)], carry)
        if not found:
            wanted = f"recording {name.name!r}" if name else f"{does}{f' ({carry})' if carry else ''}"
            names = ", ".join(take.name for take in takes) or "none"
            raise InputError(
                f"{person.dataset} has no {wanted} of person {person.id!r} with a phone; their recordings: {names}"
            )
        return found

    *earlier, usual = find(Action.WALK, person.carry)
    chosen = {
        step: find(step.does, step.carry, step.recording)[-1]
        for step in steps
        if step.recording or step.carry or step.does in _LABELS
    }
    chosen = {
        step: take for step, take in chosen.items() if take is not usual or step.does is not Action.WALK
    }
    others = {take.name: take for take in chosen.values()}
    replayed = {name: from_first_steps(take.recording) for name, take in others.items()}
    return Sources(
        from_first_steps(usual.recording),
        [take.recording for take in earlier if take.name not in others],
        {step: replayed[take.name] for step, take in chosen.items()},
    )


def _shows(take: Take, does: Action) -> bool:
    if does in _LABELS:
        return any(span.activity is _LABELS[does] for span in take.spans)
    return not take.spans or any(span.activity.gives_evidence for span in take.spans)


def _carried(takes: list[Take], carry: str | None) -> list[Take]:
    if carry is None:
        return takes
    exact = [take for take in takes if carry in (take.placement, take.carry)]
    kinds = next((kinds for word, kinds in _KINDS.items() if word == carry), ())
    return exact or next((found for kind in kinds if (found := _carried(takes, kind))), [])
