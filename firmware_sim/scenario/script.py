"""Scenario files: who carries which phone when, and what goes wrong."""

import tomllib
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator, model_validator

from gaitauth.datasets.placement import Placement
from gaitauth.recordings.tables.encoding import to_text
from gaitauth.runtime import Carry, Preset
from gaitauth.runtime.errors import ReadError

from ..phone.devices import Device
from ..phone.energy import Energy
from ..phone.faults import Fault
from .expectations import ABOUT_THEFTS, Expectations
from .settings import MAX_DURATION_S, Seconds, Settings, validated

SHIPPED = Path(__file__).parents[1] / "scenarios"
MAX_FILE_BYTES = 1_000_000
MAX_STEPS = 20_000  # with repeats
LOOSE_POCKET = "loose pocket"  # of a synthetic walker's other trousers
_CARRIES = (*Placement, *Carry, LOOSE_POCKET)


def _known_carry(word: str) -> str:
    if word not in _CARRIES:
        raise ValueError(f"unknown carry {word!r}: choose from {', '.join(_CARRIES)}")
    return word


def _usable_path(path: Path) -> Path:
    if "\0" in str(path):
        raise ValueError("a path cannot hold a NUL")
    return path


Seed = Annotated[int, Field(ge=0, lt=2**32)]
CarryName = Annotated[str, AfterValidator(_known_carry)]
File = Annotated[Path, AfterValidator(_usable_path)]


def body_part(carry: str | None) -> Carry:
    """What moves a phone that is carried so. The default is a trouser pocket, and a bag rides on the back."""
    if carry in tuple(Placement):
        return Carry(Placement(carry).carry or Carry.TRUNK)
    return Carry.LEG if carry in (None, LOOSE_POCKET) else Carry(carry)


