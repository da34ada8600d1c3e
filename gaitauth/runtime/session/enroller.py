"""Making a profile from a stream of samples, over one walk or several."""

import math
import struct
import warnings
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from gaitauth.runtime.arguments import finite
from gaitauth.runtime.decision.identification import window_llrs
from gaitauth.runtime.decision.scoring import Roster, pooled
from gaitauth.runtime.decision.vouching import VOUCH_WITHIN_S
from gaitauth.runtime.envelope import Envelope
from gaitauth.runtime.errors import (
    CarryWarning,
    GyroscopeWarning,
    ImplausibleWalkError,
    NotEnoughWalkingError,
    ProfileError,
    TwoWalkersWarning,
)
from gaitauth.runtime.fields import FieldReader, pack_bytes, pack_text
from gaitauth.runtime.model.context import ContextTracker, SteadinessTracker
from gaitauth.runtime.model.model import Model, require_model
from gaitauth.runtime.model.walking import Walking, embed_walking, prototypes_of
from gaitauth.runtime.profile.enrolment import (
    MIN_ENROLMENT_S,
    OFF_LEG,
    TWO_WALKERS,
    fault_in,
    holds_two_walkers,
)
from gaitauth.runtime.profile.profile import Profile, check_name
from gaitauth.runtime.profile.prototypes import GYRO, STRETCH, Prototypes, most_enrolled
from gaitauth.runtime.signal.stream import SampleStream
from gaitauth.runtime.signal.windows import Window
from gaitauth.runtime.terms import CARRIES, Carry, Reason

TARGET_S = 60.0
MAX_STREAMED_S = 600.0
WALK_GAP_S = 20.0  # a longer pause ends a walk
MAX_PROBATION = 4  # stretches
GYROSCOPE_LEFT_OUT = "a faulty gyroscope was left out, so the accelerometer is used alone"
_ENVELOPE = Envelope("enrolment", b"GAITENRL", version=1)


@dataclass(frozen=True)
class Progress:
    """
    Attributes:
        reason: "not walking", "too short" or "ready"; or else the fault that keeps the samples from counting.
        warning: A sentence for the user about two walkers, a phone off the leg, or a gyroscope left out.
        unvouched_s: Of the latest walk, which is unlike the first and counts only if it is vouched for.
        gyro_fault: Why a gyroscope was left out of some of the walking.
    """

    walking_s: float
    fraction: float
    reason: Reason
    warning: str | None = None
    unvouched_s: float = 0.0
    gyro_fault: Reason | None = None

    @property
    def done(self) -> bool:
        return self.reason is Reason.READY


