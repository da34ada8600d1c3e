"""The new-placement protocol: enrolled in a front pocket, then carried somewhere else."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import signal

from gaitauth.datasets import Dataset, Placement, Take
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.protocols.experiment import Experiment, score, taught
from gaitauth.evaluation.protocols.segments import LESSON_S, chained
from gaitauth.evaluation.protocols.verification import Verification
from gaitauth.runtime import Recording
from gaitauth.runtime.errors import InputError

FRONT_POCKET = "front_pocket"
SAME_WALK = 0.6  # the least `step_locking` of one walk on two phones

_RATE_HZ = 25
_STEP_BAND_HZ = (1.2, 2.8)
_COMPARED_S = 120.0


@dataclass(frozen=True)
class Placements:
    """
    Attributes:
        untaught: Every other placement against the front-pocket profile.
        taught: After 20 s learned in a placement, the rest of that walk, against impostors there too.
        taught_any: The same, with impostors' walks in every placement.
        by_placement: The tables of `untaught` and `taught`, apart.
    """

    untaught: Verification
    taught: Verification
    taught_any: Verification
    by_placement: dict[str, tuple[ScoreTable, ScoreTable]]


def _step_phases(recording: Recording) -> np.ndarray:
    times_s = recording.time_s[0] + np.arange(0, min(recording.duration_s, _COMPARED_S), 1 / _RATE_HZ)
    size = np.interp(times_s, recording.time_s, np.linalg.norm(recording.acc, axis=1))
    band = signal.butter(2, _STEP_BAND_HZ, "bandpass", fs=_RATE_HZ, output="sos")
    return np.exp(1j * np.angle(signal.hilbert(signal.sosfiltfilt(band, size))))


def step_locking(first: Recording, second: Recording) -> float:
    """From 0 to 1: how well two recordings keep in step at their best offset. Two walks drift apart."""
    if min(first.duration_s, second.duration_s) < LESSON_S:
        return 0.0
    phases = _step_phases(first), _step_phases(second)
    return float(np.abs(signal.correlate(*phases)).max() / min(map(len, phases)))


def _twin(front: Take, others: list[Take]) -> Take | None:
    """The take from a second phone on the same walk, if there was one."""
    locking = [step_locking(front.recording, take.recording) for take in others]
    return others[int(np.argmax(locking))] if max(locking, default=0.0) >= SAME_WALK else None


def _in_front_pocket(take: Take) -> bool:
    return take.placement is Placement.FRONT_POCKET or FRONT_POCKET in take.name.lower()


def from_front_pocket(dataset: Dataset) -> tuple[Dataset, list[Take]]:
    """The set with each front pocket as its person's first take, and the takes left out as that same walk."""
    if not any(map(_in_front_pocket, dataset.takes)):
        raise InputError(f"needs recordings named by placement, one a person with {FRONT_POCKET} in its name")
    kept, left_out = [], []
    for person, takes in dataset.people.items():
        absent = Take(person, FRONT_POCKET, chained([], 0.0))
        front = next(filter(_in_front_pocket, takes), absent)
        others = [take for take in takes if take is not front]
        twin = _twin(front, others)
        kept += [front, *(take for take in others if take is not twin)]
        left_out += [twin] if twin else []
    return Dataset(dataset.name, tuple(kept)), left_out


def _split(take: Take) -> tuple[Recording, Take]:
    cut_s = take.recording.time_s[0] + LESSON_S
    return take.recording.between(-np.inf, cut_s), replace(
        take, recording=take.recording.between(cut_s, np.inf)
    )


def _against_others(table: ScoreTable) -> ScoreTable:
    return replace(table, scores=np.where(table.is_genuine, np.nan, table.scores))


def new_placement(experiment: Experiment) -> Placements:
    """`experiment` holds a set that went through `from_front_pocket`."""
    takes = [take for takes in experiment.later.values() for take in takes if len(take.recording)]
    places = {name: [take for take in takes if take.name == name] for name in sorted({t.name for t in takes})}
    rests = {name: experiment.cut(_split(take)[1] for take in there) for name, there in places.items()}
    tables, elsewhere, not_taught = {}, [], []
    for name, there in places.items():
        profiles = {
            take.person: taught(experiment.model, experiment.profiles[take.person], _split(take)[0])
            for take in there
            if take.person in experiment.profiles
        }
        not_taught += [f"{person}/{name}" for person, profile in profiles.items() if not profile.lessons]
        untaught = score(experiment.model, experiment.profiles, experiment.cut(there))
        tables[name] = untaught, score(experiment.model, profiles, rests[name] if profiles else [])
        if profiles:
            others = [probe for place, probes in rests.items() if place != name for probe in probes]
            elsewhere.append(_against_others(score(experiment.model, profiles, others)))
    if not tables:
        raise InputError("needs a separate walk in another placement")
    before, after = (ScoreTable.concatenate(each) for each in zip(*tables.values(), strict=True))
    return Placements(
        Verification(before, experiment.not_enrolled),
        Verification(after, experiment.not_enrolled, not_taught),
        Verification(ScoreTable.concatenate([after, *elsewhere]), experiment.not_enrolled, not_taught),
        tables,
    )
