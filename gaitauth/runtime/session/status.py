"""What a session tells its host."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from gaitauth.runtime.decision.power import Needs
from gaitauth.runtime.decision.trust import State
from gaitauth.runtime.session.enroller import Progress
from gaitauth.runtime.terms import Activity, Carry, Reason


class Problem(StrEnum):
    """What last went wrong in the background. Confirming, enrolling, importing and erasing clear it."""

    STATE_LOST = "state lost"
    PROFILE_LOST = "profile lost"
    TIMED_OUT = "timed out"
    DATE_CHANGED = "date changed"

    @property
    def message(self) -> str:
        return _MESSAGES[self]


_MESSAGES = {
    Problem.STATE_LOST: "the stored state is damaged or missing, so the phone is rejected until a confirmation",
    Problem.PROFILE_LOST: "the stored profile is damaged, missing or for another model; confirm, and enrol again",
    Problem.TIMED_OUT: "the enrolment or lesson ran out of time before it had enough walking",
    Problem.DATE_CHANGED: "the date may have been changed, so the phone is rejected until a confirmation",
}


@dataclass(frozen=True)
class Status:
    """
    Attributes:
        name: Who carries the phone; None unless accepted.
        trust: From 0 to 1, for display. Act on `state`.
        reason: Why the state is what it is. None before the first decision, and just after a confirmation.
        activity, carry, gyro_fault: The latest decision's.
        missed_rejection: Why late samples from before the last confirmation rejected the phone, if they did.
        enrolling: An enrolment is under way, or if `enrolled`, a lesson.
        progress: Of that, or of the one that has just finished.
        sampled_s: Only later samples count, so fetch history from here.
        waiting: How many confirmations, uses and denials the samples have not reached.
        state_due, profiles_due: Store `state_bytes()`, then `profiles`, and call `saved()`.
    """

    state: State
    name: str | None
    trust: float
    reason: Reason | None
    activity: Activity
    carry: Carry | None
    gyro_fault: Reason | None
    missed_rejection: Reason | None
    problem: Problem | None
    enrolled: bool
    enrolling: bool
    progress: Progress | None
    needs: Needs
    sampled_s: float
    waiting: int
    state_due: bool
    profiles_due: bool


@dataclass
class Counters:
    """For a pilot. They hold no personal data, and last until `erase`.

    Attributes:
        unlocks: Confirmations, by the state that they met.
    """

    unlocks: Counter[State] = field(default_factory=Counter)
    rejections: Counter[Reason] = field(default_factory=Counter)
    lessons: int = 0
    walking_s: float = 0.0