class Enroller:
    """Enrols from a stream. It is ready after `target_s` of walking, and keeps the first ten minutes.

    Each stretch of 10 s is left out if a faulty sensor or a machine made it. The first walk lasts until a pause
    after 15 s of walking. A later stretch counts if it fits the walking before it, or is vouched for.
    """

    _part_counts: bool
    _part_has_two_walkers: bool

    def __init__(self, model: Model, name: str = "owner", *, target_s: float = TARGET_S) -> None:
        check_name(name)
        self.model, self.name = require_model(model), name
        target_s = MAX_STREAMED_S if target_s == math.inf else finite(target_s, "target_s")
        self.target_s = min(max(MIN_ENROLMENT_S, target_s), MAX_STREAMED_S)
        self._resume(None, 0.0)
        self._windows = self._off_leg_windows = 0
        self._two_walkers = False
        self._gyro_fault: Reason | None = None

    def reset_clock(self) -> None:
        """Accept samples from a clock that has restarted. The walking so far is kept."""
        self._stream = SampleStream(framing=self.model.framing)
        self._tracker = ContextTracker(self.model.framing, self.model.scoring)
        self._steadiness_tracker, self._steadiness = SteadinessTracker(self.model.framing.window_s), math.nan
        self._last_walking_s = -math.inf
        self._stream_fault: Reason | None = None
        self.resting_windows = 0  # in a row, up to the latest

    def push(self, time_s: ArrayLike, acc: ArrayLike, gyro: ArrayLike | None = None) -> Progress:
        return self._take(self._stream.push(time_s, acc, gyro))

    def push_accelerometer(self, time_s: ArrayLike, acc: ArrayLike) -> Progress:
        return self._take(self._stream.push_accelerometer(time_s, acc))

    def push_gyroscope(self, time_s: ArrayLike, gyro: ArrayLike) -> Progress:
        return self._take(self._stream.push_gyroscope(time_s, gyro))

    def vouch(self, time_s: float) -> None:
        """The walker gave a strong proof. Counts the latest walk, if it ended within the minute before."""
        is_recent = 0 <= finite(time_s, "time_s") - self._last_walking_s <= VOUCH_WITHIN_S
        if is_recent and self._part and not (self._part_counts or self._part_has_two_walkers):
            self._part_counts = True
            self._end_walk()

    @property
    def progress(self) -> Progress:
        framing, walking_s = self.model.framing, self._walking_s
        walking = self._stream.resampled_s < self._last_walking_s + framing.window_s + framing.hop_s
        reason = (
            self._stream_fault or self._implausible or (Reason.TOO_SHORT if walking else Reason.NOT_WALKING)
        )
        cautions = (
            self._holds_two_walkers and TWO_WALKERS,
            self._is_off_leg and OFF_LEG,
            self._gyro_fault and GYROSCOPE_LEFT_OUT,
        )
        return Progress(
            walking_s,
            min(walking_s / self.target_s, 1.0),
            Reason.READY if walking_s >= self.target_s else reason,
            next((each for each in cautions if each), None),
            0.0 if self._part_counts else self._part_s,
            self._gyro_fault,
        )

    def finish(self) -> Profile:
        """The profile so far; 15 s of walking is the least."""
        profile = self.profile()
        if self._holds_two_walkers:
            warnings.warn(TWO_WALKERS, TwoWalkersWarning, stacklevel=2)
        if self._is_off_leg:
            warnings.warn(OFF_LEG, CarryWarning, stacklevel=2)
        if self._gyro_fault:
            warnings.warn(f"{GYROSCOPE_LEFT_OUT}: {self._gyro_fault.advice}", GyroscopeWarning, stacklevel=2)
        return profile

    def profile(self) -> Profile:
        """As `finish`, for a host that reads `progress.warning` in place of Python's warnings."""
        progress, prototypes = self.progress, self._prototypes()
        if prototypes is None or progress.walking_s < MIN_ENROLMENT_S:
            raise (ImplausibleWalkError if self._implausible else NotEnoughWalkingError)(
                f"enrolment needs {MIN_ENROLMENT_S:.0f} s of walking and has {progress.walking_s:.1f} s: "
                + (progress.reason.advice or "keep walking")
            )
        return Profile(self.name, self.model.space_id, prototypes)

    def snapshot(self, key: bytes | None = None) -> bytes:
        """The walking that counts, for `restore` after a restart. It is biometric data, and holds no samples."""
        prototypes = self._prototypes() if self._part else self._earlier  # some of it has passed a check
        walking_s = self._walking_s if self._part else self._earlier_s
        tallies = struct.pack(
            "<dIIB", walking_s, self._windows, self._off_leg_windows, self._holds_two_walkers
        )
        profile = Profile(self.name, self.model.space_id, prototypes).to_bytes() if prototypes else b""
        return _ENVELOPE.wrap(tallies + pack_text(self._gyro_fault or "") + pack_bytes(profile), key)

    def restore(self, data: bytes, key: bytes | None = None) -> None:
        """Go on from a snapshot, in place of the walking so far."""
        fields = FieldReader(_ENVELOPE.unwrap(data, key))
        try:
            walking_s, windows, off_leg_windows, two_walkers = fields.numbers("dIIB")
            gyro_fault, stored = fields.reason(), fields.sized()
            fields.finish()
            if not (0 < walking_s < math.inf if stored else walking_s == 0):
                raise ValueError("its walking time is out of range")
        except ValueError as error:
            raise ProfileError(f"the enrolment is malformed: {error}") from error
        profile = Profile.from_bytes(stored) if stored else None
        model = self.model
        if profile and (profile.space_id, profile.prototypes.size) != (model.space_id, model.embedding_size):
            raise ProfileError("the enrolment was made with another model")
        self._resume(profile.prototypes if profile else None, walking_s)
        self._windows, self._off_leg_windows = windows, off_leg_windows
        self._two_walkers, self._gyro_fault = bool(two_walkers), gyro_fault

    def _resume(self, earlier: Prototypes | None, earlier_s: float) -> None:
        self._earlier, self._earlier_s = earlier, earlier_s
        self._is_first_walk = earlier_s < MIN_ENROLMENT_S
        self._begin_part(counts=self._is_first_walk)
        self._unchecked: list[tuple[Window, Walking, float]] = []  # each with the time that it adds
        self._implausible: Reason | None = None  # why the last stretch that was checked is left out
        self._probation = 0  # how many more must pass before one counts
        self.reset_clock()

    def _begin_part(self, counts: bool) -> None:
        """A part is a run of checked stretches in one walk. All of them count, or none does."""
        self._part: list[tuple[Walking, float]] = []
        self._part_s, self._part_counts, self._part_has_two_walkers = 0.0, counts, False

    @property
    def _tail(self) -> list[tuple[Walking, float]]:
        """Windows short of a stretch share the verdict of the stretch before them."""
        return [] if self._implausible else [each[1:] for each in self._unchecked]

    @property
    def _walking_s(self) -> float:
        latest_s = sum((added_s for _, added_s in self._tail), self._part_s)
        return self._earlier_s + (latest_s if self._part_counts else 0.0)

    @property
    def _is_off_leg(self) -> bool:
        return self._off_leg_windows >= max(STRETCH, self._windows / 2)

    @property
    def _holds_two_walkers(self) -> bool:
        return self._two_walkers or (self._part_counts and self._part_has_two_walkers)

    def _prototypes(self) -> Prototypes | None:
        every, windows = self._earlier, self._part + self._tail if self._part_counts else []
        if windows:
            latest = prototypes_of([_as_walk(windows)])
            every = every.appended(latest) if every else latest
            every = every.condensed(most_enrolled(every.size))
        if every and self._gyro_fault:  # it was faulty for some seconds before that was noticed
            plain = every.data[: len(every.data) // 2]
            every = replace(every, data=2 * plain, with_gyro=(False,) * len(every))
        return every

    def _end_part(self, next_counts: bool) -> None:
        self._two_walkers = self._holds_two_walkers
        self._earlier, self._earlier_s = self._prototypes(), self._walking_s
        self._begin_part(next_counts)

    def _end_walk(self) -> None:
        self._end_part(next_counts=False)
        self._is_first_walk, self._unchecked = False, []

    def _take(self, windows: list[Window]) -> Progress:
        for window in windows:
            self._stream_fault = window.reason if window.reason and window.reason.is_fault else None
            self.resting_windows = self.resting_windows + 1 if window.samples is None else 0
            if window.samples is None or self._walking_s >= MAX_STREAMED_S:
                continue
            if len(walk := embed_walking(self.model, [window], tracker=self._tracker)):
                self._add(window, walk)
        return self.progress

    def _add(self, window: Window, walk: Walking) -> None:
        since_s, self._last_walking_s = window.end_s - self._last_walking_s, window.end_s
        if since_s > WALK_GAP_S and self._walking_s >= MIN_ENROLMENT_S:
            self._end_walk()
        self._steadiness = self._steadiness_tracker.add(
            window.end_s, window.has_gyro, walk.embeddings[GYRO, 0]
        )
        self._windows += 1
        self._off_leg_windows += walk.carries is not None and CARRIES[walk.carries[0]] is not Carry.LEG
        self._gyro_fault = window.gyro_fault or self._gyro_fault
        self._unchecked.append((window, walk, min(since_s, walk.window_s)))
        if len(self._unchecked) == STRETCH:
            self._check_stretch()

    def _check_stretch(self) -> None:
        # A faulty sensor passes the check now and then, so for each stretch that fails, drop one later one that passes.
        if fault := fault_in(window for window, _, _ in self._unchecked):
            self._implausible, self._probation = fault, min(self._probation + 1, MAX_PROBATION)
        elif self._probation:
            self._probation -= 1
        else:
            self._implausible = None
        stretch, self._unchecked = self._tail, []
        if not stretch:
            return
        counts = self._is_first_walk or self._fits(_as_walk(stretch))
        if counts != self._part_counts or self._part_s >= MAX_STREAMED_S:
            self._end_part(counts)
        self._part += stretch
        self._part_s = sum((added_s for _, added_s in stretch), self._part_s)
        self._part_has_two_walkers = holds_two_walkers(self.model, _as_walk(self._part))

    def _fits(self, stretch: Walking) -> bool:
        """Whether it is in a known carry, and scores enough against the earlier walking to name its walker."""
        assert self._earlier is not None
        model = self.model
        roster = Roster(model, (Profile(self.name, model.space_id, self._earlier),))
        knows_carry = stretch.carries is None or roster.knows_carry[stretch.carries[-1], 0]
        if not knows_carry or (model.scoring.steadiness_weight and math.isnan(self._steadiness)):
            return False
        llrs = window_llrs(roster, stretch, model.scoring.steadiness_penalty(self._steadiness))
        return pooled(llrs).item() >= model.calibration.match_llr


def _as_walk(windows: list[tuple[Walking, float]]) -> Walking:
    """On a clock of walking time, since the samples' may have restarted."""
    walks, added_s = zip(*windows, strict=True)
    return Walking.concatenate(list(walks), np.cumsum(added_s))
