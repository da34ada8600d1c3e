"""Loads a session from what its host stored, and says when and what to store again."""

from contextlib import suppress
from typing import NamedTuple

from gaitauth.runtime.decision.trust import State
from gaitauth.runtime.errors import InputError, ProfileError
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.session.agenda import Agenda
from gaitauth.runtime.session.driver import Driver, Enrolment
from gaitauth.runtime.session.status import Problem
from gaitauth.runtime.session.stored import Stored, StoredEnrolment
from gaitauth.runtime.session.timeline import ACCELEROMETER, GYROSCOPE
from gaitauth.runtime.terms import Reason

SAVE_WALKING_S, SAVE_ENROLMENT_S = 60.0, 5.0  # how much of each makes the state due


class _Measures(NamedTuple):
    """What changes too often to save at each step."""

    doubt: float
    walking_s: float
    enrolled_s: float


class Persistence:
    """Turns one driver's state into bytes and back. The host does the reading and writing."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._saved = self._measures()

    @property
    def is_state_due(self) -> bool:
        guard, now, saved = self._driver.guard, self._measures(), self._saved
        return (
            guard.has_changed
            or guard.has_learned
            or now.doubt > saved.doubt
            or now.doubt == 0 < saved.doubt
            or now.walking_s >= saved.walking_s + SAVE_WALKING_S
            or now.enrolled_s >= saved.enrolled_s + SAVE_ENROLMENT_S
        )

    def mark_saved(self) -> None:
        if self.is_state_due:
            self._saved = self._measures()
        self._driver.guard.has_changed = self._driver.guard.has_learned = False

    def state_bytes(self, key: bytes | None) -> bytes:
        guard, timeline, enrolment = self._driver.guard, self._driver.timeline, None
        if self._driver.enrolment:
            enroller = self._driver.enrolment.enroller
            times_s = self._driver.enrolment.start_s, self._driver.enrolment.deadline_s, enroller.target_s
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

    def load(self, profiles: list[Profile | bytes], state: bytes, key: bytes | None) -> None:
        """`state` is a session's, or an authenticator's snapshot. What cannot be read rejects the phone."""
        guard, stored, snapshot = self._driver.guard, None, state
        with suppress(ProfileError, InputError):
            read = [each if isinstance(each, Profile) else Profile.from_bytes(each, key) for each in profiles]
            guard.auth = self._driver.authenticator_of(read)
        with suppress(ProfileError):
            stored = Stored.from_bytes(state, key)
            snapshot, key = stored.snapshot, None
            self._take_up(stored)
        if guard.auth:
            try:
                guard.auth.restore(snapshot, key)
                if guard.auth.state is State.REJECTED:
                    guard.rejection = Reason.REJECTED_EARLIER
                guard.follow(guard.auth)
            except ProfileError:
                self._driver.lock_out(Problem.STATE_LOST)
        elif profiles or snapshot:
            self._driver.lock_out(Problem.PROFILE_LOST)
        self._saved = self._measures()
        if stored:
            self._driver.follow_clock(stored.now, may_have_rebooted=True)
        # Save again, to record this boot's clock, unless a profile was unreadable: it may open next time.
        guard.has_changed = self._driver.is_active

    def _take_up(self, stored: Stored) -> None:
        guard, saved = self._driver.guard, stored.enrolment
        self._driver.timeline.resume(stored.sampled_s, stored.offsets_s)
        guard.counters, guard.missed_rejection = stored.counters, stored.missed_rejection
        guard.agenda = Agenda(each for each in stored.agenda if each.person < max(len(guard.profiles), 1))
        if stored.rejected_s is not None:
            guard.rejection, guard.rejected_s = Reason.REJECTED_EARLIER, stored.rejected_s
        if saved and bool(stored.snapshot) == bool(guard.auth):  # a lesson needs its profile
            with suppress(ProfileError, InputError):
                enroller = self._driver.enroller(saved.name, saved.target_s)
                enroller.restore(saved.snapshot)
                self._driver.enrolment = Enrolment(enroller, saved.start_s, saved.deadline_s)

    def _measures(self) -> _Measures:
        guard = self._driver.guard
        return _Measures(guard.doubt, guard.counters.walking_s, self._driver.enrolled_s)
