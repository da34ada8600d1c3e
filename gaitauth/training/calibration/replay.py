"""The two tests of a phone with one profile, replayed on scores. It is `Trust`, for many walks at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitauth.runtime.model.calibration import Preset
from gaitauth.runtime.model.model import Model
from gaitauth.training.calibration.trials import Trial

USUAL = "balanced"
DEADLINE_S, HORIZON_S = 30.0, 60.0


class States(NamedTuple):
    """(windows, walks) each: the state after every window. Where neither holds, it is unknown."""

    accepted: np.ndarray
    rejected: np.ndarray


def replayed(evidence: np.ndarray, preset: Preset, *, logged_in: bool) -> States:
    """Take (2, windows, walks) of evidence to accept and to reject. A confirmation answers each rejection."""
    most_credit = preset.ceiling - preset.reject
    accepted, rejected = np.empty(evidence.shape, bool)
    held = np.full(evidence.shape[2], logged_in)
    credit, standing = most_credit * held, preset.ceiling * held
    for window, (to_accept, to_reject) in enumerate(zip(*evidence, strict=True)):
        credit = np.clip(credit + to_accept, 0.0, most_credit)
        standing = np.minimum(standing + to_reject, preset.ceiling)
        out = rejected[window] = standing <= preset.reject
        held = (credit >= preset.accept) | (held & (credit > 0)) | out
        accepted[window] = held & ~out
        credit[out], standing[out] = most_credit, preset.ceiling
    return States(accepted, rejected)


class Replay:
    """Every owner's walk, and a minute of it against each other profile. A shorter walk is repeated for that."""

    def __init__(self, trials: Sequence[Trial], model: Model, preset: Preset | None = None) -> None:
        presets, self._hop_s = model.calibration.presets, model.framing.hop_s
        self._preset = preset or presets.get(USUAL) or next(iter(presets.values()))
        self._lengths = np.array([len(trial.walk) for trial in trials])
        self._owners, thefts, familiar = np.zeros((2, self._lengths.max(), len(trials))), [], []
        minute = np.arange(int(HORIZON_S / self._hop_s) - 1)
        for number, trial in enumerate(trials):
            evidence, length = trial.evidence(model, self._preset), len(trial.walk)
            self._owners[:, :length, number] = evidence[..., trial.owner]
            thefts.append(np.delete(evidence[:, minute % length], trial.owner, axis=2))
            familiar.append(np.delete(trial.familiar.mean(axis=0) >= 0.5, trial.owner))
        self._thefts, self._familiar = np.concatenate(thefts, axis=2), np.concatenate(familiar)
        self.hours, self.thefts = float(self._lengths.sum() * self._hop_s / 3600), self._thefts.shape[2]

    @property
    def false_rejections(self) -> int:
        return int(replayed(self._owners, self._preset, logged_in=False).rejected.sum())

    @property
    def walking_accepted(self) -> float:
        """The share of the owners' windows, after a login."""
        accepted = replayed(self._owners, self._preset, logged_in=True).accepted
        return float(accepted[np.arange(len(accepted))[:, None] < self._lengths].mean())

    @property
    def thieves_caught(self) -> float:
        """The share that is rejected within 30 s of a login, of those in a carry that the profile knows."""
        in_time = self._thefts[:, : int(DEADLINE_S / self._hop_s) - 1, self._familiar]
        caught = replayed(in_time, self._preset, logged_in=True).rejected.any(axis=0)
        return float(caught.mean()) if caught.size else 0.0

    @property
    def cold_accepts(self) -> float:
        """The share of strangers whom a fresh phone ever accepts."""
        accepted, rejected = replayed(self._thefts, self._preset, logged_in=False)
        return float((accepted & (rejected.cumsum(axis=0) == 0)).any(axis=0).mean())
