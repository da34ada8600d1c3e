"""Embeddings against profiles, as log-likelihood ratios."""

import numpy as np

from gaitauth.runtime.model.calibration import Scoring
from gaitauth.runtime.model.model import Model
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.profile.prototypes import ACC_ONLY, GYRO, in_stretches
from gaitauth.runtime.terms import CARRIES

MATURE_STRETCHES = 24  # about four minutes of walking in one carry

Carries = np.ndarray | int | None  # positions in CARRIES: one per window, one for all, or None for the leg
Penalties = np.ndarray | float  # taken off the similarities: one per window, or one for all


class _Gallery:
    """Every profile's prototypes for one sensor mode and carry, stacked under the cohort for one matrix product.

    A similarity is the cosine to a profile's nearest prototype, less a term for how many it chose from, so that a
    profile that grows raises its own bar. With a cohort, a walk that is common among strangers also counts for less.
    """

    def __init__(self, sets: list[np.ndarray], cohort: np.ndarray, scoring: Scoring) -> None:
        self._scoring, self._cohort_size = scoring, len(cohort)
        self._matrix = np.concatenate([cohort, *sets]).T
        self._starts = np.cumsum([len(cohort), *map(len, sets[:-1])])
        self._bars = scoring.size_weight * np.log(np.array(list(map(len, sets)), np.float32))
        if len(cohort):
            nearest = np.array([(each @ cohort.T).max(axis=0) for each in sets])
            self._bars += scoring.profile_weight * self._crowding(nearest)

    def similarities(self, embeddings: np.ndarray) -> np.ndarray:
        """(..., size) to (..., profiles)."""
        cosines = embeddings @ self._matrix
        nearest = np.maximum.reduceat(cosines, self._starts, axis=-1) - self._bars
        if not self._cohort_size:
            return nearest
        return (
            nearest
            - self._scoring.probe_weight * self._crowding(cosines[..., : self._cohort_size])[..., None]
        )

    def _crowding(self, cosines: np.ndarray) -> np.ndarray:
        """The mean of the highest few along the last axis: how near the nearest strangers come."""
        count = min(self._scoring.cohort_neighbours, cosines.shape[-1])
        return np.add.reduce(np.sort(cosines)[..., -count:], axis=-1) / count


class Roster:
    """Profiles of `model`'s own space, made ready for scoring.

    Attributes:
        knows_carry: (carries, profiles).
        knows_stairs: (profiles,).
        reject_margins: (carries, profiles): what the test to reject adds to a score.
    """

    def __init__(self, model: Model, profiles: tuple[Profile, ...]) -> None:
        self.profiles, self._calibration, self._scoring = profiles, model.calibration, model.scoring
        self._has_gyro = np.array([profile.has_gyro for profile in profiles])
        self.any_gyro, self.all_gyro = bool(self._has_gyro.any()), bool(self._has_gyro.all())
        self.any_provisional = any(profile.provisional for profile in profiles)
        self.knows_carry = np.array([[carry in each.carries for each in profiles] for carry in CARRIES], bool)
        self.knows_stairs = np.array([each.knows_stairs for each in profiles], bool)
        self.reject_margins = np.array([self._reject_margins(carry) for carry in range(len(CARRIES))])
        self._cohort = (
            model.cohort if model.scoring.uses_cohort else np.empty((2, 0, model.embedding_size), np.float32)
        )
        self._galleries: dict[tuple[int, int, bool], _Gallery] = {}

    def llrs(
        self,
        plain: np.ndarray | None,
        gyro: np.ndarray | None,
        carries: Carries = None,
        penalties: Penalties = 0.0,
        *,
        provisional: bool = False,
    ) -> np.ndarray:
        """(..., size) embeddings to (..., profiles). `plain` may be None if `gyro` is given and `all_gyro` holds.

        With `provisional`, those prototypes count too.
        """
        if gyro is None or not self.any_gyro:
            return self._llrs(plain, ACC_ONLY, carries, penalties, provisional)
        with_gyro = self._llrs(gyro, GYRO, carries, penalties, provisional)
        if self.all_gyro:
            return with_gyro
        return np.where(
            self._has_gyro, with_gyro, self._llrs(plain, ACC_ONLY, carries, penalties, provisional)
        )

    def _llrs(
        self,
        embeddings: np.ndarray | None,
        mode: int,
        carries: Carries,
        penalties: Penalties,
        provisional: bool,
    ) -> np.ndarray:
        assert embeddings is not None
        if isinstance(carries, np.ndarray):
            scores = np.empty((len(embeddings), len(self.profiles)), np.float32)
            for carry in set(carries.tolist()):
                rows = carries == carry
                own = penalties[rows] if isinstance(penalties, np.ndarray) else penalties
                scores[rows] = self._llrs(embeddings[rows], mode, carry, own, provisional)
            return scores
        line = self._calibration.line(carries or 0, mode)
        bars = line.neutral + (penalties[:, None] if isinstance(penalties, np.ndarray) else penalties)
        return line.slope * (self._gallery(mode, carries or 0, provisional).similarities(embeddings) - bars)

    def _gallery(self, mode: int, carry: int, provisional: bool) -> _Gallery:
        key = mode, carry, provisional
        if key not in self._galleries:
            sets = []
            for each in self.profiles:
                known = each.prototypes.vectors[mode, each.prototypes.rows_for(carry)]
                extra = each.provisional if provisional else None
                sets.append(np.concatenate([known, extra.vectors[mode]]) if extra else known)
            self._galleries[key] = _Gallery(sets, self._cohort[mode], self._scoring)
        return self._galleries[key]

    def _reject_margins(self, carry: int) -> np.ndarray:
        scoring = self._scoring
        stretches = np.array([each.prototypes.stretches(carry) for each in self.profiles])
        extra = scoring.youth_margin * np.maximum(1 - stretches / MATURE_STRETCHES, 0.0)
        if carry:
            extra += scoring.off_leg_margin + scoring.mixed_carry_margin * self.knows_carry[0]
        return scoring.reject_margin + self.knows_carry[carry] * extra


def pooled(llrs: np.ndarray) -> np.ndarray:
    """(windows, profiles) to (profiles,): the better half of each 10 s, since a turn or a stumble fits nobody."""
    halves = [np.sort(each, axis=0)[len(each) // 2 :].mean(axis=0) for each in in_stretches(llrs)]
    return np.add.reduce(halves) / len(halves)
