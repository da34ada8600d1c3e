"""What a run leaves for its picture, thinned as it comes so that a day takes no more room than a minute."""

import numpy as np

from gaitauth import State

from ..phone.sensing import READING, TRUE
from ..simulation import Tick

BINS = 3000
_NARROWEST_BIN_S = 0.02
_MARKED = ("unlock", "pin", "login", "deny", "learned")


class Trace:
    """A watcher for `Simulation.run`. Its arrays have a value per bin, and NaN where nothing came."""

    def __init__(self, duration_s: float) -> None:
        count = int(np.clip(duration_s / _NARROWEST_BIN_S, 1, BINS))
        self.bin_s = duration_s / count
        self.time_s = self.bin_s * np.arange(count)
        self.low_ms2, self.high_ms2, self.trust, self.gaze_llr = np.full((4, count), np.nan)
        self.states: list[tuple[float, State]] = [(0.0, State.UNKNOWN)]
        self.marks: list[tuple[float, str, str | None]] = []  # when, what, and who did it

    def __call__(self, tick: Tick) -> None:
        now = min(int(tick.time_s / self.bin_s), len(self.time_s) - 1)
        self.trust[now] = tick.status.trust
        for kind, details in tick.events:
            if kind == "state":
                self.states.append((tick.time_s, details["state"]))
            elif kind == "gaze":
                self.gaze_llr[now] = details["llr"]
            elif kind in _MARKED:
                self.marks.append((tick.time_s, details.get("by", kind), details.get("who")))
        for sensor, samples in tick.batches:
            if sensor == "accelerometer":
                bins = np.minimum(samples[:, TRUE] // self.bin_s, now).astype(int)
                size_ms2 = np.linalg.norm(samples[:, READING], axis=1)
                np.fmin.at(self.low_ms2, bins, size_ms2)
                np.fmax.at(self.high_ms2, bins, size_ms2)
