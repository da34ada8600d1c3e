"""Making a profile from recorded walks, and teaching it."""

import warnings
from collections.abc import Iterable
from itertools import islice

import numpy as np

from gaitauth.runtime.errors import (
    CarryWarning,
    GyroscopeWarning,
    ImplausibleWalkError,
    NotEnoughWalkingError,
    TwoWalkersWarning,
)
from gaitauth.runtime.model.model import Model, require_model
from gaitauth.runtime.model.walking import Walking, embed_recording, prototypes_of, why_no_walking
from gaitauth.runtime.profile import plausibility
from gaitauth.runtime.profile.formats import Template
from gaitauth.runtime.profile.profile import Profile, check_name
from gaitauth.runtime.profile.prototypes import ACC_ONLY, most_enrolled
from gaitauth.runtime.signal.recording import Recording
from gaitauth.runtime.signal.windows import Window, windows_of
from gaitauth.runtime.terms import CARRIES, Carry, Reason

MIN_ENROLMENT_S = 15.0
MIN_LESSON_S = 7.5  # what whole windows can cover of an 8 s walk
TWO_WALKERS = (
    "this seems to be the walking of two people, or of one in two pockets; the profile will accept both"
)
# The network takes a steady hand for the trunk, so this cannot be about hands alone.
OFF_LEG = "the phone was in a hand, or elsewhere off the leg, where a walk says little; use a trouser pocket"
_WINDOWS_AT_ONCE = 256
_MOST_COMPARED = 600  # windows; comparing stretches costs the square of their number


def enroll(model: Model, recordings: Recording | Iterable[Recording], name: str = "owner") -> Profile:
    """Make a profile from at least 15 s of one person's walking. A few minutes, on several days, is better."""
    check_name(name)
    walks = _walks_in(model, _as_list(recordings), MIN_ENROLMENT_S, "enrolment")
    if holds_two_walkers(model, Walking.joined(walks)):
        warnings.warn(TWO_WALKERS, TwoWalkersWarning, stacklevel=2)
    prototypes = prototypes_of(walks)
    if not prototypes.stretches(CARRIES.index(Carry.LEG)):
        warnings.warn(OFF_LEG, CarryWarning, stacklevel=2)
    # An enrolment is never merged later, so it leaves half of the room to lessons.
    return Profile(name, model.space_id, prototypes.condensed(most_enrolled(prototypes.size)))


def learn(model: Model, profile: Profile, recording: Recording | Iterable[Recording]) -> Profile:
    """A new profile that also knows this walk, of 8 s or more. The caller vouches that it is the same person's."""
    require_model(model).require(profile)
    given = _as_list(recording)
    walks = _walks_in(model, given, MIN_LESSON_S, "a lesson")
    scorer, lesson = model.model_for(profile), prototypes_of(walks)
    if scorer is model:
        return profile.taught(lesson)
    older = [embed_recording(scorer, each) for each in given]  # a predecessor's profile learns in both spaces
    return profile.taught(prototypes_of(older) if any(older) else None, Template(model.space_id, lesson))


def fault_in(walking_windows: Iterable[Window]) -> Reason | None:
    """Why these windows must not be learned, if there is a cause."""
    samples, total = (window.samples for window in walking_windows), np.zeros(plausibility.TRAITS)
    while batch := list(islice(samples, _WINDOWS_AT_ONCE)):
        total += plausibility.traits(np.array(batch)).sum(axis=0)
    return plausibility.fault(total)


def holds_two_walkers(model: Model, walk: Walking) -> bool:
    return any(
        plausibility.two_walkers(
            part.embeddings[ACC_ONLY, :: 1 + len(part) // _MOST_COMPARED], model.calibration
        )
        for part in walk.by_carry()
    )


def _as_list(recordings: Recording | Iterable[Recording]) -> list[Recording]:
    return list(recordings) if isinstance(recordings, Iterable) else [recordings]


def _walks_in(model: Model, recordings: list[Recording], least_s: float, task: str) -> list[Walking]:
    """Each recording's walking. Raises unless there is enough, and all of it is fit to be learned."""
    walks = [embed_recording(model, recording) for recording in recordings]
    labels = [each.source or f"recording {number}" for number, each in enumerate(recordings, start=1)]
    named = list(zip(labels, recordings, walks, strict=True))
    if (found_s := sum(walk.walking_s for walk in walks)) < least_s:
        details = " | ".join(
            f"{label}: {walk.walking_s:.1f} s; walk for longer"
            if len(walk)
            else f"{label}: no walking: {why_no_walking(recording, model.framing)}"
            for label, recording, walk in named
        )
        raise NotEnoughWalkingError(
            f"{task} needs {least_s:.0f} s of walking and found {found_s:.1f} s ({details or 'no recordings'})"
        )
    for label, recording, walk in named:
        if walk.gyro_fault:
            message = f"{label}: the gyroscope was left out: {walk.gyro_fault.advice}"
            warnings.warn(message, GyroscopeWarning, stacklevel=3)
        ends_s = set(walk.end_s.tolist())
        if fault := fault_in(each for each in windows_of(recording, model.framing) if each.end_s in ends_s):
            raise ImplausibleWalkError(f"{label}: unfit for {task}: {fault.advice}")
    return walks
