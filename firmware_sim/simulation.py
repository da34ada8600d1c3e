"""Playing a scenario: the world moves the phone, the hub delivers, the host decides."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from gaitauth import Policy, State

from .output.checks import checks_of
from .output.summary import Belief, Scorekeeper, Summary
from .phone.energy import Usage
from .phone.faults import Fault, FaultKind
from .phone.host import Host, Samples, Storage
from .phone.hub import Batch, SensorHub
from .phone.sensing import READING, STAMP
from .scenario.participants import Participants, gather_participants
from .scenario.script import Action, Scenario
from .scenario.world import Scene, motions_of, plan_scenes

FIRST_DATE_S = 1.8e9  # on the phone's calendar, when a run begins
HISTORY_KEPT_S = 3 * 86400.0  # by iOS
LOOK_EVERY_S = 2.0  # at a state that may change without samples; this costs the phone nothing

Cue = tuple[float, Callable[[], Iterator["Tick"]]]  # when, and what happens then


class Event(NamedTuple):
    kind: str
    details: dict[str, Any]


class Tick(NamedTuple):
    """One moment of a run. `time_s` is true time, so delays include the wait for a batch."""

    time_s: float
    scene: Scene
    status: Belief
    batches: list[Batch]
    events: list[Event]


Watcher = Callable[[Tick], None]


class Simulation:
    """One run of a scenario. The same scenario, participants and seed give the same events."""

    def __init__(self, scenario: Scenario, participants: Participants | None = None) -> None:
        self.scenario, self.participants = scenario, participants or gather_participants(scenario)
        self.scenes = plan_scenes(scenario, self.participants)
        self.duration_s = self.scenes[-1].end_s
        self._hub = SensorHub(
            motions_of(self.scenes, self.participants, scenario.seed),
            scenario.device,
            scenario.fault,
            scenario.seed,
            scenario.wake_after_s,
            scenario.flush_every_s if scenario.power == "saving" else 0.0,
            scenario.energy.wakeup_s,
        )
        self._reads_history = scenario.device.history_late_s is not None
        self._scorekeeper = Scorekeeper(next(scene for scene in self.scenes if scene.does.takes_time))
        self._storage, self._now_s, self._earlier_inferences = Storage(), 0.0, 0
        self._events: list[Event] = []
        # The last one accepted. Gaze is checked against them, and a stranger's PIN is theirs.
        self._claimed = next(iter(self.participants.profiles))
        self._host = self._launch()
        self._host.session.import_profile(*self.participants.profiles.values())
        self._settle()
        self.ticks = self._play()  # for callers that would rather pull, or stop early

    def run(self, watchers: Iterable[Watcher] = ()) -> Summary:
        """Play to the end, showing each tick to the watchers."""
        watchers = list(watchers)
        for tick in self.ticks:
            for watcher in watchers:
                watcher(tick)
        return self.summary()

    def summary(self) -> Summary:
        """Of the run so far."""
        hub, scorekeeper, energy = self._hub, self._scorekeeper, self.scenario.energy
        hours = self._now_s / 3600 or math.inf
        usage = Usage(
            inferences=(self._earlier_inferences + self._host.session.inferences) / hours,
            wakeups=hub.processor.wakeups / hours,
            accelerometer_s=hub.accelerometer.on_s / hours,
            gyroscope_s=hub.gyroscope.on_s / hours if hub.gyroscope else 0.0,
            awake_s=hub.processor.awake_s / hours,
        )
        summary = Summary(
            title=self.scenario.title,
            notes=self.participants.notes,
            duration_s=self._now_s,
            final_state=scorekeeper.status.state,
            verdicts=scorekeeper.verdicts,
            events=dict(scorekeeper.events),
            overflowed_samples=sum(channel.overflowed for channel in hub.channels),
            per_hour=usage,
            mean_mw=energy.mean_mw(usage),
            battery_per_day=energy.battery_per_day(usage),
        )
        checks = checks_of(summary, self.scenario.expect)
        return replace(summary, checks=checks, passed=all(check.passed for check in checks))

    def _play(self) -> Iterator[Tick]:
        cues = heapq.merge(
            *map(self._fault_cues, self.scenario.fault), self._scene_cues(), key=lambda cue: cue[0]
        )
        for time_s, happen in cues:
            yield from self._run_until(time_s)
            yield from happen()
        yield from self._run_until(self.duration_s)
        yield self._deliver()

    def _run_until(self, until_s: float) -> Iterator[Tick]:
        while self._now_s < until_s:
            may_change = self._scorekeeper.status.state is State.ACCEPTED or self._pin_due_s < math.inf
            due_s = self._hub.due_s
            self._now_s = min(due_s, until_s, self._now_s + LOOK_EVERY_S if may_change else math.inf)
            if self._hub.advance(self._now_s):
                self._host.session.wake()
            yield self._deliver() if self._now_s == due_s else self._tick()
            if self._now_s >= self._pin_due_s:
                yield self._deliver()
                yield self._confirm(Action.PIN, self._scorekeeper.scene.who)

    @property
    def _pin_due_s(self) -> float:
        scorekeeper, wait_s = self._scorekeeper, self.scenario.pin_after_s
        locked_out = scorekeeper.status.state is State.REJECTED and scorekeeper.scene.enrolled
        return scorekeeper.changed_s + wait_s if locked_out and wait_s is not None else math.inf

    def _clock(self) -> tuple[float, float]:
        """On a phone that stamps samples with the date, a jump of the stamps is one of the date."""
        faults = self._hub.accelerometer.transducer.faults
        shift_s = float(faults.clock_shift_s(np.array(self._now_s))) if self._reads_history else 0.0
        return self._now_s, FIRST_DATE_S + self._now_s + shift_s

    def _deliver(self) -> Tick:
        batches, epoch_s = self._hub.deliver(), FIRST_DATE_S if self._reads_history else 0.0
        seen = [Samples(sensor, epoch_s + rows[:, STAMP], rows[:, READING]) for sensor, rows in batches]
        now_s = self._clock()[self._reads_history]
        self._host.on_delivery(seen, now_s - (self._now_s - self._hub.complete_s))
        if self._hub.screen_is_on:
            self._host.session.report_use()
        return self._tick(batches)

    def _settle(self) -> Belief:
        status = self._host.settle()
        self._hub.request(status.needs)
        return Belief(status.state, status.name, status.trust, status.reason)

    def _tick(self, batches: list[Batch] | None = None, *, by_hand: bool = False) -> Tick:
        status = self._settle()
        if self._scorekeeper.observe(self._now_s, status, by_hand):
            self._report("state", state=status.state, name=status.name, reason=status.reason)
            holders = (
                who for who, profile in self.participants.profiles.items() if profile.name == status.name
            )
            self._claimed = next(holders, self._claimed)
        events, self._events = self._events, []
        return Tick(self._now_s, self._scorekeeper.scene, status, batches or [], events)

    def _report(self, kind: str, **details: Any) -> None:
        self._events.append(Event(kind, details))
        self._scorekeeper.events[kind] += 1

    def _launch(self) -> Host:
        scenario, preset = self.scenario, self.scenario.preset
        flush_delay_s = 2 * scenario.flush_every_s if scenario.power == "saving" else 0.0
        return Host(
            self.participants.model,
            self._clock,
            self._storage,
            self._report,
            preset=preset if isinstance(preset, str) else preset.as_preset(),
            policy=Policy(**scenario.policy.model_dump()),
            power=scenario.power,
            max_delay_s=HISTORY_KEPT_S if self._reads_history else flush_delay_s,
            wall_stamps=self._reads_history,
        )

    def _scene_cues(self) -> Iterator[Cue]:
        looks = 0
        for scene in self.scenes:
            yield scene.start_s, partial(self._begin, scene)
            if scene.does is Action.LOOK and self.participants.gaze:
                period_s = self.participants.gaze.period_s
                for number in range(1, int((scene.end_s - scene.start_s) / period_s) + 1):
                    yield scene.start_s + number * period_s, partial(self._glance, scene.who, looks)
                    looks += 1

    def _fault_cues(self, fault: Fault) -> Iterator[Cue]:
        for start_s in takewhile(lambda time_s: time_s < self.duration_s, fault.starts_s()):
            yield start_s, partial(self._strike, fault)

    def _begin(self, scene: Scene) -> Iterator[Tick]:
        """The FIFO is flushed as the screen comes on or goes off, and before any confirmation."""
        if scene.screen != self._hub.screen_is_on or not scene.does.takes_time:
            self._hub.screen_is_on = True
            yield self._deliver()
            self._hub.screen_is_on = scene.screen
        if scene.does.takes_time:
            self._report("step", who=scene.who, does=scene.does, enrolled=scene.enrolled, carry=scene.carry)
            self._scorekeeper.enter(scene)
            yield self._tick()
        elif scene.does is Action.UNLOCK:
            yield self._unlock(scene)
        elif scene.does is Action.DENY:
            self._report("deny", who=scene.who)
            self._host.session.deny()
            yield self._tick(by_hand=True)
        else:
            yield self._confirm(scene.does, scene.who)

    def _unlock(self, scene: Scene) -> Tick:
        """A PIN at the lock screen proves nothing, since a thief may have seen it."""
        proof = "biometric" if scene.biometric else "pin"
        self._report("unlock", who=scene.who, by=proof, state=self._scorekeeper.status.state)
        self._scorekeeper.count_unlock(scene.enrolled)
        if scene.biometric:
            self._host.session.confirm(self._name_of(scene.who), learn=True)
        return self._tick(by_hand=True)

    def _confirm(self, how: Action, who: str) -> Tick:
        self._report(how.value, who=who)
        self._host.session.confirm(self._name_of(who))
        return self._tick(by_hand=True)

    def _name_of(self, who: str) -> str:
        profiles = self.participants.profiles
        return profiles[who if who in profiles else self._claimed].name

    def _glance(self, who: str, number: int) -> Iterator[Tick]:
        assert self.participants.gaze
        llr = self.participants.gaze.llr(who, number, self._claimed)
        self._report("gaze", llr=llr)
        self._host.on_gaze(llr, self._name_of(self._claimed))
        yield self._tick()

    def _strike(self, fault: Fault) -> Iterator[Tick]:
        """The hub plays most faults by itself."""
        details = fault.model_dump(exclude_defaults=True, exclude={"kind", "at_s", "every_s"})
        self._report("fault", fault=fault.kind, **details)
        if fault.kind is FaultKind.RESTART:
            yield self._deliver()  # to kill an app one needs the screen, and lighting it flushes the FIFO
            if fault.damaged:
                self._storage.state = (self._storage.state or b"")[:-8]
            self._earlier_inferences += self._host.session.inferences
            self._host = self._launch()
        yield self._tick()
