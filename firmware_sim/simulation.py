"""Playing a scenario: the world moves the phone, the hub delivers, the host decides."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

from gaitauth import Policy, State

from .output.checks import checks_of
from .output.summary import Scorekeeper, Summary
from .phone.energy import Usage
from .phone.faults import Fault, FaultKind
from .phone.host import Host, Status, Storage
from .phone.hub import Batch, SensorHub
from .phone.sensing import READING, STAMP
from .scenario.participants import Participants, gather_participants
from .scenario.script import Action, Scenario
from .scenario.world import Scene, motions_of, plan_scenes

Cue = tuple[float, Callable[[], None]]  # when, and what happens then


class Event(NamedTuple):
    kind: str
    details: dict[str, Any]


class Tick(NamedTuple):
    """One moment of a run. `time_s` is true time, so delays include the wait for a batch."""

    time_s: float
    scene: Scene
    status: Status
    batches: list[Batch]
    events: list[Event]


Watcher = Callable[[Tick], None]


class Simulation:
    """One run of a scenario. The same scenario, participants and seed give the same events."""

    def __init__(self, scenario: Scenario, participants: Participants | None = None) -> None:
        self.scenario, self.participants = scenario, participants or gather_participants(scenario)
        self.scenes = plan_scenes(scenario, self.participants)
        self.duration_s = self.scenes[-1].end_s
        motions = motions_of(self.scenes, self.participants, scenario.seed)
        self._hub = SensorHub(motions, scenario.device, scenario.fault, scenario.seed, scenario.wake_after_s)
        self._scorekeeper = Scorekeeper(next(scene for scene in self.scenes if scene.does.takes_time))
        self._storage = Storage({profile.name: profile for profile in self.participants.profiles.values()})
        self._events: list[Event] = []
        self._now_s, self._earlier_inferences = 0.0, 0
        self._claimed = next(
            iter(self.participants.profiles)
        )  # whom gaze is checked against: the last one accepted
        self._host = self._launch()
        self._follow_needs()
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
            inferences=(self._earlier_inferences + self._host.auth.inferences) / hours,
            wakeups=hub.wakeups / hours,
            accelerometer_s=hub.accelerometer.on_s / hours,
            gyroscope_s=hub.gyroscope.on_s / hours if hub.gyroscope else 0.0,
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
            yield from self._deliveries(time_s)
            happen()
            yield self._tick([])
        yield from self._deliveries(self.duration_s)
        yield self._deliver()

    def _deliveries(self, until_s: float) -> Iterator[Tick]:
        while (due_s := self._hub.due_s) <= until_s:
            self._advance(due_s)
            yield self._deliver()
        self._advance(until_s)

    def _advance(self, time_s: float) -> None:
        self._hub.advance(time_s)
        self._now_s = time_s

    def _deliver(self) -> Tick:
        batches = self._hub.deliver()
        for sensor, samples in batches:
            self._host.on_batch(self._now_s, sensor, samples[:, STAMP], samples[:, READING])
        scorekeeper, wait_s = self._scorekeeper, self.scenario.pin_after_s
        locked_out = scorekeeper.status.state is State.REJECTED and scorekeeper.scene.enrolled
        if locked_out and wait_s is not None and self._now_s >= scorekeeper.changed_s + wait_s:
            self._enter_pin(scorekeeper.scene.who)
        return self._tick(batches)

    def _follow_needs(self) -> None:
        if needs := self._host.new_needs():
            self._hub.request(needs)

    def _tick(self, batches: list[Batch]) -> Tick:
        self._follow_needs()
        status = self._host.settle(self._now_s)
        by_hand = any(event.kind in (Action.PIN, Action.LOGIN, Action.DENY) for event in self._events)
        if self._scorekeeper.observe(self._now_s, status, by_hand):
            self._report("state", state=status.state, name=status.name, reason=self._host.reason)
            holders = (
                who for who, profile in self.participants.profiles.items() if profile.name == status.name
            )
            self._claimed = next(holders, self._claimed)
        events, self._events = self._events, []
        return Tick(self._now_s, self._scorekeeper.scene, status, batches, events)

    def _report(self, kind: str, **details: Any) -> None:
        self._events.append(Event(kind, details))
        self._scorekeeper.events[kind] += 1

    def _launch(self) -> Host:
        scenario, preset = self.scenario, self.scenario.preset
        return Host(
            self.participants.model,
            self._storage,
            self._report,
            preset=preset if isinstance(preset, str) else preset.as_preset(),
            policy=Policy(**scenario.policy.model_dump()),
            power=scenario.power,
            has_gyroscope=scenario.device.gyroscope is not None,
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

    def _begin(self, scene: Scene) -> None:
        if scene.does is Action.PIN:
            self._enter_pin(scene.who)
        elif scene.does is Action.LOGIN:
            self._report("login", who=scene.who)
            self._host.on_pin(self._now_s, self.participants.profiles[scene.who].name, learn=False)
        elif scene.does is Action.DENY:
            self._report("deny", who=scene.who)
            self._host.on_denial()
        else:
            self._report("step", who=scene.who, does=scene.does, enrolled=scene.enrolled, carry=scene.carry)
            self._scorekeeper.enter(scene)

    def _enter_pin(self, who: str) -> None:
        self._report("pin", who=who)
        self._host.on_pin(self._now_s, self.participants.profiles[who].name)

    def _glance(self, who: str, number: int) -> None:
        assert self.participants.gaze
        llr = self.participants.gaze.llr(who, number, self._claimed)
        self._report("gaze", llr=llr)
        self._host.on_gaze(self._now_s, llr, self.participants.profiles[self._claimed].name)

    def _strike(self, fault: Fault) -> None:
        """The hub plays most faults by itself."""
        details = fault.model_dump(exclude_defaults=True, exclude={"kind", "at_s", "every_s"})
        self._report("fault", fault=fault.kind, **details)
        if fault.kind is FaultKind.RESTART:
            if fault.damaged:
                self._storage.snapshot = (self._storage.snapshot or b"")[:-8]
            self._earlier_inferences += self._host.auth.inferences
            self._host = self._launch()
