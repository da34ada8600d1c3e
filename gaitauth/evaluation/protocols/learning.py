"""What learning costs: false accepts as a profile grows, and lessons that hold a thief."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gaitauth.evaluation import metrics
from gaitauth.evaluation.metrics.rates import Errors, Share
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.protocols.experiment import Experiment, score, taught
from gaitauth.evaluation.protocols.segments import Probe, chained, generator, lessons_of, steady_starts_s
from gaitauth.runtime import Authenticator, Model, Profile, Recording, identify
from gaitauth.runtime.errors import InputError

STAGES = (0, 1, 2, 4, 8, 16, 32)
THIEVES_PER_OWNER = 5

# A script is a run of proofs and (walker, seconds).
PIN, BIOMETRIC, OWNER, THIEF = "PIN", "biometric", "owner", "thief"
Script = Sequence[str | tuple[str, int]]
SCRIPTS: dict[str, Script] = {
    "Owner, then a biometric": ((OWNER, 24), BIOMETRIC),
    "Thief, then the PIN": ((THIEF, 24), PIN),
    "Thief, then the owner's biometric": ((THIEF, 24), BIOMETRIC),
    "Thief for 10 s, owner, then a biometric": ((THIEF, 10), (OWNER, 14), BIOMETRIC),
    "Owner, thief for 10 s, then a biometric": ((OWNER, 14), (THIEF, 10), BIOMETRIC),
    "Thief, then the owner's biometric, twice": ((THIEF, 24), BIOMETRIC) * 2,
}
_WALK_S = 24.0
_SPLICE_S = 0.02


@dataclass(frozen=True)
class Stage:
    """Profiles that were offered up to `lessons` lessons each. `prototypes` is their mean size."""

    lessons: int
    prototypes: float
    errors: Errors
    eer: float
    table: ScoreTable = field(repr=False, compare=False)


@dataclass(frozen=True)
class ScriptResult:
    """`thief_let_in`: `identify` names the owner for the thief's walk afterwards, and did not before."""

    lesson_kept: Share
    thief_let_in: Share


def growth(experiment: Experiment) -> list[Stage]:
    """Teach 20 s at a time from the first two thirds of each later take, and probe with the last thirds."""
    lessons: dict[str, list[Recording]] = {}
    rests = []
    for person, takes in experiment.later.items():
        for take in filter(lambda take: len(take.recording), takes):
            cut_s = take.recording.time_s[0] + take.recording.duration_s * 2 / 3
            lessons.setdefault(person, []).extend(lessons_of(take.recording.between(-np.inf, cut_s)))
            rests.append(replace(take, recording=take.recording.between(cut_s, np.inf)))
    most = max((len(lessons.get(person, ())) for person in experiment.owners), default=0)
    if not most:
        raise InputError("needs later recordings with 20 s of steady walking in their first two thirds")
    counts = sorted({min(count, most) for count in STAGES})
    histories = {
        person: _history(experiment.model, experiment.profiles[person], lessons.get(person, [])[: counts[-1]])
        for person in experiment.owners
    }
    stages = [{person: each[: count + 1][-1] for person, each in histories.items()} for count in counts]
    tables = _score_stages(experiment.model, stages, experiment.cut(rests))
    return [
        Stage(
            count,
            float(np.mean([len(profile.prototypes) for profile in profiles.values()])),
            Errors.at(table, experiment.model.calibration.match_llr),
            metrics.eer(table.genuine, table.impostor),
            table,
        )
        for count, profiles, table in zip(counts, stages, tables, strict=True)
    ]


def _history(model: Model, profile: Profile, lessons: Sequence[Recording]) -> list[Profile]:
    profiles = [profile]
    for lesson in lessons:
        profiles.append(taught(model, profiles[-1], lesson))
    return profiles


def _score_stages(
    model: Model, stages: Sequence[Mapping[str, Profile]], probes: Sequence[Probe]
) -> list[ScoreTable]:
    """All stages in one `identify` a probe: a profile's score does not depend on the others."""
    everyone = [profile for stage in stages for profile in stage.values()]
    numbered = [replace(profile, name=str(number)) for number, profile in enumerate(everyone)]
    whole = score(model, {each.name: each for each in numbered}, probes)
    blocks = np.hsplit(whole.scores, len(stages))
    return [
        replace(whole, scores=block, people=list(stage)) for block, stage in zip(blocks, stages, strict=True)
    ]


def lesson_safety(
    experiment: Experiment, thieves_per_owner: int = THIEVES_PER_OWNER
) -> dict[str, ScriptResult]:
    """Play every script for each owner and a few thieves, on steady walking drawn at random."""
    starts_s = {person: steady_starts_s(stream, _WALK_S) for person, stream in experiment.streams.items()}
    walkers = [person for person, starts in starts_s.items() if len(starts)]
    owners, outcomes = [], []
    for owner in (person for person in experiment.owners if person in walkers):
        rng, profile = generator(experiment.seed, owner, "lessons"), experiment.profiles[owner]
        for thief in rng.permutation([each for each in walkers if each != owner])[
            :thieves_per_owner
        ].tolist():
            walks = {}
            for role, person in ((OWNER, owner), (THIEF, thief)):
                start_s = rng.choice(starts_s[person])
                walks[role] = experiment.streams[person].between(start_s, start_s + _WALK_S)
            owners.append(owner)
            outcomes.append(_play_all(experiment.model, profile, walks))
    if not owners:
        raise InputError(
            f"needs 2 or more people with {_WALK_S:.0f} s of steady walking after their enrolment"
        )
    kept, let_in = np.array(outcomes).T
    return {
        name: ScriptResult(Share.of(kept[row], owners), Share.of(let_in[row], owners))
        for row, name in enumerate(SCRIPTS)
    }


def _play_all(model: Model, profile: Profile, walks: Mapping[str, Recording]) -> list[tuple[bool, bool]]:
    kept_out = identify(model, [profile], walks[THIEF]).name is None
    outcomes = []
    for script in SCRIPTS.values():
        after = play(model, profile, script, walks)
        learned = after != profile
        outcomes.append(
            (learned, learned and kept_out and identify(model, [after], walks[THIEF]).name is not None)
        )
    return outcomes


def play(model: Model, profile: Profile, script: Script, walks: Mapping[str, Recording]) -> Profile:
    """The profile after the script. Its walks follow one another without a break, as in a snatch."""
    phone, now_s = Authenticator(model, [profile]), 0.0
    for step in script:
        if isinstance(step, str):
            phone.confirm(profile.name, now_s, learn=step == BIOMETRIC)
        else:
            walk = chained([walks[step[0]]], 0.0).between(0.0, step[1])
            phone.push(walk.time_s + now_s + _SPLICE_S, walk.acc, walk.gyro)
            now_s += _SPLICE_S + walk.duration_s
    return phone.profiles[0]
