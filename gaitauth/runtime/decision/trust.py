"""The two sequential tests that turn evidence into a state."""

import math
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, TypeVar

import numpy as np

from gaitauth.runtime.model.calibration import Preset, Scoring

FADE_WINDOWS = 4  # in an unfamiliar carry, the most that it takes to spend all credit

Evidence = TypeVar("Evidence", float, np.ndarray)  # of one window, or of many


class State(StrEnum):
    UNKNOWN = "unknown"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


def _bounded(evidence: Evidence, low: float, high: float) -> Evidence:
    """Clamp, with NaN going to `low`."""
    if isinstance(evidence, np.ndarray):
        return np.fmin(np.fmax(evidence, low), high)
    return min(evidence, high) if evidence > low else low


def evidence_to_accept(scores: Evidence, preset: Preset, scoring: Scoring) -> Evidence:
    evidence = scoring.window_weight * scores + (preset.bias - scoring.accept_margin)
    return _bounded(evidence, -scoring.most_credit_lost, scoring.evidence_range[1])


def evidence_to_reject(lenient: Evidence, preset: Preset, scoring: Scoring, clarity: Any = 1.0) -> Evidence:
    """`lenient` are scores plus this test's margins. The upper bound comes after the weight for clarity."""
    worst, best = scoring.evidence_range
    weight = 1 - (1 - scoring.unclear_weight) * (1 - clarity)
    return _bounded(
        weight * _bounded(scoring.window_weight * lenient + preset.bias, worst, math.inf), worst, best
    )


class Trust:
    """Each test is a capped sum of evidence for each person: Page's CUSUM for a change of walker.

    The caps keep a thief from spending what the owner saved up. Between the two tests lies `unknown`, so the
    leniency that spares an owner a rejection does not carry a stranger to acceptance. The sums are lists,
    since a phone has few profiles and a numpy call costs more than a loop over those.

    Attributes:
        credits: The test to accept. It accepts at the preset's `accept`, and that ends at 0.
        standings: The test to reject, between the preset's `reject` and `ceiling`. Below 0 it is doubt.
    """

    def __init__(self, people: int, preset: Preset) -> None:
        self.preset = preset
        self.credits, self.standings = [0.0] * people, [0.0] * people
        self.state = State.UNKNOWN
        self.holder: int | None = None  # set exactly while accepted
        # Every added profile is one more chance for a stranger to resemble someone.
        self._crowd = math.log(people)
        self._accept = preset.accept + self._crowd
        self._most_credit = preset.ceiling - preset.reject + self._crowd

    @property
    def value(self) -> float:
        """From 0 to 1: the likeliest person's share of the most credit."""
        return 0.0 if self.state is State.REJECTED else self.credits[self.likeliest] / self._most_credit

    @property
    def is_full(self) -> bool:
        return self.holder is not None and self.credits[self.holder] >= self._most_credit

    @property
    def likeliest(self) -> int:
        return self.credits.index(max(self.credits)) if self.holder is None else self.holder

    def handicap(self, person: int) -> float:
        """log(profiles) for all but the holder. It is taken off every window, since a look-alike scores high in all."""
        return 0.0 if person == self.holder else self._crowd

    def add(self, to_accept: Sequence[float], to_reject: Sequence[float]) -> None:
        if self.state is State.REJECTED:
            return
        preset, holder, credits, standings = self.preset, self.holder, self.credits, self.standings
        for person, gain in enumerate(to_accept):
            floor, cap = preset.reject, self._most_credit
            if holder is not None and person != holder:
                floor = 0.0  # anyone enrolled may be handed the phone next, so they gather no doubt meanwhile
                if to_accept[holder] > max(gain, 0.0):
                    cap = self._accept / 2  # keeps a look-alike below acceptance while the holder fits better
            credits[person] = min(max(credits[person] + gain, 0.0), cap)
            standings[person] = min(max(standings[person] + to_reject[person], floor), preset.ceiling)
        best = max(credits)
        is_holder_out = holder is not None and standings[holder] <= preset.reject
        if max(standings) <= (0.0 if is_holder_out else preset.reject):
            self.reject()
        elif best >= self._accept and (holder is None or best > credits[holder]):
            self.state, self.holder = State.ACCEPTED, credits.index(best)
        elif holder is not None and (is_holder_out or credits[holder] <= 0):
            self.lapse([holder])

    def accept(self, person: int) -> None:
        self.credits, self.standings = [0.0] * len(self.credits), [0.0] * len(self.credits)
        self.credits[person], self.standings[person] = self._most_credit, self.preset.ceiling
        self.state, self.holder = State.ACCEPTED, person

    def reject(self) -> None:
        self.state, self.holder = State.REJECTED, None

    def resume(self, standings: list[float]) -> None:
        """Take up the doubt in earlier standings, and end an acceptance."""
        pairs = zip(self.standings, standings, strict=True)
        self.standings = [min(now, max(earlier, self.preset.reject), 0.0) for now, earlier in pairs]
        self.lapse()

    def lapse(self, people: Iterable[int] | None = None) -> None:
        """Forget the credit of these people, or of all. Doubt stays, or a thief could try again after every rest."""
        for person in range(len(self.credits)) if people is None else people:
            self.credits[person] = 0.0
            if person == self.holder:
                self.state, self.holder = State.UNKNOWN, None

    def fade(self) -> None:
        """Spend credit, and add no doubt."""
        self.credits = [credit - self._most_credit / FADE_WINDOWS for credit in self.credits]
        self.lapse([person for person, credit in enumerate(self.credits) if credit < 1e-9])
