"""Finding fixations and saccades by speed, with two thresholds. Blinks belong to neither."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from gaitauth.gaze.trial import MIN_SAMPLES, GazeTrial

SMOOTHING_S = 0.014
ONSET_DEG_S = 25.0
PEAK_DEG_S = 60.0
OSCILLATION_S = 0.020
BLINK_MARGIN_S = 0.050
MIN_FIXATION_S = 0.050


class EventKind(StrEnum):
    FIXATION = "fixation"
    SACCADE = "saccade"


@dataclass(frozen=True)
class Event:
    """Samples `start` up to, but not including, `stop` of a trial."""

    kind: EventKind
    start: int
    stop: int


def segment(trial: GazeTrial) -> list[Event]:
    """The trial's events, in order. A saccade includes its oscillation; slow pursuit counts as fixation."""
    trial.check_rate()
    if len(trial) < MIN_SAMPLES:
        return []
    speed = np.hypot(*velocity_deg_s(trial).T)
    lost = np.isnan(speed) | trial.after_gap
    left_out = _widen(lost, round(BLINK_MARGIN_S / trial.step_s))
    moving = np.zeros(len(trial), dtype=bool)
    events = []
    for start, stop in _bursts(speed, round(OSCILLATION_S / trial.step_s)):
        moving[start:stop] = True
        # Fast movement that runs into lost tracking is the eyelid, not the eye.
        if not left_out[start:stop].any():
            events.append(Event(EventKind.SACCADE, start, stop))
    events += [
        Event(EventKind.FIXATION, start, stop)
        for start, stop in _runs(~moving & ~left_out)
        if (stop - start) * trial.step_s >= MIN_FIXATION_S
    ]
    return sorted((event for event in events if _is_usable(event, trial)), key=lambda event: event.start)


def velocity_deg_s(trial: GazeTrial) -> np.ndarray:
    """(sample, 2): the Savitzky-Golay derivative, NaN beside lost samples."""
    half = max(2, round((SMOOTHING_S / trial.step_s - 1) / 2))
    offsets = np.arange(-half, half + 1)
    slope = offsets / (offsets @ offsets * trial.step_s)
    padded = trial.xy_deg[np.arange(-half, len(trial) + half).clip(0, len(trial) - 1)]
    return np.column_stack([np.correlate(axis, slope) for axis in padded.T])


def _bursts(speed: np.ndarray, bridged: int) -> list[tuple[int, int]]:
    """Runs above the onset speed, joined across short lulls, that reach the peak speed."""
    joined: list[tuple[int, int]] = []
    for start, stop in _runs(speed > ONSET_DEG_S):
        if joined and start - joined[-1][1] < bridged:
            joined[-1] = (joined[-1][0], stop)
        elif speed[start:stop].max() > PEAK_DEG_S:
            joined.append((start, stop))
    return joined


def _is_usable(event: Event, trial: GazeTrial) -> bool:
    """A live eye never holds perfectly still: that is a frozen tracker."""
    xy_deg = trial.xy_deg[event.start : event.stop]
    return len(xy_deg) >= MIN_SAMPLES and bool((xy_deg != xy_deg[0]).any())


def _runs(flags: np.ndarray) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _widen(flags: np.ndarray, samples: int) -> np.ndarray:
    return np.convolve(flags, np.ones(2 * samples + 1))[samples : samples + len(flags)] > 0
