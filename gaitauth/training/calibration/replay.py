"""The sequential test of a phone with one profile, replayed on scores. It is `Trust`, for many walks at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gaitauth.runtime.decision.trust import evidence_to_reject
from gaitauth.runtime.model.calibration import Calibration, Preset, Scoring
from gaitauth.runtime.model.model import Model
from gaitauth.training.calibration.trials import Trial

DEADLINE_S, HORIZON_S = 30.0, 60.0


def false_rejections(
    traces: Iterable[np.ndarray],
    preset: Preset,
    scoring: Scoring = Scoring(),
    clarity: Sequence[np.ndarray] | None = None,
) -> int:
    """Replay owners' per-window scores. Each rejection is answered by a confirmation and its grace."""
    count = 0
    for number, trace in enumerate(traces):
        level, grace = 0.0, 0
        for step in evidence_to_reject(
            trace.ravel(), preset, scoring, clarity[number] if clarity else 1.0
        ).tolist():
            if (grace := grace - 1) < 0:
                level = min(level + step, preset.ceiling)
            if level <= preset.reject:
                count, level, grace = count + 1, preset.ceiling, 16
    return count


def levels(
    thefts: np.ndarray, start: float, preset: Preset, scoring: Scoring, clarity: np.ndarray | float = 1.0
) -> np.ndarray:
    """(windows, walks) of scores to the level after each window. A rejected walk stays at minus infinity."""
    level, found = np.full(thefts.shape[1], start), []
    for step in evidence_to_reject(thefts, preset, scoring, clarity):
        level = np.minimum(level + step, preset.ceiling)
        level[level <= preset.reject] = -np.inf
        found.append(level)
    return np.array(found)


@dataclass(frozen=True)
class Replay:
    """
    Attributes:
        owners: Each owner's scores, a window at a time.
        thefts: (windows, thefts): a minute of an impostor's walk. A shorter one is repeated to fill it.
        owner_clarity, theft_clarity: Of the same windows.
    """

    owners: list[np.ndarray]
    thefts: np.ndarray
    scoring: Scoring
    hop_s: float
    owner_clarity: list[np.ndarray] | None = None
    theft_clarity: np.ndarray | float = 1.0

    @classmethod
    def of(
        cls, trials: Sequence[Trial], model: Model, calibration: Calibration, minutes: int = 1
    ) -> "Replay":
        """A long walk gives up to `minutes` separate thefts."""
        minute, owners, thefts, clarity = np.arange(int(HORIZON_S / model.framing.hop_s) - 1), [], [], []
        for trial in trials:
            llrs = trial.llrs(calibration)
            owners.append(llrs[:, trial.owner])
            for start in range(0, max(len(llrs) - len(minute), 0) + 1, len(minute))[:minutes]:
                rows = (start + minute) % len(llrs)
                thefts.append(np.delete(llrs[rows], trial.owner, axis=1))
                clarity.append(np.delete(trial.clarity[rows], trial.owner, axis=1))
        own = [trial.clarity[:, trial.owner] for trial in trials]
        return cls(owners, np.hstack(thefts), model.scoring, model.framing.hop_s, own, np.hstack(clarity))

    @property
    def hours(self) -> float:
        return sum(map(len, self.owners)) * self.hop_s / 3600

    def false_rejections(self, preset: Preset) -> int:
        return false_rejections(self.owners, preset, self.scoring, self.owner_clarity)

    def delays_s(self, preset: Preset) -> np.ndarray:
        """From a hand-over at full trust to the rejection; infinite if there is none."""
        caught = np.isinf(self._levels(preset.ceiling, preset))
        return np.where(caught[-1], (caught.argmax(axis=0) + 2) * self.hop_s, np.inf)

    def thieves_caught(self, preset: Preset) -> float:
        return float(np.mean(self.delays_s(preset) <= DEADLINE_S))

    def cold_accepts(self, preset: Preset) -> float:
        """The share of impostors whom a fresh phone accepts."""
        return float(np.mean(self._levels(0.0, preset).max(axis=0) >= preset.accept))

    def _levels(self, start: float, preset: Preset) -> np.ndarray:
        return levels(self.thefts, start, preset, self.scoring, self.theft_clarity)
