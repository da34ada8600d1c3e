"""What a run leaves for its picture, thinned as it comes so that a day takes no more room than a minute."""

from typing import Any

import numpy as np

from gaitauth import State

from ..phone.sensing import READING, TRUE
from ..scenario.script import Action
from ..scenario.world import Scene
from ..simulation import Tick

BINS = 3000
LONG_REST_S, SHORTENED_S = 600.0, 30.0  # a rest of over the first is drawn as wide as the second
_NARROWEST_BIN_S = 0.02
_MARKED = ("unlock", "pin", "login", "deny", "learned")


class TimeScale:
    """Times to shares of the picture's width. Long rests are shortened, or a week's walks would be hairlines.

    Attributes:
        resumes_s: When something happens again after each long rest.
    """

    def __init__(self, scenes: list[Scene]) -> None:
        scenes = [scene for scene in scenes if scene.does.takes_time]
        self._edges_s = np.array([0.0, *(scene.end_s for scene in scenes)])
        lengths_s = np.diff(self._edges_s)
        long = (lengths_s > LONG_REST_S) & [scene.does is Action.REST for scene in scenes]
        drawn_s = np.r_[0.0, np.where(long, SHORTENED_S, lengths_s).cumsum()]
        self.drawn_s, self._shares = float(drawn_s[-1]), drawn_s / drawn_s[-1]
        self.resumes_s = self._edges_s[1:][long & ~np.r_[long[1:], False]]

    def share(self, time_s: Any) -> Any:
        return np.interp(time_s, self._edges_s, self._shares)

    def time_s(self, share: Any) -> Any:
        return np.interp(share, self._shares, self._edges_s)


class Trace:
    """A watcher for `Simulation.run`. Its arrays have a value per bin, and NaN where nothing came."""

    def __init__(self, scenes: list[Scene]) -> None:
        self.scale = TimeScale(scenes)
        count = int(np.clip(self.scale.drawn_s / _NARROWEST_BIN_S, 1, BINS))
        edges_s = self.scale.time_s(np.linspace(0, 1, count + 1))
        self.time_s, self.bin_s = edges_s[:-1], np.diff(edges_s)
        self.low_ms2, self.high_ms2, self.trust, self.gaze_llr = np.full((4, count), np.nan)
        self.states: list[tuple[float, State]] = [(0.0, State.UNKNOWN)]
        self.marks: list[tuple[float, str, str | None]] = []  # when, what, and who did it

    def __call__(self, tick: Tick) -> None:
        now = self.time_s.searchsorted(tick.time_s, "right") - 1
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
                bins = (self.time_s.searchsorted(samples[:, TRUE], "right") - 1).clip(0, now)
                size_ms2 = np.linalg.norm(samples[:, READING], axis=1)
                np.fmin.at(self.low_ms2, bins, size_ms2)
                np.fmax.at(self.high_ms2, bins, size_ms2)
