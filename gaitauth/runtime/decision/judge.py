"""A stream's windows to decisions."""

import math

import numpy as np

from gaitauth.runtime.decision.decision import Decision
from gaitauth.runtime.decision.lapse import Lapse
from gaitauth.runtime.decision.observer import Observer, Step
from gaitauth.runtime.decision.policy import Policy, Response
from gaitauth.runtime.decision.power import PowerSaver
from gaitauth.runtime.decision.running import RUNNING_SEEN, RUNNING_SURE, RunningTracker
from gaitauth.runtime.decision.trust import State, Trust, evidence_to_accept, evidence_to_reject
from gaitauth.runtime.decision.vouching import RecentWalk
from gaitauth.runtime.model.calibration import Preset
from gaitauth.runtime.model.model import Model
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.signal.windows import Window
from gaitauth.runtime.terms import CARRIES, Activity, Carry, Reason

LASTING_FAULT_S = 4.0  # a fault that leaves no usable window for this long ends an acceptance


class Judge:
    """The rules behind an `Authenticator`, which checks the host's arguments and clocks for it."""

    def __init__(
        self,
        model: Model,
        profiles: tuple[Profile, ...],
        preset: str | Preset,
        policy: Policy,
        lapse_s: float,
        saver: PowerSaver | None,
    ) -> None:
        self._model, self._preset, self._policy, self._saver = model, preset, policy, saver
        self.observer, self.lapse = Observer(model, profiles), Lapse(len(profiles), lapse_s)
        self.names = [profile.name for profile in profiles]
        first, *others = self.observer.scorers
        self.trust = Trust(len(profiles), self._preset_of(model if others else first.model))
        self._rejected_for = Reason.REJECTED_EARLIER
        self.restart()

    def restart(self) -> None:
        """Forget all that was timed by the samples' clock. A rejection and doubt stay."""
        self.trust.lapse()
        self.observer.restart()
        self.lapse = Lapse(len(self.names), self.lapse.lapse_s)
        self.walk, self.running = RecentWalk(self._model.framing), RunningTracker()
        self._activity = Activity.OTHER
        self._carry: Carry | None = None
        self._gyro_fault: Reason | None = None
        self._sound_s = math.inf  # the end of the last sound window, or else of the first faulty one

    def accept(self, person: int) -> None:
        self.trust.accept(person)
        self.running.excuse()
        self._sound_s = math.inf
        if self._saver:
            self._saver.wake()

    def reject(self, reason: Reason) -> None:
        if self.trust.state is not State.REJECTED or reason is Reason.DENIED:
            self._rejected_for = reason
        self.trust.reject()

    def distrust(self) -> None:
        """The clock or a sensor is wrong, so nobody stays accepted and the walk so far is not learned."""
        self.trust.lapse()
        self.walk.clear()

    def add_signal(self, person: int, llr: float, now_s: float) -> None:
        """Another signal's evidence enters both tests, bounded like a window's."""
        self.trust.lapse(self.lapse.overdue(now_s))
        if llr:
            evidence, (worst, best) = [0.0] * len(self.names), self._model.scoring.evidence_range
            evidence[person] = min(max(llr, worst), best)
            if self._saver and (llr < 0 or self.trust.holder not in (person, None)):
                self._saver.wake()
            self._add(evidence, evidence, now_s, Reason.OTHER_SIGNAL)

    def decide(self, window: Window) -> Decision:
        held, score = self.trust.holder is not None, None
        self.trust.lapse(self.lapse.overdue(window.end_s))
        lapsed = held and self.trust.holder is None
        if window.samples is None:
            reason = self._on_no_samples(window.end_s, window.reason or Reason.NOT_WALKING)
        else:
            self._sound_s, self._gyro_fault = window.end_s, window.gyro_fault
            if self._saver and self._saver.skips():
                reason = Reason.SAVING_POWER
            else:
                reason, score = self._look(window, window.samples)
            if self._activity is Activity.WALKING:
                self.walk.add(window)
        lapsed = lapsed and self.trust.holder is None and not reason.is_fault
        return self.decision(window.end_s, Reason.LAPSED if lapsed else reason, score)

    def decision(self, time_s: float, reason: Reason, score: float | None = None) -> Decision:
        trust, activity = self.trust, self._activity
        name = None if trust.holder is None else self.names[trust.holder]
        reason = self._rejected_for if trust.state is State.REJECTED else reason
        walking = activity is Activity.WALKING
        return Decision(
            time_s,
            trust.state,
            name,
            trust.value,
            walking,
            activity,
            self._carry,
            score,
            reason,
            self._gyro_fault,
        )

    def _preset_of(self, model: Model) -> Preset:
        """A predecessor's scores were calibrated with its own presets."""
        if isinstance(self._preset, Preset):
            return self._preset
        return model.calibration.presets.get(self._preset, self._model.calibration.presets[self._preset])

    def _on_no_samples(self, end_s: float, reason: Reason) -> Reason:
        self._activity, self._carry = Activity.REST if reason is Reason.REST else Activity.OTHER, None
        self.running.windows = 0
        if reason is Reason.REST:
            self._sound_s = end_s
        elif reason.is_fault:
            self._sound_s = min(self._sound_s, end_s)
            # A wrong time scale acts at once, since its stamps cannot measure how long it has lasted.
            if reason is Reason.WRONG_TIME_SCALE or end_s - self._sound_s >= LASTING_FAULT_S:
                self.distrust()
        if self._saver:
            self._saver.rest()
        return reason

    def _look(self, window: Window, samples: np.ndarray) -> tuple[Reason, float | None]:
        """Run the graph on one window, and weigh it if it is walking."""
        trust, running = self.trust, self.running
        seen = self.observer.look(window.end_s, samples, window.has_gyro, trust.state)
        if seen is Activity.RUNNING:
            running.add(window.start_s, window.end_s)
        else:
            running.windows = 0
        if isinstance(seen, Step):
            carry = seen.context.carry
            self._activity, self._carry = Activity.WALKING, None if carry is None else CARRIES[carry]
            reason, score = self._weigh(window.end_s, seen)
        else:
            reason, score = self._on_not_walking(), None
        if self._saver:
            self._saver.looked(isinstance(seen, Step), sure=trust.is_full or trust.state is State.REJECTED)
            if 0 < running.windows < RUNNING_SURE:
                self._saver.wake()
        return reason, score

    def _on_not_walking(self) -> Reason:
        running, response = self.running, self._policy.running
        is_seen = running.windows >= RUNNING_SEEN
        self._activity, self._carry = Activity.RUNNING if is_seen else Activity.OTHER, None
        if running.windows >= RUNNING_SURE and response != Response.IGNORE:
            if running.began_in_use:
                self.reject(Reason.SNATCHED)
            elif response == Response.REJECT:
                self.reject(Reason.RUNNING)
            else:
                self.trust.lapse()
        return Reason.RUNNING if is_seen else Reason.NOT_WALKING

    def _weigh(self, end_s: float, step: Step) -> tuple[Reason, float | None]:
        trust, spares_unfamiliar = self.trust, self._policy.unfamiliar == Response.UNKNOWN
        if not step.in_known_carry and spares_unfamiliar:
            trust.fade()
            return Reason.UNFAMILIAR_CARRY, None
        # Low clarity discounts a mismatch for stairs or turns. In an unfamiliar carry it counts in full.
        clarity = step.context.clarity if step.in_known_carry else 1.0
        to_accept, to_reject = [], []
        for person, fit in enumerate(step.fits):
            preset, scoring = self._preset_of(fit.model), fit.model.scoring
            handicap = scoring.crowd_weight * trust.handicap(person)
            gain = evidence_to_accept(fit.score - handicap, preset, scoring)
            change = evidence_to_reject(fit.lenient - handicap, preset, scoring, clarity)
            to_accept.append(gain if fit.can_accept else min(gain, 0.0))
            to_reject.append(max(change, 0.0) if fit.on_unknown_stairs and spares_unfamiliar else change)
            if fit.score > 0 and to_accept[person] > 0:
                self.lapse.renew(person, end_s)
        against = Reason.MISMATCH if step.in_known_carry else Reason.UNFAMILIAR_CARRY
        self._add(to_accept, to_reject, end_s, against)

        scores = [fit.score for fit in step.fits]
        person = scores.index(max(scores)) if trust.holder is None else trust.holder
        fit = step.fits[person]
        if fit.score > 0 and to_accept[person] > 0:
            return Reason.MATCH, fit.score
        if fit.on_unknown_stairs:
            return Reason.UNFAMILIAR_STAIRS, fit.score
        return against if to_reject[person] < 0 else Reason.UNCLEAR, fit.score

    def _add(self, to_accept: list[float], to_reject: list[float], time_s: float, reason: Reason) -> None:
        if self.trust.state is not State.REJECTED:
            self.trust.add(to_accept, to_reject)
            self._rejected_for = reason
            # Undo an acceptance that came from the preset's bias, with no recent window that matched.
            self.trust.lapse(self.lapse.overdue(time_s))
