"""When an acceptance runs out."""

import math
import time

AT_FIRST_SAMPLE = math.inf  # the time of a confirmation that came before any clock was known
CLAIM_TOLERANCE_S = 1.0
MAX_SKEW_S = 10.0  # batching explains a time this far from the samples'; beyond it, the clock is another


class Lapse:
    """The time of each person's latest evidence, on the samples' clock.

    A host's time that lies ahead of the samples is only a *claim*: they may have stopped, or its clock may be
    wrong. A claim answers questions about the `lapse_s` that follow it, until the next sample shows the true time.

    Attributes:
        heard_s: The time of the last evidence from another signal.
    """

    def __init__(self, people: int, lapse_s: float) -> None:
        self.lapse_s, self.heard_s = lapse_s, AT_FIRST_SAMPLE
        self._evidence_s = [-math.inf] * people
        self._claims_s: dict[int, float] = {}

    def renew(self, person: int, end_s: float) -> None:
        """A window that ended at `end_s` was evidence for `person`."""
        self._evidence_s[person] = max(self._evidence_s[person], end_s)

    def claim(self, person: int, time_s: float, sampled_s: float) -> None:
        """The host gave evidence for `person` at `time_s`, when the last sample was at `sampled_s`."""
        self._evidence_s[person] = max(self._evidence_s[person], min(time_s, sampled_s))
        if time_s > sampled_s:
            self._claims_s[person] = time_s

    def confirm(self, person: int, time_s: float, sampled_s: float) -> None:
        """A claim that replaces all earlier evidence, for anyone."""
        self._evidence_s = [-math.inf] * len(self._evidence_s)
        self._claims_s.clear()
        self.claim(person, time_s, sampled_s)

    def settle(self, next_sample_s: float) -> None:
        """Turn claims into evidence, clamped to this sample's time."""
        for person, claim_s in self._claims_s.items():
            self._evidence_s[person] = max(self._evidence_s[person], min(claim_s, next_sample_s))
        self._claims_s.clear()

    def hear(self, time_s: float, sampled_s: float) -> bool:
        """Whether to take another signal's report.

        With no samples, one out-of-date report is ignored. Two in a row mean that its clock was reset.
        """
        heard_s, self.heard_s = self.heard_s, time_s
        if sampled_s == -math.inf and time_s + self.lapse_s < heard_s < AT_FIRST_SAMPLE:
            return False
        self._claims_s = {
            person: time_s if claim_s == AT_FIRST_SAMPLE else claim_s
            for person, claim_s in self._claims_s.items()
        }
        return True

    def overdue(self, time_s: float) -> list[int]:
        """The people for whom the `lapse_s` before `time_s` holds no evidence."""
        return [person for person in range(len(self._evidence_s)) if self._is_overdue(person, time_s)]

    def _is_overdue(self, person: int, time_s: float) -> bool:
        claim_s = self._claims_s.get(person, -math.inf)
        if claim_s == AT_FIRST_SAMPLE:
            return time_s > self.lapse_s
        is_claimed = claim_s - CLAIM_TOLERANCE_S <= time_s <= claim_s + self.lapse_s
        return not is_claimed and self._evidence_s[person] < time_s - self.lapse_s


class Stopwatch:
    """The host's own time. Its monotonic clock stops in sleep and its date can be set back, so the longer counts."""

    def __init__(self) -> None:
        self._started_s = time.monotonic(), time.time()

    @property
    def elapsed_s(self) -> float:
        return max(time.monotonic() - self._started_s[0], time.time() - self._started_s[1])
