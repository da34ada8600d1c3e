"""A session for the one phone that is followed, on the clock of that phone's samples."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from gaitauth.runtime import Decision, Model, Policy, Profile, Progress, Reason, Session, State
from gaitauth.runtime.decision.authenticator import LAPSE_S
from gaitauth.runtime.session.enroller import TARGET_S

SILENCE_S = 5.0  # without samples for this long, the last decision is no longer shown as current
_BEFORE_ANY_STAMP_S = -1e10


@dataclass(frozen=True)
class Plan:
    """With no `profiles`, the walker is first enrolled as `name`, and the profile goes to `on_enrolled`."""

    model: Model
    profiles: list[Profile] = field(default_factory=list)
    preset: str = "balanced"
    name: str = "owner"
    enrol_s: float = TARGET_S
    on_enrolled: Callable[[Profile], None] = lambda _: None
    policy: Policy = field(default_factory=Policy)


class Follower:
    """`show` gets each step of the enrolment, and then each decision.

    While no samples come, `on_silence` is told again and again for how long.
    """

    def __init__(
        self,
        plan: Plan,
        show: Callable[[Progress | Decision], None],
        on_silence: Callable[[float], None] = lambda _: None,
    ) -> None:
        self._plan, self._show, self._on_silence = plan, show, on_silence
        self._now_s, self._is_enrolled = _BEFORE_ANY_STAMP_S, bool(plan.profiles)
        self._last_s: float | None = None
        self._decision: Decision | None = None
        self._session = self._open([], None)
        if plan.profiles:
            self._session.import_profile(*plan.profiles)
        self._keep_enrolling()

    def take(self, acc: np.ndarray, gyro: np.ndarray | None) -> None:
        """Rows of (time, x, y, z). `gyro` is None if the phone sends none, so that nothing waits for it."""
        session, stamps_s = self._session, acc[:, 0] if gyro is None else np.append(acc[:, 0], gyro[:, 0])
        if not len(stamps_s):
            return
        if self._last_s is None:
            self._now_s = float(stamps_s.min()) - 1e-3
        self._keep_enrolling()
        self._now_s = self._last_s = float(stamps_s.max())
        if gyro is None:
            decisions = session.push(acc[:, 0], acc[:, 1:])
        else:
            decisions = session.push_gyroscope(gyro[:, 0], gyro[:, 1:])
            decisions += session.push_accelerometer(acc[:, 0], acc[:, 1:])
        self._report_enrolment()
        for decision in decisions:
            self._report(decision)

    def reset_clock(self) -> None:
        """As a restart of the app would: an acceptance lapses, and all else stays."""
        self._session, self._last_s = self._open(self._session.profiles, self._session.state_bytes()), None
        self.idle(0.0)

    def idle(self, silent_s: float) -> None:
        """Show an acceptance lapse, if it has after `silent_s` without samples."""
        # A shorter silence may be the network's, and the next samples would then set the clock back.
        if self._last_s is not None and self._last_s + silent_s > self._now_s + LAPSE_S:
            self._now_s = self._last_s + silent_s
        was_accepted = self._decision and self._decision.state is State.ACCEPTED
        if was_accepted and self._session.status.state is State.UNKNOWN:
            self._report(Decision(self._now_s, State.UNKNOWN, None, 0.0, False, reason=Reason.LAPSED))
        if silent_s >= SILENCE_S and self._last_s is not None:
            self._on_silence(silent_s)

    def confirm(self, name: str, silent_s: float) -> str:
        """Stand in for a right PIN; an empty `name` means the first profile's. Returns what happened."""
        progress = self._session.status.progress
        if self._last_s is None or not (self._is_enrolled or (progress and progress.unvouched_s)):
            return "There is nothing to confirm yet."
        self._now_s = self._last_s + silent_s
        if not self._is_enrolled:
            self._session.confirm(learn=True)
            self._report_enrolment()
            return "Vouched for the last minute's walk."
        self._session.confirm(name or None)
        status = self._session.status
        self._report(Decision(self._now_s, status.state, status.name, 1.0, False, reason=Reason.OTHER_SIGNAL))
        return f"Confirmed {status.name!r}."

    def finish(self) -> None:
        """The samples have ended. An enrolment makes do with what it has, or raises."""
        if not self._is_enrolled:
            self._keep_enrolling()
            self._session.finish()
            self._report_enrolment()

    def _open(self, profiles: list[Profile], state: bytes | None) -> Session:
        plan = self._plan
        return Session(
            plan.model, lambda: self._now_s, profiles, state, preset=plan.preset, policy=plan.policy
        )

    def _keep_enrolling(self) -> None:
        """A session gives up on an enrolment that gets no walk. Here someone is waiting for it."""
        status = self._session.status
        if not (status.enrolled or status.enrolling):
            self._session.enroll(self._plan.name, self._plan.enrol_s)

    def _report_enrolment(self) -> None:
        status = self._session.status
        if status.progress and not self._is_enrolled:
            self._show(status.progress)
            if status.enrolled:
                self._is_enrolled = True
                self._plan.on_enrolled(self._session.profiles[0])

    def _report(self, decision: Decision) -> None:
        self._decision = decision
        self._show(decision)
