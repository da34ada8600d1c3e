"""The app around a Session, and a worked example of one: it supplies samples, the clocks and storage."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gaitauth import Decision, Model, Profile, Reason, Session
from gaitauth.gaze import Doubt
from gaitauth.runtime.session.status import Problem, Status
from gaitauth.runtime.session.timeline import Clock

SLICE_S = 1.0  # of one sensor's samples, before the other's take their turn
CLOCK_STEP_S = 1.0  # a smaller change in how stamps map to the phone's clock is not logged


class Samples(NamedTuple):
    sensor: str
    stamp_s: np.ndarray
    readings: np.ndarray


@dataclass
class Storage:
    """What outlives the process. An app seals it, and keeps it where the phone's holder cannot delete it."""

    profiles: list[bytes] = field(default_factory=list)
    state: bytes | None = None


class Host:
    """One life of the process. `report(kind, **details)` is its log, and `options` are those of `Session`."""

    def __init__(
        self, model: Model, clock: Clock, storage: Storage, report: Callable[..., None], **options: Any
    ) -> None:
        self.session = Session(model, clock, storage.profiles, storage.state, **options)
        self._storage, self._report = storage, report
        self._doubts: dict[str, Doubt] = defaultdict(Doubt)
        # The rest serves only the log.
        self._logged, self._lessons = self.session.status, self.session.counters.lessons
        self._offset_s, self._fault = math.nan, Reason.MATCH
        if self._logged.problem is Problem.STATE_LOST:
            report("snapshot_unreadable", reason=self._logged.problem.message)

    def on_delivery(self, batches: Sequence[Samples], complete_s: float) -> None:
        """One flush of the FIFO, or one read of the history. Nothing from before `complete_s` is still to come."""
        session = self.session
        # `push` does not wait for a gyroscope.
        has_gyroscope = any(batch.sensor == "gyroscope" for batch in batches)
        push = {"accelerometer": session.push_accelerometer if has_gyroscope else session.push}
        before_s, newest_s = session.status.sampled_s, None
        for sensor, stamp_s, readings in _interleaved(batches) if has_gyroscope else batches:
            for decision in push.get(sensor, session.push_gyroscope)(stamp_s, readings):
                self._log_decision(decision)
            if sensor == "accelerometer":
                newest_s = max(float(stamp_s[-1]), newest_s or -math.inf)
        if newest_s is not None:
            self._log_stamps(before_s, newest_s)
        session.caught_up(complete_s)

    def on_gaze(self, llr: float, name: str) -> None:
        """Gaze may only lower trust, so it is netted first: else the owner's odd bad glance would add up."""
        self.session.push_evidence(self._doubts[name].net(llr), "gaze", name)

    def settle(self) -> Status:
        """Store what is due. Call it after each event."""
        session, storage, status = self.session, self._storage, self.session.status
        if status.state_due:
            storage.state = session.state_bytes()
        if status.profiles_due:
            self._log_lessons(session.profiles)
            storage.profiles = [profile.to_bytes() for profile in session.profiles]
        session.saved()
        if status.missed_rejection and not self._logged.missed_rejection:
            self._report("missed_rejection", reason=status.missed_rejection)
        if status.problem is Problem.DATE_CHANGED and status.problem is not self._logged.problem:
            self._report("date_changed")
        self._logged = status
        return status

    def _log_lessons(self, profiles: list[Profile]) -> None:
        before, self._lessons = self._lessons, self.session.counters.lessons
        for profile in profiles if self._lessons > before else ():
            if profile.to_bytes() not in self._storage.profiles:
                self._report("learned", name=profile.name)

    def _log_stamps(self, before_s: float, newest_s: float) -> None:
        if (sampled_s := self.session.status.sampled_s) == before_s:
            reason = "its samples are old, not finite, or on another clock"
            self._report("batch_dropped", sensor="accelerometer", reason=reason)
            return
        if abs(sampled_s - newest_s - self._offset_s) > CLOCK_STEP_S:
            self._report("clock_reset", sensor="accelerometer")
        self._offset_s = sampled_s - newest_s

    def _log_decision(self, decision: Decision) -> None:
        details = asdict(decision)
        del details["time_s"]  # the log has its own clock
        self._report("decision", **details)
        if decision.reason.is_fault and decision.reason is not self._fault:
            self._report("stream_fault", reason=decision.reason, advice=decision.reason.advice)
        if decision.reason.is_fault or decision.score is not None:
            self._fault = decision.reason


def _interleaved(batches: Sequence[Samples]) -> Iterator[Samples]:
    """Slices of the two sensors in turn, the gyroscope's first. Each sensor's own order is kept."""

    def slices(name: str) -> Iterator[Samples]:
        for sensor, stamp_s, readings in (batch for batch in batches if batch.sensor == name):
            cuts = np.flatnonzero(np.diff(stamp_s // SLICE_S)) + 1
            for part in zip(np.split(stamp_s, cuts), np.split(readings, cuts), strict=True):
                yield Samples(sensor, *part)

    return heapq.merge(
        slices("gyroscope"), slices("accelerometer"), key=lambda part: part.stamp_s[0] // SLICE_S
    )
