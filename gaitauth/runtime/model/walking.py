"""The walking in a recording, embedded; and why there is none, when there is none."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from gaitauth.runtime.arguments import expect
from gaitauth.runtime.model.context import ContextTracker, SteadinessTracker
from gaitauth.runtime.model.encoder import EMBEDDING
from gaitauth.runtime.model.model import Model, require_model
from gaitauth.runtime.profile.prototypes import ACC_ONLY, GYRO, Prototypes
from gaitauth.runtime.signal.framing import DEFAULT_FRAMING, Framing
from gaitauth.runtime.signal.recording import MAX_STEP_S, MIN_RATE_HZ, SLOWEST_HZ, Recording
from gaitauth.runtime.signal.resampling import MARGIN_S
from gaitauth.runtime.signal.windows import GRAVITY_RANGE_MS2, MIN_MOTION, Window, windows_of, without_gyro
from gaitauth.runtime.terms import CARRIES, Reason

SHORTEST_PART = 3  # windows; fewer are too noisy to stand for a walk
_WINDOWS_AT_ONCE = 256
_WINDOW_AXES = dict.fromkeys(("end_s", "has_gyro", "carries", "clarity", "on_stairs"), 0) | {
    "embeddings": 1,
    "mirrored": 1,
}
_MIRROR = np.array([-1, -1, -1, 1, 1, 1], np.float32)
_MAX_BODY_MS2 = 60.0  # even jumping stays below it


@dataclass(frozen=True, eq=False)
class Walking:
    """Walking windows in time order.

    Attributes:
        end_s: (n,) when each ends.
        embeddings: (2, n, size), ACC_ONLY and GYRO. Where `has_gyro` is False the two are equal.
        carries: (n,) positions in CARRIES; None if the model does not tell.
        clarity, on_stairs: (n,) as in a `Context`; None if the model does not tell stairs.
        mirrored: Like `embeddings`, of the mirrored windows; None unless they were asked for.
        gyro_fault: Why a gyroscope was left out of some of them.
    """

    end_s: np.ndarray
    embeddings: np.ndarray
    has_gyro: np.ndarray
    carries: np.ndarray | None = None
    window_s: float = DEFAULT_FRAMING.window_s
    clarity: np.ndarray | None = None
    on_stairs: np.ndarray | None = None
    mirrored: np.ndarray | None = None
    gyro_fault: Reason | None = None

    def __len__(self) -> int:
        return len(self.end_s)

    def __getitem__(self, rows: slice | np.ndarray) -> "Walking":
        columns: dict[str, Any] = {
            name: column[:, rows] if axis else column[rows]
            for name, axis in _WINDOW_AXES.items()
            if (column := getattr(self, name)) is not None
        }
        return replace(self, **columns)

    @classmethod
    def concatenate(cls, walks: list["Walking"], end_s: np.ndarray | None = None) -> "Walking":
        """Parts of one walk, on one clock."""
        columns: dict[str, Any] = {
            name: np.concatenate(parts, axis)
            for name, axis in _WINDOW_AXES.items()
            if (parts := [column for walk in walks if (column := getattr(walk, name)) is not None])
        }
        gyro_fault = next((walk.gyro_fault for walk in walks if walk.gyro_fault), None)
        whole = cls(**columns, window_s=walks[0].window_s, gyro_fault=gyro_fault)
        return whole if end_s is None else replace(whole, end_s=end_s)

    @classmethod
    def joined(cls, walks: list["Walking"]) -> "Walking":
        """One after another, with their clocks shifted apart."""
        steps = [np.diff(walk.end_s, prepend=walk.end_s[:1] - 2 * walk.window_s) for walk in walks]
        return cls.concatenate(walks, np.concatenate(steps).cumsum())

    def by_carry(self) -> list["Walking"]:
        """In the order of CARRIES. One person looks like another in each."""
        carries = self.carries
        return (
            [self] if carries is None else [self[carries == each] for each in sorted(set(carries.tolist()))]
        )

    @cached_property
    def steadiness(self) -> np.ndarray:
        """(n,) as a stream would measure it, with NaN where it could not yet."""
        recorded = np.where(self.has_gyro[:, None], self.embeddings[GYRO], self.embeddings[ACC_ONLY])
        add = SteadinessTracker(self.window_s).add
        return np.array(list(map(add, self.end_s.tolist(), self.has_gyro.tolist(), recorded)))

    @property
    def walking_s(self) -> float:
        """The time that the windows cover."""
        return float(np.minimum(np.diff(self.end_s, prepend=-np.inf), self.window_s).sum())

    @property
    def spans_s(self) -> list[tuple[float, float]]:
        runs = np.split(self.end_s, np.flatnonzero(np.diff(self.end_s) > self.window_s + MARGIN_S) + 1)
        return [(float(run[0] - self.window_s), float(run[-1])) for run in runs if len(run)]


@dataclass(frozen=True, eq=False)
class Embeddings:
    """A recording's walking windows, a row each.

    Attributes:
        time_s: (n,) when each ends, on the recording's clock.
        vectors: (n, size) of unit length, made with the gyroscope where there was one.
        carry: (n,) "leg", "trunk" or "arm"; None in each row if the model does not tell.
    """

    time_s: np.ndarray
    vectors: np.ndarray
    carry: np.ndarray


def embed(model: Model, recording: Recording) -> Embeddings:
    """The embedding of each window of `recording` that is walking."""
    walk = embed_recording(model, recording, both_modes=False)
    carry = np.full(len(walk), None) if walk.carries is None else np.array(CARRIES)[walk.carries]
    return Embeddings(walk.end_s, walk.embeddings[GYRO], carry)


def prototypes_of(walks: list[Walking]) -> Prototypes:
    # Summarise each walk apart, or a short one in the hand would be relabelled with a long one's carry.
    first, *others = (
        Prototypes.from_windows(walk.embeddings, walk.has_gyro, walk.carries, walk.walking_s, walk.on_stairs)
        for walk in [walk for walk in walks if len(walk) >= SHORTEST_PART] or [Walking.joined(walks)]
    )
    for each in others:
        first = first.joined(each)
    return first


def mirrored(samples: np.ndarray) -> np.ndarray:
    """(..., 6) samples with the acceleration negated: the walk's mirror image, as from the other leg.

    It is also how an iPhone signs the acceleration.
    """
    return samples * _MIRROR


def embed_walking(
    model: Model,
    windows: Iterable[Window],
    *,
    both_modes: bool = True,
    mirror: bool = False,
    tracker: ContextTracker | None = None,
) -> Walking:
    """Embed in batches, keeping the windows that are walking. A `tracker` carries on from earlier windows.

    Without `both_modes`, a window with a gyroscope is embedded once and its ACC_ONLY row repeats its GYRO row.
    """
    tracker = tracker or ContextTracker(model.framing, model.scoring)
    moving, parts = (window for window in windows if window.samples is not None), []
    while batch := list(islice(moving, _WINDOWS_AT_ONCE)):
        parts.append(_embed_batch(model, batch, tracker, both_modes, mirror))
    parts = parts or [_embed_batch(model, [], tracker, both_modes, mirror)]
    return parts[0] if len(parts) == 1 else Walking.concatenate(parts)


def _embed_batch(
    model: Model, windows: list[Window], tracker: ContextTracker, both_modes: bool, mirror: bool
) -> Walking:
    samples = np.array([each.samples for each in windows], np.float32).reshape(-1, model.window, 6)
    outputs = model.encode(samples)
    rows = np.flatnonzero(model.is_walking(outputs))
    walking, samples = [windows[row] for row in rows], samples[rows]
    has_gyro = np.array([each.has_gyro for each in walking], bool)
    contexts = [
        tracker.add(each.end_s, each.has_gyro, outputs, row)
        for each, row in zip(walking, rows.tolist(), strict=True)
    ]

    def in_both_modes(samples: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
        both = np.stack([embeddings] * 2)
        if both_modes and has_gyro.any():
            both[ACC_ONLY, has_gyro] = model.embed(without_gyro(samples[has_gyro]))[0]
        return both

    images = mirrored(samples) if mirror and model.scoring.mirror_penalty is not None else None
    return Walking(
        np.array([each.end_s for each in walking]),
        in_both_modes(samples, outputs[EMBEDDING][rows]),
        has_gyro,
        np.array([each.carry for each in contexts], int) if model.tells_carry else None,
        model.framing.window_s,
        np.array([each.clarity for each in contexts]) if model.tells_stairs else None,
        np.array([each.on_stairs for each in contexts], bool) if model.tells_stairs else None,
        None if images is None else in_both_modes(images, model.embed(images)[0]),
        next((each.gyro_fault for each in walking if each.gyro_fault), None),
    )


def embed_recording(
    model: Model, recording: Recording, *, both_modes: bool = True, mirror: bool = False
) -> Walking:
    """Find and embed a recording's walking."""
    require_model(model)
    windows = windows_of(expect(recording, Recording, "read_recording(path)"), model.framing)
    return embed_walking(model, windows, both_modes=both_modes, mirror=mirror)


