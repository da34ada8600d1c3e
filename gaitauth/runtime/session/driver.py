"""Routes samples, and applies each waiting event and deadline when the samples reach its time."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from gaitauth.runtime.decision.authenticator import Authenticator
from gaitauth.runtime.decision.decision import Decision
from gaitauth.runtime.decision.power import SLEEP_AFTER_WINDOWS, Needs
from gaitauth.runtime.decision.running import SNATCH_S
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.model import Model
from gaitauth.runtime.profile.enrolment import MIN_ENROLMENT_S
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.session.agenda import Event, Kind
from gaitauth.runtime.session.enroller import Enroller, Progress
from gaitauth.runtime.session.guard import Guard
from gaitauth.runtime.session.status import Problem
from gaitauth.runtime.session.timeline import ACCELEROMETER, Now, Timeline
from gaitauth.runtime.signal.recording import MAX_TIME_S, as_numbers
from gaitauth.runtime.terms import Reason

PATIENCE_S = 300.0  # beyond its target, for a lesson to finish or an enrolment to get its first walk
PIECE = 256  # samples passed on at once, so that a long batch can finish an enrolment and go on to be judged


@dataclass
class Enrolment:
    """Takes the samples from `start_s` on. It is a lesson if somebody is enrolled."""

    enroller: Enroller
    start_s: float
    deadline_s: float


class Driver:
    """Passes each sample to the enrolment under way, or else to the guard's authenticator."""

    def __init__(
        self,
        model: Model,
        timeline: Timeline,
        guard: Guard,
        authenticator_of: Callable[[Profile | list[Profile]], Authenticator],
        saves_power: bool,
    ) -> None:
        self._model, self.authenticator_of, self._saves_power = model, authenticator_of, saves_power
        self.timeline, self.guard = timeline, guard
        self.enrolment: Enrolment | None = None
        self.finished: Progress | None = None  # of the enrolment or lesson that has just ended
        self.problem: Problem | None = None
        self.woke_s: float | None = None  # the time of the first sample since the sensors woke

    @property
    def is_active(self) -> bool:
        return self.guard.auth is not None or self.enrolment is not None

    @property
    def enrolled_s(self) -> float:
        return self.enrolment.enroller.progress.walking_s if self.enrolment else 0.0

    def person(self, name: str | None) -> int:
        names = [each.name for each in self.guard.profiles]
        if name is None or not names:
            return 0
        if name not in names:
            raise InputError(f"no profile is named {name!r}")
        return names.index(name)

    def needs(self) -> Needs:
        auth, framing, woke_s = self.guard.auth, self._model.framing, self.woke_s
        if self.enrolment:
            rests = self._saves_power and self.enrolment.enroller.resting_windows >= SLEEP_AFTER_WINDOWS
            needs = Needs(not rests, rests, framing.hop_s)
        else:
            needs = auth.needs if auth else Needs(False, False, framing.hop_s)
        # A motion interrupt comes too late to see a snatch begin, so stay on for that long after a use too.
        watched_s = math.inf if woke_s is None else max(woke_s, self.guard.used_s + SNATCH_S)
        may_sleep = self.timeline.last_s >= watched_s + framing.window_s + framing.hop_s
        return needs if may_sleep else replace(needs, wake_on_motion=False)

    def enroller(self, name: str, target_s: float) -> Enroller:
        return Enroller(self._model_for(name), name, target_s=target_s)

    def begin(self, name: str, target_s: float) -> None:
        enroller, now_s = self.enroller(name, target_s), self.tick()
        if not self.guard.auth:
            self.timeline.caught_up_s = now_s  # earlier history is of no use
        self.enrolment = Enrolment(enroller, now_s, now_s + enroller.target_s + PATIENCE_S)
        self.problem, self.guard.has_changed = None, True

    def finish(self) -> None:
        if self.enrolment is None:
            raise InputError("no enrolment is under way: enroll() first")
        guard, enroller = self.guard, self.enrolment.enroller
        made, progress = enroller.profile(), enroller.progress
        if guard.auth:
            guard.auth.replace(self.guard.profiles[self.person(made.name)].taught(made.prototypes))
            guard.counters.lessons += 1
        else:
            guard.follow(self.authenticator_of(made))
        guard.has_learned = True
        guard.counters.walking_s += progress.walking_s
        self.enrolment, self.finished = None, replace(progress, fraction=1.0, reason=Reason.READY)

    def restart_lesson_if_moved(self) -> None:
        """A vouched walk or an undo can move a profile to another model, where the lesson's embeddings are useless."""
        if self.enrolment:
            begun = self.enrolment.enroller
            if self._model_for(begun.name) is not begun.model:
                self.enrolment.enroller = self.enroller(begun.name, begun.target_s)

    def cancel(self) -> None:
        self.guard.has_changed |= self.enrolment is not None
        self.enrolment = self.finished = None

    def lock_out(self, problem: Problem) -> None:
        self.guard.lock_out(self.timeline.now_s)
        self.problem = problem

    def tick(self) -> float:
        self._read_clock()
        self.advance(self.timeline.settled_s)
        return self.timeline.now_s

    def follow_clock(self, before: Now, may_have_rebooted: bool) -> None:
        """After a sleep, a reboot or a new date, end an acceptance and put what is timed on the new clock."""
        timeline = self.timeline
        if not timeline.has_stepped(before, may_have_rebooted):
            return
        steady_run_s = timeline.now.steady_s - before.steady_s
        wall_run_s = timeline.now.wall_s - before.wall_s
        # If only the date moved, steady stamps stay good, so a thief cannot discard a FIFO that way.
        if timeline.wall_stamps or may_have_rebooted or steady_run_s < 0:
            self.release(math.inf)
            timeline.restart()
        if enrolment := self.enrolment:
            run_s = max(steady_run_s, wall_run_s) if wall_run_s >= 0 else MAX_TIME_S
            enrolment.start_s = min(enrolment.start_s, timeline.now_s)
            enrolment.deadline_s += timeline.now_s - timeline.time_at(before) - run_s
            enrolment.enroller.reset_clock()
        self.guard.reset_clock(timeline.now_s)
        self.guard.has_changed |= self.is_active
        self.woke_s = None
        if timeline.wall_stamps and self.guard.auth:
            self.lock_out(Problem.DATE_CHANGED)

    def schedule(self, event: Event) -> None:
        self.guard.expect(event)
        self.release(self.timeline.settled_s)
        self.guard.has_changed |= bool(self.guard.agenda) and self.is_active

    def release(self, time_s: float) -> None:
        """Apply the events that wait, up to `time_s`."""
        while self.guard.agenda and self.guard.agenda.next_s <= time_s:
            event = self.guard.apply_next()
            if event.kind is Kind.DENIAL and self.enrolment:
                self.enrolment.enroller.reset_clock()  # so that no proof can vouch for the denied walk
            if event.kind is Kind.PROOF and self.enrolment:
                self.restart_lesson_if_moved()
                self.enrolment.enroller.vouch(event.time_s)
                self._finish_if_done()

    def advance(self, time_s: float) -> None:
        """Apply what is due by `time_s`, given that all samples before it have been taken."""
        guard = self.guard
        if self.enrolment and guard.auth and guard.rejection and not guard.agenda.last_confirmation:
            self.cancel()
        self.release(time_s)
        enrolment = self.enrolment
        # A forgotten enrolment must not take whoever walks with the phone next.
        is_late = enrolment and time_s >= enrolment.deadline_s
        if is_late and (guard.auth or self.enrolled_s < MIN_ENROLMENT_S):
            self.cancel()
            self.problem = Problem.TIMED_OUT

    def take(self, call: str, sensor: int, time_s: ArrayLike, readings: list[ArrayLike]) -> list[Decision]:
        stamps_s, arrays = as_numbers(time_s, "time_s"), [as_numbers(each, "readings") for each in readings]
        is_empty = not any(each.size for each in (stamps_s, *arrays))
        if not is_empty and (stamps_s.ndim != 1 or any(each.shape != (len(stamps_s), 3) for each in arrays)):
            shapes = ", ".join(str(each.shape) for each in (stamps_s, *arrays))
            raise InputError(f"time_s must have shape (n,) and readings (n, 3), not {shapes}")
        self._read_clock()
        guard, timeline, start = self.guard, self.timeline, 0
        decisions: list[Decision] = []
        if not is_empty:
            guard.has_changed |= timeline.align(sensor, stamps_s) and self.is_active
            times_s, *arrays = timeline.admit(sensor, stamps_s, arrays)
            guard.may_accept |= timeline.last_s > timeline.started_s
            if timeline.fault and guard.auth:
                guard.auth.reset_clock()
            while start < len(times_s):
                end = start + self._piece_length(sensor, times_s[start : start + PIECE])
                decisions += self._route(call, times_s[start:end], [each[start:end] for each in arrays])
                start = end
        self.advance(timeline.settled_s)
        return decisions

    def _model_for(self, name: str) -> Model:
        """A lesson is embedded by the model that scores its profile, which may be a predecessor."""
        profiles = self.guard.profiles
        return self._model.model_for(profiles[self.person(name)]) if profiles else self._model

    def _read_clock(self) -> None:
        before, self.timeline.now = self.timeline.now, self.timeline.read_clock()
        self.follow_clock(before, may_have_rebooted=False)

    def _piece_length(self, sensor: int, times_s: np.ndarray) -> int:
        """Apply what is due by the first of these samples, and count those before the next event or deadline."""
        first_s = times_s.item(0)
        if sensor == ACCELEROMETER:
            self.advance(first_s)
            self.woke_s = first_s if self.woke_s is None else self.woke_s
        cuts_s = [self.guard.agenda.next_s]
        cuts_s += [self.enrolment.start_s, self.enrolment.deadline_s] if self.enrolment else []
        return int(
            np.searchsorted(times_s, min((each for each in cuts_s if each > first_s), default=math.inf))
        )

    def _route(self, call: str, times_s: np.ndarray, arrays: list[np.ndarray]) -> list[Decision]:
        guard = self.guard
        if self.enrolment and times_s[0] >= self.enrolment.start_s:
            getattr(self.enrolment.enroller, call)(times_s, *arrays)
            self._finish_if_done()
            return []
        decisions = getattr(guard.auth, call)(times_s, *arrays) if guard.auth else []
        for decision in decisions:
            guard.latest = decision
            guard.counters.walking_s += decision.walking * self._model.framing.hop_s
            guard.hear(decision, self.timeline.now_s)
        return decisions

    def _finish_if_done(self) -> None:
        if self.enrolment and self.enrolment.enroller.progress.done:
            self.finish()
