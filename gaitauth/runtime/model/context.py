"""What a walking window says beside its embedding. One window is noisy, so each is read with those before it."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from gaitauth.runtime.model.calibration import Scoring
from gaitauth.runtime.model.encoder import CARRY, EMBEDDING, STAIRS, Outputs
from gaitauth.runtime.signal.framing import Framing

POOLED_WINDOWS = 4  # for the carry
STEADINESS_PAIRS, STEADINESS_REACH_S = 4, 12.0
# From the end of one window of a pair to the end of the other, in windows. Power saving leaves 1.5.
PAIR_SPACING = (0.99, 1.75)
STAIRS_PROBABILITY = 0.5


class Context(NamedTuple):
    """
    Attributes:
        carry: A position in CARRIES; None if the model does not tell.
        steadiness: NaN until it can be measured.
        clarity: From 0 to 1: the probability of level ground, lowered in turns. 1 if the model does not tell stairs.
        on_stairs: Told on the leg only.
    """

    carry: int | None
    steadiness: float
    clarity: float
    on_stairs: bool


class SteadinessTracker:
    """Steadiness is the mean cosine between recent pairs of windows that share no samples.

    On a walk that is unlike its training data, the network gives every window much the same embedding, whoever
    walks. So high steadiness predicts that strangers will score high too.
    """

    def __init__(self, window_s: float) -> None:
        self._nearest_s, self._farthest_s = (window_s * each for each in PAIR_SPACING)
        self._windows: deque[tuple[float, object, np.ndarray]] = deque()
        self._pairs: deque[tuple[float, float]] = deque(maxlen=STEADINESS_PAIRS)

    def add(self, end_s: float, view: object, embedding: np.ndarray) -> float:
        """Only windows with an equal `view`, such as the sensors used, are paired."""
        while self._windows and end_s - self._windows[0][0] > self._farthest_s:
            self._windows.popleft()
        for earlier_s, earlier_view, earlier in reversed(self._windows):
            if end_s - earlier_s > self._nearest_s and earlier_view == view:
                self._pairs.append((end_s, float(embedding.dot(earlier))))
                break
        self._windows.append((end_s, view, embedding))
        cosines = [cosine for at_s, cosine in self._pairs if end_s - at_s < STEADINESS_REACH_S]
        return sum(cosines) / len(cosines) if cosines else math.nan


class ContextTracker:
    """Takes the walking windows of one stream or recording, in time order."""

    def __init__(self, framing: Framing, scoring: Scoring) -> None:
        self._hop_s, self._scoring = framing.hop_s, scoring
        self._steadiness = SteadinessTracker(framing.window_s)
        self._carries: deque[tuple[float, list[float]]] = deque()
        self._previous: tuple[float, object, np.ndarray] = (-math.inf, None, np.empty(0))

    def add(self, end_s: float, view: object, outputs: Outputs, row: int = 0) -> Context:
        embedding = outputs[EMBEDDING][row]
        steadiness = self._steadiness.add(end_s, view, embedding)
        carry = self._pooled_carry(end_s, outputs[CARRY][row].tolist()) if CARRY in outputs else None
        if STAIRS not in outputs:
            return Context(carry, steadiness, 1.0, False)
        stairs = outputs[STAIRS].item(row)
        # The network also takes some brisk level walks for stairs, but those are steady.
        on_stairs = (
            not carry and stairs > STAIRS_PROBABILITY and steadiness < self._scoring.typical_steadiness
        )
        return Context(carry, steadiness, self._clarity(end_s, view, embedding, stairs), on_stairs)

    def _pooled_carry(self, end_s: float, probabilities: list[float]) -> int:
        self._carries.append((end_s, probabilities))
        while self._carries[0][0] < end_s - (POOLED_WINDOWS - 0.5) * self._hop_s:
            self._carries.popleft()
        totals = list(map(sum, zip(*[row for _, row in self._carries], strict=True)))
        return totals.index(max(totals))

    def _clarity(self, end_s: float, view: object, embedding: np.ndarray, stairs: float) -> float:
        """A pause or a NaN does not lower it, so neither can weaken the evidence against a thief."""
        previous_s, previous_view, previous = self._previous
        clarity, (erratic, steady) = 1 - stairs, self._scoring.steady_range
        if end_s - previous_s < 1.5 * self._hop_s and view == previous_view:
            clarity *= min(max((float(embedding.dot(previous)) - erratic) / (steady - erratic), 0.0), 1.0)
        self._previous = end_s, view, embedding
        return clarity if 0 <= clarity <= 1 else 1.0
