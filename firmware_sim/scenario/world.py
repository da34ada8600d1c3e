"""What really happens: a scenario's steps on a clock, and the phone's true motion during them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from gaitauth import Recording
from gaitauth.runtime.errors import InputError

from ..phone.sensing import Motion, Stillness
from . import walkers
from .participants import Participants
from .script import Action, Scenario, Step
from .settings import MAX_DURATION_S
from .sources import Walker, synthetic_motion

PIECE_S = 120.0  # motion is made this much at a time, so that a day fits in memory
_SHORTEST_S = 1.0  # of a recording worth replaying
_TOLERANCE_S = 1e-6


@dataclass(frozen=True)
class Scene:
    """A step, placed in time. If it replays a `recording`, earlier steps have used `from_s` of that."""

    start_s: float
    end_s: float
    who: str
    does: Action
    enrolled: bool
    from_s: float = 0.0
    carry: str | None = None
    recording: Recording | None = field(default=None, repr=False)
    screen: bool = False
    biometric: bool = False  # of an unlock


def plan_scenes(scenario: Scenario, participants: Participants) -> list[Scene]:
    scenes, now_s, screen = [], 0.0, False
    used_s: dict[tuple[str, Recording | None], float] = defaultdict(float)
    for number, step in list(enumerate(scenario.step, start=1)) * scenario.repeat:
        who, for_s, walker = step.who, step.for_s or 0.0, participants.walkers[step.who]
        usual = walker if step.does is Action.WALK and isinstance(walker, Recording) else None
        recording = participants.recordings.get(step, usual)
        if recording is not None:
            loops = scenario.people[who].loop
            left_s = recording.duration_s - (0.0 if loops else used_s[who, recording])
            if left_s < _SHORTEST_S or (for_s > left_s + _TOLERANCE_S and not loops):
                raise InputError(
                    f"step {number}: only {left_s:.1f} s are left of {recording.source or 'the recording'}; "
                    f"shorten the walks of {who}, or give them loop = true"
                )
            for_s = for_s or left_s
        carry = step.carry or (
            scenario.people[who].carry if step.does.is_on_foot and not step.recording else None
        )
        enrolled = who in participants.profiles
        screen = _screen_during(step, enrolled=enrolled, was_on=screen)
        replay, biometric = (used_s[who, recording], carry, recording), enrolled and step.by != "pin"
        scenes.append(Scene(now_s, now_s + for_s, who, step.does, enrolled, *replay, screen, biometric))
        now_s += for_s
        used_s[who, recording] += for_s
    if now_s > MAX_DURATION_S:
        raise InputError(
            f"the steps last {now_s / 86400:.1f} days, and the limit is {MAX_DURATION_S / 86400:g}"
        )
    return scenes


def _screen_during(step: Step, *, enrolled: bool, was_on: bool) -> bool:
    if step.screen is not None:
        return step.screen
    if step.does is Action.HANDLE or (step.does is Action.RUN and not enrolled):  # a snatched phone stays lit
        return was_on
    return step.does is Action.LOOK or not step.does.takes_time


def motions_of(scenes: list[Scene], participants: Participants, seed: int) -> Iterator[Motion | Stillness]:
    """Scenes are joined end to end, with no movement in between."""
    seeds = count((seed + 1) << 32)  # never 0, the walk that synthetic walkers enrol on
    for scene in scenes:
        start_s, walker = scene.start_s, participants.walkers[scene.who]
        lies_still = scene.recording is None and scene.does in (Action.REST, Action.LOOK)
        while start_s < scene.end_s - _TOLERANCE_S:
            motion: Motion | Stillness
            if start_s == scene.start_s or not lies_still:
                motion = _piece(scene, walker, start_s, piece_seed := next(seeds))
            else:  # the first piece's seed gives the same tilt
                end_s = min(start_s + PIECE_S, scene.end_s)
                motion = Stillness(start_s, end_s, partial(_piece, scene, walker, start_s, piece_seed))
            start_s = motion.end_s
            yield motion


def _piece(scene: Scene, walker: Walker, start_s: float, seed: int) -> Motion:
    length_s = min(PIECE_S, scene.end_s - start_s)
    if scene.recording is not None:
        return _replayed(scene.recording, scene.from_s + start_s - scene.start_s, start_s, length_s)
    make: Callable[..., Recording] = walkers.handling if scene.does is Action.HANDLE else walkers.rest
    if scene.does.is_on_foot:
        assert isinstance(walker, walkers.SyntheticWalker)
        make = synthetic_motion(walker, scene.does, scene.carry)
    return Motion(start_s, start_s + length_s, make(length_s, seed, start_s=start_s))


def _replayed(recording: Recording, from_s: float, start_s: float, length_s: float) -> Motion:
    """At most to the recording's end; `from_s` wraps round."""
    from_s = (from_s + _TOLERANCE_S) % recording.duration_s - _TOLERANCE_S
    length_s = min(length_s, recording.duration_s - from_s)
    origin_s = float(recording.time_s[0]) + from_s
    part = recording.between(origin_s - _TOLERANCE_S, origin_s + length_s - _TOLERANCE_S)
    time_s = (part.time_s - origin_s).clip(0.0) + start_s
    return Motion(start_s, start_s + length_s, Recording(time_s, part.acc, part.gyro))
