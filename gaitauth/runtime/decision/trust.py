"""The two sequential tests that turn evidence into a state."""

import math
from enum import StrEnum

import numpy as np

from gaitauth.runtime.model.calibration import Preset, Scoring

FADE_WINDOWS = 4  # in an unfamiliar carry, the most that it takes to spend all credit


class State(StrEnum):
    UNKNOWN = "unknown"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


def evidence_to_accept(scores: np.ndarray, preset: Preset, scoring: Scoring) -> np.ndarray:
    evidence = scoring.window_weight * scores + (preset.bias - scoring.accept_margin)
    return np.fmin(
        np.fmax(evidence, -scoring.most_credit_lost), scoring.evidence_range[1]
    )  # a NaN is the worst


def evidence_to_reject(
    lenient: np.ndarray, preset: Preset, scoring: Scoring, clarity: np.ndarray | float = 1.0
) -> np.ndarray:
    """`lenient` are scores with the margins of this test. A strong match may reach the best, though unclear."""
    worst, best = scoring.evidence_range
    weight = 1 - (1 - scoring.unclear_weight) * (1 - clarity)
    return np.fmin(weight * np.fmax(scoring.window_weight * lenient + preset.bias, worst), best)


class Trust:
    """Each test is a capped sum of evidence for each person: Page's CUSUM for a change of walker.

    The caps keep a thief from spending what the owner saved up. Between the two tests lies `unknown`, so the
    leniency that spares an owner a rejection does not carry a stranger to acceptance.

    Attributes:
        credits: The test to accept. It accepts at the preset's `accept`, and that ends at 0.
        standings: The test to reject, between the preset's `reject` and `ceiling`. Below 0 it is doubt.
    """

    def __init__(self, people: int, preset: Preset) -> None:
        self.preset = preset
        self.credits, self.standings = np.zeros(people), np.zeros(people)
        self.state = State.UNKNOWN
        self.holder: int | None = None  # set exactly while accepted
        # Every added profile is one more chance for a stranger to resemble someone.
        self._crowd = math.log(people)
        self._accept = preset.accept + self._crowd
        self._most_credit = preset.ceiling - preset.reject + self._crowd

    @property
    def value(self) -> float:
        """From 0 to 1: the likeliest person's share of the most credit."""
        return 0.0 if self.state is State.REJECTED else self.credits.item(self.likeliest) / self._most_credit

    @property
    def is_full(self) -> bool:
        return self.holder is not None and self.credits.item(self.holder) >= self._most_credit

    @property
    def likeliest(self) -> int:
        return int(self.credits.argmax()) if self.holder is None else self.holder

    @property
    def handicaps(self) -> np.ndarray:
        """log(profiles) for all but the holder. It comes off every window, since a look-alike fits all of them."""
        handicaps = np.full(len(self.credits), self._crowd)
        if self.holder is not None:
            handicaps[self.holder] = 0.0
        return handicaps

    def add(self, to_accept: np.ndarray, to_reject: np.ndarray) -> None:
        if self.state is State.REJECTED:
            return
        preset, holder = self.preset, self.holder
        credits = self.credits = np.minimum(np.maximum(self.credits + to_accept, 0.0), self._most_credit)
        standings = self.standings = np.minimum(
            np.maximum(self.standings + to_reject, preset.reject), preset.ceiling
        )
        if holder is not None and len(credits) > 1:
            # Anyone enrolled may be handed the phone next, so the others gather no doubt meanwhile.
            own = standings[holder]
            np.maximum(standings, 0.0, out=standings)
            standings[holder] = own
            if to_accept[holder] > 0:
                # Nor does a look-alike catch up with the holder while the holder fits better.
                rivals = to_accept < to_accept[holder]
                credits[rivals] = np.minimum(credits[rivals], self._accept / 2)
        best, top_standing = int(credits.argmax()), standings.item(standings.argmax())
        is_holder_out = holder is not None and standings.item(holder) <= preset.reject
        if top_standing <= (0.0 if is_holder_out else preset.reject):
            self.reject()
        elif credits.item(best) >= self._accept and (
            holder is None or credits.item(best) > credits.item(holder)
        ):
            self.state, self.holder = State.ACCEPTED, best
        elif holder is not None and (is_holder_out or credits.item(holder) <= 0):
            self.lapse(np.arange(len(credits)) == holder)

    def accept(self, person: int) -> None:
        self.credits[:] = self.standings[:] = 0.0
        self.credits[person], self.standings[person] = self._most_credit, self.preset.ceiling
        self.state, self.holder = State.ACCEPTED, person

    def reject(self) -> None:
        self.state, self.holder = State.REJECTED, None

    def resume(self, standings: list[float]) -> None:
        """Take up the doubt in earlier standings, and end an acceptance."""
        self.standings = np.minimum(self.standings, np.clip(standings, self.preset.reject, 0.0))
        self.lapse()

    def lapse(self, people: np.ndarray | None = None) -> None:
        """Forget the credit of those marked, or of all. Doubt stays, or a thief could try again after every rest."""
        self.credits[slice(None) if people is None else people] = 0.0
        if self.holder is not None and (people is None or people[self.holder]):
            self.state, self.holder = State.UNKNOWN, None

    def fade(self) -> None:
        """Spend credit, and add no doubt."""
        self.credits = self.credits - self._most_credit / FADE_WINDOWS
        self.lapse(self.credits < 1e-9)
