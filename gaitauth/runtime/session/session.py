"""Enrolment and then trust, safe against late samples, wrong clocks, restarts and damaged storage."""

import math
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from gaitauth.runtime.arguments import expect, finite
from gaitauth.runtime.decision.authenticator import LAPSE_S, Authenticator
from gaitauth.runtime.decision.decision import Decision
from gaitauth.runtime.decision.policy import Policy
from gaitauth.runtime.decision.power import SLEEP_AFTER_WINDOWS, Needs
from gaitauth.runtime.decision.running import SNATCH_S
from gaitauth.runtime.decision.trust import State
from gaitauth.runtime.errors import InputError, ProfileError
from gaitauth.runtime.model.calibration import Preset
from gaitauth.runtime.model.model import Model, require_model
from gaitauth.runtime.profile.enrolment import MIN_ENROLMENT_S
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.profile.prototypes import Prototypes
from gaitauth.runtime.session.agenda import Agenda, Event, Kind
from gaitauth.runtime.session.enroller import TARGET_S, Enroller, Progress
from gaitauth.runtime.session.guard import Guard
from gaitauth.runtime.session.status import Counters, Problem, Status
from gaitauth.runtime.session.stored import Stored, StoredEnrolment
from gaitauth.runtime.session.timeline import ACCELEROMETER, GYROSCOPE, Clock, Now, Timeline
from gaitauth.runtime.signal.recording import MAX_TIME_S, as_numbers
from gaitauth.runtime.terms import Activity, Reason

LESSON_S = 20.0
PATIENCE_S = 300.0  # beyond its target, for a lesson to finish or an enrolment to get its first walk
PROOF_LASTS_S = 60.0  # for `teach`
STALE_S = 10.0  # a confirmation that the samples have passed by this much is ignored
SAVE_WALKING_S, SAVE_ENROLMENT_S = 60.0, 5.0  # how much of each makes the state due
PIECE = 256  # samples passed on at once, so that a long batch can finish an enrolment and go on to be judged


@dataclass
class _Enrolment:
    """Takes the samples from `start_s` on. It is a lesson if somebody is enrolled."""

    enroller: Enroller
    start_s: float
    deadline_s: float


