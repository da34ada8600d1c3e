"""Holding what the phone believed against what was true."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gaitauth import Reason, State
from gaitauth.runtime.decision.authenticator import LAPSE_S

from ..phone.energy import Usage
from ..scenario.world import Scene

# By then an acceptance has lapsed, a window and a batch included, unless the stranger's own walk kept it up.
LONGEST_HANDOVER_S = LAPSE_S + 6.0


class Belief(NamedTuple):
    """What the phone would tell an app that asked."""

    state: State = State.UNKNOWN
    name: str | None = None
    trust: float = 0.0
    reason: Reason | None = None


@dataclass
class Theft:
    """Someone who is not enrolled has the phone, from `at_s` for `for_s`. `after_s` is the time to reject."""

    at_s: float
    who: str
    outcome: Literal["rejected", "missed", "already rejected"]
    after_s: float | None = None
    for_s: float = 0.0
    accepted_s: float = 0.0
    false_acceptances: int = 0


@dataclass
class Verdicts:
    """
    Attributes:
        first_accepted_s: When walking first got someone enrolled accepted.
        false_rejections: Rejections while someone enrolled had the phone, other than by their own denial.
        false_acceptances: The times that a stranger's walk was accepted, or that a stranger kept the owner's
            acceptance: for as long as they had the phone, or for over LONGEST_HANDOVER_S.
        owner_s, stranger_s: The time in each state, while someone enrolled or a stranger had the phone.
        owner_unlocks, stranger_unlocks: How many found the phone in each state.
    """

    first_accepted_s: float | None = None
    thefts: list[Theft] = field(default_factory=list)
    false_rejections: int = 0
    false_acceptances: int = 0
    owner_s: dict[str, float] = field(default_factory=lambda: dict.fromkeys(State, 0.0))
    stranger_s: dict[str, float] = field(default_factory=lambda: dict.fromkeys(State, 0.0))
    owner_unlocks: dict[str, int] = field(default_factory=lambda: dict.fromkeys(State, 0))
    stranger_unlocks: dict[str, int] = field(default_factory=lambda: dict.fromkeys(State, 0))


@dataclass(frozen=True)
class Check:
    """One limit of the scenario's `[expect]` table. `measured` is None for what never happened."""

    name: str
    limit: float
    measured: float | None
    passed: bool

    def __str__(self) -> str:
        found = "never" if self.measured is None else f"{self.measured:.4g}"
        return f"{self.name}: {found}, and the limit is {self.limit:g}"


@dataclass(frozen=True)
class Summary:
    """`asdict` gives JSON. `events` counts each kind, and `battery_per_day` is a share."""

    title: str
    notes: list[str]
    duration_s: float
    final_state: State
    verdicts: Verdicts
    events: dict[str, int]
    overflowed_samples: int
    per_hour: Usage
    mean_mw: float
    battery_per_day: float
    checks: list[Check] = field(default_factory=list)
    passed: bool = True


class Scorekeeper:
    """Keeps the score as a simulation runs."""

    def __init__(self, first: Scene) -> None:
        self.verdicts, self.events = Verdicts(), Counter[str]()
        self.status, self.changed_s = Belief(), 0.0
        self.scene, self._now_s = first, 0.0
        # A stranger's present acceptance: whether it is counted as false, and until when it can be taken back.
        self._counted, self._excusable_until_s = False, -math.inf
        self._begin_theft()

    def enter(self, scene: Scene) -> None:
        self._pass_time(scene.start_s)
        previous, self.scene = self.scene, scene
        if scene.who != previous.who:
            self._counted, self._excusable_until_s = False, -math.inf
            self._begin_theft()

    def observe(self, now_s: float, status: Belief, by_hand: bool) -> bool:
        """Returns whether the state or the name changed. `by_hand` is a confirm or a denial, not a verdict."""
        self._pass_time(now_s)
        changed, self.status = status[:2] != self.status[:2], status
        if changed:
            self.changed_s = now_s
            if not by_hand:
                self._judge()
            if status.state is not State.ACCEPTED:
                self._counted, self._excusable_until_s = False, -math.inf
        return changed

    def count_unlock(self, enrolled: bool) -> None:
        (self.verdicts.owner_unlocks if enrolled else self.verdicts.stranger_unlocks)[self.status.state] += 1

    def _begin_theft(self) -> None:
        if not self.scene.enrolled:
            locked = self.status.state is State.REJECTED
            self.verdicts.thefts.append(
                Theft(self.scene.start_s, self.scene.who, "already rejected" if locked else "missed")
            )

    def _pass_time(self, now_s: float) -> None:
        passed_s, state = now_s - self._now_s, self.status.state
        (self.verdicts.owner_s if self.scene.enrolled else self.verdicts.stranger_s)[state] += passed_s
        if not self.scene.enrolled:
            theft = self.verdicts.thefts[-1]
            theft.for_s = now_s - theft.at_s
            if state is State.ACCEPTED and passed_s > 0:
                theft.accepted_s += passed_s
                if not self._counted:  # inherited from the owner: it counts unless the phone ends it in time
                    self._count_false_acceptance(1)
                    self._excusable_until_s = self._now_s + LONGEST_HANDOVER_S
        self._now_s = now_s

    def _judge(self) -> None:
        verdicts, state = self.verdicts, self.status.state
        if self.scene.enrolled:
            verdicts.false_rejections += state is State.REJECTED
            if state is State.ACCEPTED and verdicts.first_accepted_s is None:
                verdicts.first_accepted_s = self._now_s
            return
        if self._now_s <= self._excusable_until_s:
            self._count_false_acceptance(-1)
        self._excusable_until_s = -math.inf
        if state is State.ACCEPTED:
            self._count_false_acceptance(1)
        elif state is State.REJECTED and (theft := verdicts.thefts[-1]).outcome == "missed":
            theft.outcome, theft.after_s = "rejected", self._now_s - theft.at_s

    def _count_false_acceptance(self, change: int) -> None:
        self.verdicts.false_acceptances += change
        self.verdicts.thefts[-1].false_acceptances += change
        self._counted = change > 0