def why_no_walking(recording: Recording, framing: Framing = DEFAULT_FRAMING) -> str:
    """The likeliest cause, and its cure."""
    if recording.duration_s < framing.window_s + MARGIN_S:
        return f"it lasts only {recording.duration_s:.1f} s; record a walk of 30 s or more"
    if recording.rate_hz < SLOWEST_HZ:
        return (
            f"its rate is {recording.rate_hz:.3g} Hz and at least {MIN_RATE_HZ:g} Hz is needed; "
            "record at 50 Hz or more, and give time in seconds"
        )
    size = float(np.median(np.linalg.norm(recording.acc, axis=1)))
    reasons = Counter(window.reason for window in windows_of(recording, framing))
    commonest = reasons.most_common(1)[0][0] if reasons else None
    if commonest is not Reason.DEAD_SENSOR and not GRAVITY_RANGE_MS2[0] < size < _MAX_BODY_MS2:
        return f"its acceleration is typically {size:.3g}, not about 9.8; give it in m/s² with gravity"
    if recording.acc.var(axis=0).sum() < MIN_MOTION:
        return "the phone lay still; walk with it in a pocket"
    if not np.ptp(recording.acc, axis=0).all():
        return "one axis of the accelerometer never changes; check the sensor and the columns"
    if not reasons or commonest is Reason.GAPS:
        return f"it has a gap of over {MAX_STEP_S} s in every window; keep the logging app awake"
    return (commonest and commonest.advice) or (
        "the motion does not look like walking; walk steadily with the phone in a pocket"
    )
