"""Enrolment and then trust, safe against late samples, wrong clocks, restarts and damaged storage."""

import math
from collections.abc import Collection, Iterable
from copy import deepcopy
from functools import partial

from numpy.typing import ArrayLike

from gaitauth.runtime.arguments import expect, finite
from gaitauth.runtime.decision.authenticator import LAPSE_S, Authenticator
from gaitauth.runtime.decision.decision import Decision
from gaitauth.runtime.decision.policy import Policy
from gaitauth.runtime.decision.trust import State
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.calibration import Preset
from gaitauth.runtime.model.model import Model, require_model
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.profile.prototypes import Prototypes
from gaitauth.runtime.session.agenda import Event, Kind
from gaitauth.runtime.session.driver import Driver
from gaitauth.runtime.session.enroller import TARGET_S
from gaitauth.runtime.session.guard import Guard
from gaitauth.runtime.session.persistence import Persistence
from gaitauth.runtime.session.status import Counters, Status
from gaitauth.runtime.session.timeline import ACCELEROMETER, GYROSCOPE, Clock, Timeline
from gaitauth.runtime.terms import Activity, Reason

LESSON_S = 20.0
PROOF_LASTS_S = 60.0  # for `teach`
STALE_S = 10.0  # a confirmation that the samples have passed by this much is ignored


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

    def __init__(
        self,
        model: Model,
        clock: Clock,
        profiles: Iterable[Profile | bytes] | None = None,
        state: bytes | None = None,
        *,
        key: bytes | None = None,
        preset: str | Preset = "balanced",
        power: str = "always",
        policy: Policy | None = None,
        lapse_s: float = LAPSE_S,
        trusted_sources: Collection[str] = (),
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
        given = [profiles] if isinstance(profiles, Profile | bytes) else profiles or ()
        self._persistence.load([each for each in given if each], state or b"", key)

    @property
    def status(self) -> Status:
        """Ask before each sensitive action. An acceptance lapses even if samples have stopped."""
        now_s, guard, enrolment = self._driver.tick(), self._driver.guard, self._driver.enrolment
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
            self._driver.problem,
            guard.auth is not None,
            enrolment is not None,
            enrolment.enroller.progress if enrolment else self._driver.finished,
            self._driver.needs(),
            self._timeline.sampled_s,
            len(guard.agenda),
            self._persistence.is_state_due,
            guard.has_learned,
        )

    @property
    def counters(self) -> Counters:
        return deepcopy(self._driver.guard.counters)

    @property
    def profiles(self) -> list[Profile]:
        """With everything that they have learned."""
        return self._driver.guard.profiles

    @property
    def inferences(self) -> int:
        """Runs of a graph to judge walks, since the profiles were loaded, enrolled or imported."""
        return self._driver.guard.auth.inferences if self._driver.guard.auth else 0

    def push(self, time_s: ArrayLike, acc: ArrayLike, gyro: ArrayLike | None = None) -> list[Decision]:
        """Take any batch. Samples that are repeated, out of order, not finite or in the future are dropped."""
        return self._driver.take("push", ACCELEROMETER, time_s, [acc] if gyro is None else [acc, gyro])

    def push_accelerometer(self, time_s: ArrayLike, acc: ArrayLike) -> list[Decision]:
        """For sensors that report apart. Interleave their batches, a second or so at a time."""
        return self._driver.take("push_accelerometer", ACCELEROMETER, time_s, [acc])

    def push_gyroscope(self, time_s: ArrayLike, gyro: ArrayLike) -> list[Decision]:
        return self._driver.take("push_gyroscope", GYROSCOPE, time_s, [gyro])

    def caught_up(self, time_s: float | None = None) -> None:
        """No more samples will come from before `time_s`: the FIFO is flushed, or the history read."""
        time_s, timeline = self._time_of(time_s), self._timeline
        timeline.caught_up_s = max(timeline.caught_up_s, time_s)
        self._driver.guard.has_changed |= timeline.wall_stamps and self._driver.is_active
        self._driver.advance(timeline.settled_s)

    def wake(self) -> None:
        """Motion woke the sensors. `needs` keeps the accelerometer on until a new window has been seen."""
        self._driver.woke_s = None

    def push_evidence(self, llr: float, source: str = "other", name: str | None = None) -> Decision:
        """As `Authenticator.push_evidence`, at the present time."""
        now_s = self._driver.tick()
        decision = self._enrolled().push_evidence(now_s, llr, source, name)
        self._driver.guard.may_accept |= not self._timeline.wall_stamps
        self._driver.guard.hear(decision, now_s)
        self._driver.advance(self._timeline.settled_s)
        return decision

    def confirm(self, name: str | None = None, time_s: float | None = None, *, learn: bool = False) -> bool:
        """`name` (by default, the first profile's) proved who they are. Returns whether a profile learned at once.

        Without `learn` it is a PIN, which clears only a rejection that was known when it was given. With it,
        it is a stronger proof, which also vouches for the walk that has just ended.
        """
        time_s, person, guard = self._time_of(time_s), self._driver.person(name), self._driver.guard
        if time_s < self._timeline.last_s - STALE_S or (guard.rejection and time_s < guard.rejected_s):
            return False
        self._driver.problem, lessons = None, guard.counters.lessons
        self._driver.schedule(Event(time_s, Kind.PROOF if learn else Kind.PIN, person))
        return guard.counters.lessons > lessons

    def report_use(self, time_s: float | None = None) -> None:
        """The unlocked phone was in use then. Running that begins within 10 s rejects it."""
        time_s = self._time_of(time_s)
        if self._driver.guard.auth:
            self._driver.schedule(Event(time_s, Kind.USE))

    def deny(self) -> None:
        """The owner says "that was not me". It drops waiting confirmations and a lesson under way, and no later
        proof vouches for the walk before it.
        """
        now_s, guard = self._driver.tick(), self._driver.guard
        guard.has_learned |= bool(guard.auth and guard.auth.deny())
        guard.note_rejection(Reason.DENIED, now_s)
        guard.agenda.add(Event(now_s, Kind.DENIAL))
        self._driver.advance(self._timeline.settled_s)

    def enroll(self, name: str = "owner", target_s: float = TARGET_S) -> None:
        """Make a profile from the walking after now, and then follow it. It clears no rejection."""
        if self._driver.guard.auth:
            raise InputError("someone is enrolled already: erase() first")
        self._driver.begin(name, target_s)

    def teach(self, name: str | None = None, target_s: float = LESSON_S) -> None:
        """Teach a profile the walking after now, as `learn` does. That walk is not judged.

        It needs that person's `confirm(learn=True)` in the last minute, and no rejection since.
        """
        now_s, person, proof = self._driver.tick(), self._driver.person(name), self._driver.guard.proof
        profile = self._enrolled().profiles[person]
        if not (proof and proof.person == person and now_s <= proof.time_s + PROOF_LASTS_S):
            raise InputError("teaching needs a strong proof: confirm(learn=True) in the minute before")
        self._driver.begin(profile.name, target_s)

    def finish(self) -> None:
        """End an enrolment or a lesson with the walking that it has, which must be 15 s or more."""
        self._driver.finish()

    def cancel(self) -> None:
        """Drop an enrolment or a lesson, if one is under way."""
        self._driver.cancel()

    def undo(self, name: str | None = None) -> None:
        """Take back the last lesson of `name`."""
        auth = self._enrolled()
        auth.undo(auth.profiles[self._driver.person(name)].name)
        self._driver.guard.has_learned = True
        self._driver.restart_lesson_if_moved()

    def import_profile(self, profile: Profile, *others: Profile) -> None:
        """Follow these in place of an enrolment, or of the profiles so far. It clears no rejection."""
        profiles = [expect(each, Profile, "Profile.load(path)") for each in (profile, *others)]
        auth, guard = self._authenticator_of(profiles), self._driver.guard
        self.cancel()
        self._driver.release(math.inf)
        if guard.auth:
            auth.restore(guard.auth.snapshot())
        guard.follow(auth)
        guard.reset_clock(self._timeline.now_s)
        self._driver.problem, guard.has_learned = None, True

    def erase(self) -> None:
        """Forget everything, a rejection too, so ask for a strong proof first. Delete what is stored as well."""
        guard = Guard(self._lapse_s, self._timeline.now_s)
        self._driver = Driver(self._model, self._timeline, guard, self._authenticator_of, self._saves_power)
        self._persistence = Persistence(self._driver)

    def state_bytes(self, key: bytes | None = None) -> bytes:
        """What to store beside the profiles. If storing fails, delete the old state: it may hide a rejection."""
        return self._persistence.state_bytes(key)

    def saved(self) -> None:
        """The host has stored all that was due."""
        self._persistence.mark_saved()

    def _time_of(self, time_s: float | None) -> float:
        now_s = self._driver.tick()
        return now_s if time_s is None else min(finite(time_s, "time_s"), now_s)

    def _enrolled(self) -> Authenticator:
        if self._driver.guard.auth is None:
            raise InputError("nobody is enrolled: enroll() first")
        return self._driver.guard.auth