class Person(Settings):
    """Their walking is `synthetic`, a recording (`walk`), or that of person `id` in a public `dataset`.

    An enrolled person's profile is `profile`, else made from `enrol`, else from walking that is not replayed.
    """

    synthetic: Seed | None = None
    walk: File | None = None
    dataset: str | None = None
    id: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    enrolled: bool = False
    enrol: tuple[File, ...] = ()
    profile: File | None = None
    carry: CarryName | None = None  # where the phone usually is, also when they enrol
    loop: bool = False  # start the recording again when it runs out

    @field_validator("enrol", mode="before")
    @classmethod
    def _one_is_a_list(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _has_one_source(self) -> "Person":
        if sum(source is not None for source in (self.synthetic, self.walk, self.dataset)) != 1:
            raise ValueError("give exactly one of synthetic, walk and dataset")
        if (self.dataset is None) != (self.id is None):
            raise ValueError("dataset and id go together")
        if self.enrol and self.profile:
            raise ValueError("give enrol or profile, not both")
        return self

    @property
    def is_enrolled(self) -> bool:
        return bool(self.enrolled or self.enrol or self.profile)


class Action(StrEnum):
    WALK = "walk"
    STAIRS = "stairs"
    RUN = "run"
    REST = "rest"
    HANDLE = "handle"  # moves it about without walking
    LOOK = "look"  # sits and looks at the screen, for gaze evidence
    UNLOCK = "unlock"  # at the lock screen
    PIN = "pin"  # in the app, which accepts and teaches nothing
    LOGIN = "login"  # the same
    DENY = "deny"

    @property
    def takes_time(self) -> bool:
        return self not in (Action.UNLOCK, Action.PIN, Action.LOGIN, Action.DENY)

    @property
    def is_on_foot(self) -> bool:
        return self in (Action.WALK, Action.STAIRS, Action.RUN)


class Step(Settings):
    """
    Attributes:
        recording: A file, or a take's name for a person of a public set. Without `for_s`, it plays to its end.
        by: How the phone is unlocked. By default the enrolled use a biometric, and strangers the PIN.
        screen: Whether the phone is unlocked and in use. By default it is for `look` and the steps that take no
            time, and stays so during `handle` and a stranger's `run`.
    """

    who: str
    does: Action
    for_s: Annotated[float, Field(ge=0.1, le=MAX_DURATION_S)] | None = None
    recording: File | None = None
    carry: CarryName | None = None
    by: Literal["biometric", "pin"] | None = None
    screen: bool | None = None


class PolicyChoice(Settings):
    """The fields of `gaitauth.Policy`."""

    unfamiliar: Literal["reject", "unknown"] = "unknown"
    running: Literal["ignore", "unknown", "reject"] = "unknown"


class OwnPreset(Settings):
    """The fields of `gaitauth.Preset`."""

    accept: float
    ceiling: float
    reject: float
    bias: float = 0.0

    def as_preset(self) -> Preset:
        return Preset(**self.model_dump())

    @model_validator(mode="after")
    def _is_in_order(self) -> "OwnPreset":
        self.as_preset()
        return self


class Scenario(Settings):
    format: Literal[1] = 1
    title: str = ""
    people: Annotated[dict[str, Person], Field(max_length=100)]
    step: Annotated[tuple[Step, ...], Field(min_length=1)]
    repeat: Annotated[int, Field(ge=1)] = 1
    fault: Annotated[tuple[Fault, ...], Field(max_length=200)] = ()
    pin_after_s: Seconds | None = None  # an enrolled carrier answers a rejection with their PIN this soon
    device: Device = Device()
    preset: str | OwnPreset = "balanced"
    policy: PolicyChoice = PolicyChoice()
    power: Literal["always", "saving"] = "always"
    wake_after_s: Annotated[float, Field(ge=0, le=600)] = 0.0  # of steps, to wake a sleeping accelerometer
    flush_every_s: Annotated[float, Field(ge=0, le=600)] = 15.0  # while saving power with the screen off
    expect: Expectations = Expectations()
    energy: Energy = Energy()
    seed: Seed = 0

    @field_validator("preset", mode="before")
    @classmethod
    def _table_is_a_preset(cls, given: Any) -> Any:
        """So that a mistake in the table is not also reported as a bad name."""
        return OwnPreset.model_validate(given) if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _makes_sense(self) -> "Scenario":
        if not all(0 < len(name) <= 40 and name.isprintable() for name in self.people):
            raise ValueError("people: a name needs 1 to 40 printable characters")
        if not any(person.is_enrolled for person in self.people.values()):
            raise ValueError("people: nobody is enrolled; give the owner enrolled = true")
        if not any(step.does.takes_time for step in self.step):
            raise ValueError("no step takes any time")
        if self.repeat * len(self.step) > MAX_STEPS:
            raise ValueError(f"at most {MAX_STEPS} steps can be played, repeats included")
        for number, step in enumerate(self.step, start=1):
            if problem := self._problem_with(step):
                raise ValueError(f"step {number}: {problem}")
        for name in self.expect.limits:
            if lacking := self._lacks_for(name):
                raise ValueError(f"expect: {name} cannot fail, since no step {lacking}")
        return self

    def _lacks_for(self, limit: str) -> str | None:
        """What would have to happen for this limit to be broken, if it never does."""
        steps = [(self.people[step.who].is_enrolled, step.does) for step in self.step]
        if limit in ABOUT_THEFTS and all(enrolled for enrolled, does in steps if does.takes_time):
            return "gives the phone to a stranger"
        if limit == "stranger_unlocks_not_rejected" and (False, Action.UNLOCK) not in steps:
            return "is an unlock by a stranger"
        if limit == "owner_unlocks_not_accepted" and (True, Action.UNLOCK) not in steps:
            return "is an unlock by an enrolled person"
        return None

    def _problem_with(self, step: Step) -> str | None:
        person = self.people.get(step.who)
        if person is None:
            return f"{step.who!r} is not among the people: {', '.join(self.people)}"
        if step.by and step.does is not Action.UNLOCK:
            return f"by is for unlock, not {step.does}"
        if not step.does.takes_time:
            if not person.is_enrolled and (step.does is Action.DENY or step.by == "biometric"):
                return f"{step.by or step.does} is for an enrolled person, and {step.who!r} is not one"
            keys = ("for_s", "recording", "carry", "screen")
            extra = next((key for key in keys if getattr(step, key) is not None), None)
            return extra and f"{step.does} takes no {extra}"
        if step.carry and not step.does.is_on_foot:
            return f"carry is for walk and run, or stairs, not {step.does}"
        elsewhere = step.carry and body_part(step.carry) is not body_part(person.carry)
        unlike = elsewhere or step.carry == LOOSE_POCKET or step.does in (Action.STAIRS, Action.RUN)
        if person.walk and not step.recording and unlike:
            return f'{step.who!r} has one recorded walk: give this step another, as recording = "FILE"'
        replays = step.recording or (step.does.is_on_foot and person.synthetic is None)
        return None if step.for_s or replays else f"{step.does} needs for_s"


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def locate_scenario(name_or_path: str | Path) -> Path:
    """A file of that name comes before a shipped scenario."""
    path = Path(name_or_path)
    if path.is_file():
        return path
    if str(name_or_path) in shipped_names():
        return SHIPPED / f"{name_or_path}.toml"
    raise ReadError(f"{path}: no such scenario file; the shipped ones are {', '.join(shipped_names())}")


def read_scenario(name_or_path: str | Path, **overrides: Any) -> Scenario:
    """Paths in the file count from its folder. Overrides work as in `make_scenario`."""
    path = locate_scenario(name_or_path)
    if path.suffix.lower() != ".toml":
        raise ReadError(f"{path}: a scenario's name ends in .toml; to replay recordings, give two of them")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ReadError(f"{path}: a scenario may hold at most {MAX_FILE_BYTES:,} bytes")
    text = to_text(path.read_bytes(), str(path))
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ReadError(f"{path}: not a scenario (TOML): {error}") from error
    scenario = make_scenario({"title": path.stem} | values, str(path), **overrides)
    people = {name: _anchored(person, path.parent) for name, person in scenario.people.items()}
    steps = tuple(
        step.model_copy(update={"recording": path.parent / step.recording}) if step.recording else step
        for step in scenario.step
    )
    return scenario.model_copy(update={"people": people, "step": steps})


def make_scenario(values: dict[str, Any], source: str = "scenario", **overrides: Any) -> Scenario:
    """From the values that a file would hold. Overrides replace them, but add to `policy` and `expect`."""
    given = {key: value for key, value in overrides.items() if value is not None}
    for key in ("policy", "expect"):
        if isinstance(given.get(key), dict) and isinstance(values.get(key), dict):
            given[key] = values[key] | given[key]
    return validated(Scenario, values | given, source)


def hand_over(
    owner: dict[str, Any], other: dict[str, Any], each_s: float | None, **settings: Any
) -> Scenario:
    """The owner walks, and then someone else does. Both are given as the values of a `Person`."""
    people = {"owner": owner | {"enrolled": True}, "someone else": other}
    steps = [{"who": who, "does": Action.WALK, "for_s": each_s} for who in people]
    values = {"title": "The owner walks, then someone else takes the phone", "people": people, "step": steps}
    return make_scenario(values, "the hand-over", **settings)


def _anchored(person: Person, folder: Path) -> Person:
    walk, profile = (path and folder / path for path in (person.walk, person.profile))
    enrol = tuple(folder / path for path in person.enrol)
    return person.model_copy(update={"walk": walk, "profile": profile, "enrol": enrol})
