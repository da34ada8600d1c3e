"""Who holds the phone, given that the host's confirmations may run ahead of the samples."""

import math
from contextlib import suppress

from gaitauth.runtime.decision.authenticator import Authenticator
from gaitauth.runtime.decision.decision import Decision
from gaitauth.runtime.decision.trust import State
from gaitauth.runtime.errors import ProfileError
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.session.agenda import Agenda, Event, Kind
from gaitauth.runtime.session.status import Counters
from gaitauth.runtime.terms import Reason

Standing = tuple[State, str | None, float, Reason | None]  # with the holder's name, the trust and the reason


class Guard:
    """Holds the authenticator, if anyone is enrolled, and a rejection even if nobody is.

    Attributes:
        rejection, rejected_s: Why the phone is rejected, if it is, and since when.
        used_s: The latest use that was reported.
        proof: The latest confirmation with `learn`, unless a rejection came after it.
        may_accept: False until a sample or a confirmation from after the start. Older history could be passed
            off as recent by setting the date back over a reboot.
        has_changed, has_learned: The state, or a profile, differs from what is stored.
    """

    def __init__(self, lapse_s: float, now_s: float) -> None:
        self.auth: Authenticator | None = None
        self.rejection: Reason | None = None
        self.missed_rejection: Reason | None = None
        self.counters, self.agenda, self._lapse_s = Counters(), Agenda(), lapse_s
        self.has_changed = self.has_learned = False
        self.reset_clock(now_s)

    @property
    def profiles(self) -> list[Profile]:
        return self.auth.profiles if self.auth else []

    def reset_clock(self, now_s: float) -> None:
        self.rejected_s, self.used_s, self.may_accept = now_s, -math.inf, False
        self.proof: Event | None = None
        self.latest: Decision | None = None
        self._last_said: tuple[str | None, float, Reason | None] = None, 0.0, None
        if self.auth:
            self.auth.reset_clock()

    def standing(self, now_s: float) -> Standing:
        auth, waiting, (name, trust, reason) = self.auth, self.agenda.last_confirmation, self._last_said
        if auth and waiting and self.may_accept and now_s <= waiting.time_s + self._lapse_s:
            return State.ACCEPTED, auth.profiles[waiting.person].name, 1.0, None
        if self.rejection and not waiting:
            return State.REJECTED, None, 0.0, self.rejection
        if auth and name and self.may_accept and auth.state_at(now_s) is State.ACCEPTED:
            return State.ACCEPTED, name, trust, reason
        if name or waiting:
            return State.UNKNOWN, None, 0.0, Reason.LAPSED
        return State.UNKNOWN, None, trust, reason

    def expect(self, event: Event) -> None:
        """Have `event` wait for the samples."""
        if event.kind is Kind.USE:
            self.used_s = max(self.used_s, event.time_s)
        else:
            self.missed_rejection, self.may_accept = None, True
        if event.kind is Kind.PROOF:
            self.proof = event
        self.agenda.add(event)

    def apply_next(self) -> Event:
        """Apply the first waiting event, which the samples have now reached."""
        event, auth = self.agenda.pop(0), self.auth
        if event.kind is Kind.USE:
            if auth:
                auth.report_use(event.time_s)
            return event
        if event.kind is Kind.DENIAL:
            self.has_learned |= bool(auth and auth.deny())
            return event
        self.has_changed |= bool(auth or self.rejection)
        self.rejection, self._last_said = None, (None, 0.0, None)
        if auth:
            name = auth.profiles[event.person].name
            self.counters.unlocks[auth.state_at(event.time_s)] += 1
            if auth.confirm(name, event.time_s, learn=event.kind is Kind.PROOF):
                self.counters.lessons += 1
                self.has_learned = True
            self._last_said = name, 1.0, None
        return event

    def hear(self, decision: Decision, now_s: float) -> None:
        self._last_said = decision.name, decision.trust, decision.reason
        waiting = self.agenda.last_confirmation
        if decision.state is State.REJECTED and not self.rejection:
            if waiting and waiting.time_s > decision.time_s:
                self.missed_rejection = decision.reason
            self.note_rejection(decision.reason, min(decision.time_s, now_s))

    def note_rejection(self, reason: Reason, time_s: float) -> None:
        if not self.rejection:
            self.counters.rejections[reason] += 1
        self.rejection, self.rejected_s, self.has_changed = reason, time_s, True
        if (overruled := self.agenda.overrule(time_s)) and self.auth:
            self.counters.unlocks[State.REJECTED] += overruled
        if not self.agenda.last_confirmation:
            self.proof = None

    def lock_out(self, now_s: float) -> None:
        """Reject because the stored state or the date cannot be trusted, and so may hide a theft."""
        self.note_rejection(Reason.REJECTED_EARLIER, now_s)
        self.follow(self.auth)

    def follow(self, auth: Authenticator | None) -> None:
        """Pass any rejection on to `auth`. A failed restore does that; `deny` would change its profiles too."""
        self.auth = auth
        if auth and self.rejection:
            with suppress(ProfileError):
                auth.restore(b"")

    @property
    def doubt(self) -> float:
        return self.auth.doubt if self.auth else 0.0
