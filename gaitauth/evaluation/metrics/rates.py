"""Shares and rates that carry their counts and 95% intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gaitauth.evaluation.metrics.errors import Interval, mean_interval, poisson_interval
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.reporting.page import percent


class Tallied:
    """A ratio that keeps each person's numerator and denominator, so that two models' can be paired."""

    tallies: dict[str, tuple[float, float]]  # not a field, so it stays out of the JSON

    def by_person(self, above: ArrayLike, below: ArrayLike, people: Sequence[str] | np.ndarray) -> Self:
        names, person = np.unique(np.asarray(people, str), return_inverse=True)
        sums = (np.bincount(person, np.asarray(each, float)).tolist() for each in (above, below))
        object.__setattr__(self, "tallies", dict(zip(names.tolist(), zip(*sums, strict=True), strict=True)))
        return self


@dataclass(frozen=True)
class Share(Tallied):
    """`count` of `trials`. The interval comes from resampling people; both are None without trials."""

    count: int
    trials: int
    share: float | None
    interval: Interval | None

    @classmethod
    def of(cls, happened: ArrayLike, people: Sequence[str] | np.ndarray) -> "Share":
        flags = np.asarray(happened, bool)
        count, trials = int(flags.sum()), flags.size
        if not trials:
            interval = None
        elif 0 < count < trials:
            interval = mean_interval(flags, people)
        else:  # resampling would claim certainty where every trial went the same way
            bound = min(poisson_interval(0, trials)[1], 1.0)
            interval = (1 - bound, 1.0) if count else (0.0, bound)
        return cls(count, trials, count / trials if trials else None, interval).by_person(
            flags, np.ones(trials), people
        )

    def __str__(self) -> str:
        return percent(self.share, self.interval)


@dataclass(frozen=True)
class Rate(Tallied):
    """`count` events in `hours`, with a Poisson interval; both are None without hours."""

    count: int
    hours: float
    per_hour: float | None
    interval: Interval | None

    @classmethod
    def of(cls, counts: Sequence[int], hours: Sequence[float], people: Sequence[str]) -> "Rate":
        count, total = sum(counts), sum(hours)
        rate = (
            cls(count, total, count / total, poisson_interval(count, total))
            if total
            else cls(count, 0, None, None)
        )
        return rate.by_person(counts, hours, people)

    def __str__(self) -> str:
        if self.interval is None:
            return "–"
        low, high = self.interval
        return f"{self.per_hour:.1f} ({low:.1f}–{high:.1f}); {self.count} in {self.hours:.2f} h"


@dataclass(frozen=True)
class Errors:
    """Verification at one threshold. The intervals resample the owners of the profiles."""

    threshold: float
    false_accepts: Share
    false_rejects: Share

    @classmethod
    def at(cls, table: ScoreTable, threshold: float) -> "Errors":
        owners = np.broadcast_to(np.array(table.people), table.scores.shape)
        return cls(
            threshold,
            Share.of(table.impostor >= threshold, owners[table.is_impostor]),
            Share.of(table.genuine < threshold, owners[table.is_genuine]),
        )