class Session:
    """All that a host does around an `Enroller` and an `Authenticator`, but input and output. Not thread-safe.

    After each call, read `status` and store what it says is due. Nothing that was stored makes opening fail:
    see `Problem`. A rejection, doubt and an enrolment outlive a restart. An acceptance does not.

    Args:
        clock: Gives seconds on a clock that the holder cannot set, alone or with the date: (steady_s, wall_s).
            Samples and every `time_s` are on the first, or with `wall_stamps` on the second.
        profiles, state: What the host stored. `state` is from `state_bytes`, or an authenticator's snapshot.
        key: Opens them, if they are sealed.
        max_delay_s: How late samples may come, from a FIFO or recorded history. If it is set, a confirmation
            and a use wait at their own time for the samples before them, and at most this long.
        wall_stamps: Samples are stamped with the date. Changing it then rejects, since it could hide a walk.
        preset, power, policy, lapse_s, trusted_sources: As for `Authenticator`.
    """

    _enrolment: _Enrolment | None
    _finished: Progress | None  # of the enrolment or lesson that has just ended
    _problem: Problem | None
    _woke_s: float | None  # the time of the first sample since `wake`

    def __init__(
        self,
        model: Model,
        clock: Clock,
        profiles: Iterable[Profile | bytes] = (),
        state: bytes | None = None,
        *,
        key: bytes | None = None,
        preset: str | Preset = "balanced",
        power: str = "always",
        policy: Policy | None = None,
        lapse_s: float = LAPSE_S,
        trusted_sources: Iterable[str] = (),
        max_delay_s: float = 0.0,
        wall_stamps: bool = False,
    ) -> None:
        self._model, self._lapse_s, self._saves_power = require_model(model), lapse_s, power == "saving"
        self._authenticator_of = partial(
            Authenticator,
            model,
            preset=preset,
            power=power,
            policy=policy,
            lapse_s=lapse_s,
            trusted_sources=trusted_sources,
        )
        # Refuse bad options now, rather than after the walk to enrol.
        nobody = Prototypes(b"\1" * 2 * model.embedding_size, (1,), (False,))
        self._authenticator_of(Profile("nobody", model.space_id, nobody))
        self._timeline = Timeline(clock, max_delay_s, wall_stamps)
        self.erase()
        given = [profiles] if isinstance(profiles, Profile | bytes) else profiles
        self._load([each for each in given if each], state or b"", key)

    @property
    def status(self) -> Status:
        """Ask before each sensitive action. An acceptance lapses even if samples have stopped."""
        now_s, guard, enrolment = self._tick(), self._guard, self._enrolment
        (state, name, trust, reason), latest = guard.standing(now_s), guard.latest
        return Status(
            state,
            name,
            trust,
            (self._timeline.fault or reason) if state is State.UNKNOWN else reason,
            latest.activity if latest else Activity.OTHER,
            latest.carry if latest else None,
            latest.gyro_fault if latest else None,
            guard.missed_rejection,
            self._problem,
            guard.auth is not None,
            enrolment is not None,
            enrolment.enroller.progress if enrolment else self._finished,
            self._needs(),
            self._timeline.sampled_s,
            len(guard.agenda),
            self._is_state_due(),
            guard.has_learned,
        )

    @property
    def counters(self) -> Counters:
        return deepcopy(self._guard.counters)

    @property
    def profiles(self) -> list[Profile]:
        """With everything that they have learned."""
        return self._guard.auth.profiles if self._guard.auth else []

    @property
    def inferences(self) -> int:
        """Runs of a graph to judge walks, since the profiles were loaded, enrolled or imported."""
        return self._guard.auth.inferences if self._guard.auth else 0

    def push(self, time_s: ArrayLike, acc: ArrayLike, gyro: ArrayLike | None = None) -> list[Decision]:
        """Take any batch. Samples that are repeated, out of order, not finite or in the future are dropped."""
        return self._take("push", ACCELEROMETER, time_s, [acc] if gyro is None else [acc, gyro])

    def push_accelerometer(self, time_s: ArrayLike, acc: ArrayLike) -> list[Decision]:
        """For sensors that report apart. Interleave their batches, a second or so at a time."""
        return self._take("push_accelerometer", ACCELEROMETER, time_s, [acc])

    def push_gyroscope(self, time_s: ArrayLike, gyro: ArrayLike) -> list[Decision]:
        return self._take("push_gyroscope", GYROSCOPE, time_s, [gyro])

    def caught_up(self, time_s: float | None = None) -> None:
        """No more samples will come from before `time_s`: the FIFO is flushed, or the history read."""
        time_s, timeline = self._time_of(time_s), self._timeline
        timeline.caught_up_s = max(timeline.caught_up_s, time_s)
        self._guard.has_changed |= timeline.wall_stamps and self._is_active
        self._advance(timeline.settled_s)

    def wake(self) -> None:
        """Motion woke the sensors. `needs` keeps the accelerometer on until a new window has been seen."""
        self._woke_s = None

    def push_evidence(self, llr: float, source: str = "other", name: str | None = None) -> Decision:
        """As `Authenticator.push_evidence`, at the present time."""
        now_s = self._tick()
        decision = self._enrolled().push_evidence(now_s, llr, source, name)
        self._guard.may_accept |= not self._timeline.wall_stamps
        self._guard.hear(decision, now_s)
        self._advance(self._timeline.settled_s)
        return decision

    def confirm(self, name: str | None = None, time_s: float | None = None, *, learn: bool = False) -> bool:
        """`name` (by default, the first profile's) proved who they are. Returns whether a profile learned at once.

        Without `learn` it is a PIN, which clears only a rejection that was known when it was given. With it,
        it is a stronger proof, which also vouches for the walk that has just ended.
        """
        time_s, person, guard = self._time_of(time_s), self._person(name), self._guard
        if time_s < self._timeline.last_s - STALE_S or (guard.rejection and time_s < guard.rejected_s):
            return False
        self._problem, lessons = None, guard.counters.lessons
        self._schedule(Event(time_s, Kind.PROOF if learn else Kind.PIN, person))
        return guard.counters.lessons > lessons

    def report_use(self, time_s: float | None = None) -> None:
        """The unlocked phone was in use then. Running that begins within 10 s rejects it."""
        time_s = self._time_of(time_s)
        if self._guard.auth:
            self._schedule(Event(time_s, Kind.USE))

    def deny(self) -> None:
        """The owner says "that was not me". It also drops waiting confirmations, and a lesson under way."""
        now_s, guard = self._tick(), self._guard
        guard.has_learned |= bool(guard.auth and guard.auth.deny())
        guard.note_rejection(Reason.DENIED, now_s)
        self._advance(self._timeline.settled_s)

    def enroll(self, name: str = "owner", target_s: float = TARGET_S) -> None:
        """Make a profile from the walking after now, and then follow it. It clears no rejection."""
        if self._guard.auth:
            raise InputError("someone is enrolled already: erase() first")
        self._begin(name, target_s)

    def teach(self, name: str | None = None, target_s: float = LESSON_S) -> None:
        """Teach a profile the walking after now, as `learn` does. That walk is not judged.

        It needs that person's `confirm(learn=True)` in the last minute, and no rejection since.
        """
        now_s, person, proof = self._tick(), self._person(name), self._guard.proof
        profile = self._enrolled().profiles[person]
        if not (proof and proof.person == person and now_s <= proof.time_s + PROOF_LASTS_S):
            raise InputError("teaching needs a strong proof: confirm(learn=True) in the minute before")
        self._begin(profile.name, target_s)

    def finish(self) -> None:
        """End an enrolment or a lesson with the walking that it has, which must be 15 s or more."""
        if self._enrolment is None:
            raise InputError("no enrolment is under way: enroll() first")
        guard, enroller = self._guard, self._enrolment.enroller
        made, progress = enroller.profile(), enroller.progress
        if guard.auth:
            guard.auth.replace(self.profiles[self._person(made.name)].taught(made.prototypes))
            guard.counters.lessons += 1
        else:
            guard.follow(self._authenticator_of(made))
        guard.has_learned = True
        guard.counters.walking_s += progress.walking_s
        self._enrolment, self._finished = None, replace(progress, fraction=1.0, reason=Reason.READY)

    def cancel(self) -> None:
        """Drop an enrolment or a lesson, if one is under way."""
        self._guard.has_changed |= self._enrolment is not None
        self._enrolment = self._finished = None

    def undo(self, name: str | None = None) -> None:
        """Take back the last lesson of `name`."""
        auth = self._enrolled()
        auth.undo(auth.profiles[self._person(name)].name)
        self._guard.has_learned = True

    def import_profile(self, profile: Profile, *others: Profile) -> None:
        """Follow these in place of an enrolment, or of the profiles so far. It clears no rejection."""
        profiles = [expect(each, Profile, "Profile.load(path)") for each in (profile, *others)]
        auth, guard = self._authenticator_of(profiles), self._guard
        self.cancel()
        self._release(math.inf)
        if guard.auth:
            auth.restore(guard.auth.snapshot())
        guard.follow(auth)
        guard.reset_clock(self._timeline.now_s)
        self._problem, guard.has_learned = None, True

    def erase(self) -> None:
        """Forget everything, a rejection too, so ask for a strong proof first. Delete what is stored as well."""
        self._guard = Guard(self._lapse_s, self._timeline.now_s)
        self._enrolment = self._finished = self._problem = self._woke_s = None
        self._saved = self._measures()

    def state_bytes(self, key: bytes | None = None) -> bytes:
        """What to store beside the profiles. If storing fails, delete the old state: it may hide a rejection."""
        guard, timeline, enrolment = self._guard, self._timeline, None
        if self._enrolment:
            enroller = self._enrolment.enroller
            times_s = self._enrolment.start_s, self._enrolment.deadline_s, enroller.target_s
            enrolment = StoredEnrolment(*times_s, enroller.name, enroller.snapshot())
        return Stored(
            timeline.now,
            timeline.sampled_s,
            (timeline.tracks[ACCELEROMETER].offset_s, timeline.tracks[GYROSCOPE].offset_s),
            guard.rejected_s if guard.rejection else None,
            guard.missed_rejection,
            guard.counters,
            guard.agenda,
            guard.auth.snapshot() if guard.auth else b"",
            enrolment,
        ).to_bytes(key)

    def saved(self) -> None:
        """The host has stored all that was due."""
        if self._is_state_due():
            self._saved = self._measures()
        self._guard.has_changed = self._guard.has_learned = False

    # Storage

    def _measures(self) -> tuple[float, float, float]:
        """The doubt, the walking and the enrolment's progress, which change too often to save each step."""
        return self._guard.doubt, self._guard.counters.walking_s, self._enrolled_s

    def _is_state_due(self) -> bool:
        (doubt, walking_s, enrolled_s), (old_doubt, old_walking_s, old_enrolled_s) = (
            self._measures(),
            self._saved,
        )
        return (
            self._guard.has_changed
            or self._guard.has_learned
            or doubt > old_doubt
            or doubt == 0 < old_doubt
            or walking_s >= old_walking_s + SAVE_WALKING_S
            or enrolled_s >= old_enrolled_s + SAVE_ENROLMENT_S
        )

    def _load(self, profiles: list[Profile | bytes], state: bytes, key: bytes | None) -> None:
        guard, stored, snapshot = self._guard, None, state
        with suppress(ProfileError, InputError):
            read = [each if isinstance(each, Profile) else Profile.from_bytes(each, key) for each in profiles]
            guard.auth = self._authenticator_of(read)
        with suppress(ProfileError):
            stored = Stored.from_bytes(state, key)
            snapshot, key = stored.snapshot, None
            self._take_up(stored)
        if guard.auth:
            try:
                guard.auth.restore(snapshot, key)
                guard.rejection = (
                    Reason.REJECTED_EARLIER if guard.auth.state is State.REJECTED else guard.rejection
                )
                guard.follow(guard.auth)
            except ProfileError:
                self._lock_out(Problem.STATE_LOST)
        elif profiles or snapshot:
            self._lock_out(Problem.PROFILE_LOST)
        self._saved = self._measures()
        if stored:
            self._follow_clock(stored.now, may_have_rebooted=True)
        # Store this boot's clock. But a profile that could not be read may open next time, so keep its state.
        guard.has_changed = self._is_active

    def _take_up(self, stored: Stored) -> None:
        guard, saved, names = self._guard, stored.enrolment, [each.name for each in self.profiles]
        self._timeline.resume(stored.sampled_s, stored.offsets_s)
        guard.counters, guard.missed_rejection = stored.counters, stored.missed_rejection
        guard.agenda = Agenda(each for each in stored.agenda if each.person < max(len(names), 1))
        if stored.rejected_s is not None:
            guard.rejection, guard.rejected_s = Reason.REJECTED_EARLIER, stored.rejected_s
        if saved and bool(stored.snapshot) == bool(names):  # a lesson needs its profile
            with suppress(ProfileError, InputError):
                enroller = self._enroller(saved.name, saved.target_s)
                enroller.restore(saved.snapshot)
                self._enrolment = _Enrolment(enroller, saved.start_s, saved.deadline_s)

    def _lock_out(self, problem: Problem) -> None:
        self._guard.lock_out(self._timeline.now_s)
        self._problem = problem

    # Time

    def _read_clock(self) -> None:
        before, self._timeline.now = self._timeline.now, self._timeline.read_clock()
        self._follow_clock(before, may_have_rebooted=False)

    def _tick(self) -> float:
        self._read_clock()
        self._advance(self._timeline.settled_s)
        return self._timeline.now_s

    def _time_of(self, time_s: float | None) -> float:
        now_s = self._tick()
        return now_s if time_s is None else min(finite(time_s, "time_s"), now_s)

    def _follow_clock(self, before: Now, may_have_rebooted: bool) -> None:
        timeline = self._timeline
        if not timeline.has_stepped(before, may_have_rebooted):
            return
        steady_run_s, wall_run_s = (
            timeline.now.steady_s - before.steady_s,
            timeline.now.wall_s - before.wall_s,
        )
        # If only the date moved, steady stamps stay good, so a thief cannot discard a FIFO that way.
        if timeline.wall_stamps or may_have_rebooted or steady_run_s < 0:
            self._release(math.inf)
            timeline.restart()
        if enrolment := self._enrolment:
            run_s = max(steady_run_s, wall_run_s) if wall_run_s >= 0 else MAX_TIME_S
            enrolment.start_s = min(enrolment.start_s, timeline.now_s)
            enrolment.deadline_s += timeline.now_s - timeline.time_at(before) - run_s
            enrolment.enroller.reset_clock()
        self._guard.reset_clock(timeline.now_s)
        self._guard.has_changed |= self._is_active
        self.wake()
        if timeline.wall_stamps and self._guard.auth:
            self._lock_out(Problem.DATE_CHANGED)

    def _schedule(self, event: Event) -> None:
        self._guard.expect(event)
        self._release(self._timeline.settled_s)
        self._guard.has_changed |= bool(self._guard.agenda) and self._is_active

    def _release(self, time_s: float) -> None:
        while self._guard.agenda and self._guard.agenda.next_s <= time_s:
            event = self._guard.apply_next()
            if event.kind is Kind.PROOF and self._enrolment:
                self._enrolment.enroller.vouch(event.time_s)
                self._finish_if_done()

    def _advance(self, time_s: float) -> None:
        """All samples before `time_s` have been taken."""
        guard = self._guard
        if self._enrolment and guard.auth and guard.rejection and not guard.agenda.last_confirmation:
            self.cancel()
        self._release(time_s)
        enrolment = self._enrolment
        # A forgotten enrolment must not take whoever walks with the phone next.
        is_late = enrolment and time_s >= enrolment.deadline_s
        if is_late and (guard.auth or self._enrolled_s < MIN_ENROLMENT_S):
            self.cancel()
            self._problem = Problem.TIMED_OUT

    # Samples

    def _take(self, call: str, sensor: int, time_s: ArrayLike, readings: list[ArrayLike]) -> list[Decision]:
        stamps_s, arrays = as_numbers(time_s, "time_s"), [as_numbers(each, "readings") for each in readings]
        is_empty = not any(each.size for each in (stamps_s, *arrays))
        if not is_empty and (stamps_s.ndim != 1 or any(each.shape != (len(stamps_s), 3) for each in arrays)):
            shapes = ", ".join(str(each.shape) for each in (stamps_s, *arrays))
            raise InputError(f"time_s must have shape (n,) and readings (n, 3), not {shapes}")
        self._read_clock()
        guard, timeline, start = self._guard, self._timeline, 0
        decisions: list[Decision] = []
        if not is_empty:
            guard.has_changed |= timeline.align(sensor, stamps_s) and self._is_active
            times_s, *arrays = timeline.admit(sensor, stamps_s, arrays)
            guard.may_accept |= timeline.last_s > timeline.started_s
            if timeline.fault and guard.auth:
                guard.auth.reset_clock()
            while start < len(times_s):
                end = start + self._piece_length(sensor, times_s[start : start + PIECE])
                decisions += self._route(call, times_s[start:end], [each[start:end] for each in arrays])
                start = end
        self._advance(timeline.settled_s)
        return decisions

    def _piece_length(self, sensor: int, times_s: np.ndarray) -> int:
        """Do what is due before the first of these samples, and count those before the next thing is."""
        first_s = times_s.item(0)
        if sensor == ACCELEROMETER:
            self._advance(first_s)
            self._woke_s = first_s if self._woke_s is None else self._woke_s
        turns_s = [self._guard.agenda.next_s]
        turns_s += [self._enrolment.start_s, self._enrolment.deadline_s] if self._enrolment else []
        return int(
            np.searchsorted(times_s, min((each for each in turns_s if each > first_s), default=math.inf))
        )

    def _route(self, call: str, times_s: np.ndarray, arrays: list[np.ndarray]) -> list[Decision]:
        guard = self._guard
        if self._enrolment and times_s[0] >= self._enrolment.start_s:
            getattr(self._enrolment.enroller, call)(times_s, *arrays)
            self._finish_if_done()
            return []
        decisions = getattr(guard.auth, call)(times_s, *arrays) if guard.auth else []
        for decision in decisions:
            guard.latest = decision
            guard.counters.walking_s += decision.walking * self._model.framing.hop_s
            guard.hear(decision, self._timeline.now_s)
        return decisions

    def _needs(self) -> Needs:
        auth, framing, woke_s = self._guard.auth, self._model.framing, self._woke_s
        if self._enrolment:
            rests = self._saves_power and self._enrolment.enroller.resting_windows >= SLEEP_AFTER_WINDOWS
            needs = Needs(not rests, rests, framing.hop_s)
        else:
            needs = auth.needs if auth else Needs(False, False, framing.hop_s)
        # A motion interrupt comes too late to see a snatch begin, so stay on for that long after a use too.
        watched_s = math.inf if woke_s is None else max(woke_s, self._guard.used_s + SNATCH_S)
        may_sleep = self._timeline.last_s >= watched_s + framing.window_s + framing.hop_s
        return needs if may_sleep else replace(needs, wake_on_motion=False)

    # Enrolling

    @property
    def _is_active(self) -> bool:
        return self._guard.auth is not None or self._enrolment is not None

    @property
    def _enrolled_s(self) -> float:
        return self._enrolment.enroller.progress.walking_s if self._enrolment else 0.0

    def _enrolled(self) -> Authenticator:
        if self._guard.auth is None:
            raise InputError("nobody is enrolled: enroll() first")
        return self._guard.auth

    def _person(self, name: str | None) -> int:
        names = [each.name for each in self.profiles]
        if name is None or not names:
            return 0
        if name not in names:
            raise InputError(f"no profile is named {name!r}")
        return names.index(name)

    def _enroller(self, name: str, target_s: float) -> Enroller:
        """A lesson is embedded by the model that scores its profile, which may be a predecessor."""
        model = self._model.model_for(self.profiles[self._person(name)]) if self.profiles else self._model
        return Enroller(model, name, target_s=target_s)

    def _begin(self, name: str, target_s: float) -> None:
        enroller, now_s = self._enroller(name, target_s), self._tick()
        if not self._guard.auth:
            self._timeline.caught_up_s = now_s  # earlier history is of no use
        self._enrolment = _Enrolment(enroller, now_s, now_s + enroller.target_s + PATIENCE_S)
        self._problem, self._guard.has_changed = None, True

    def _finish_if_done(self) -> None:
        if self._enrolment and self._enrolment.enroller.progress.done:
            self.finish()
