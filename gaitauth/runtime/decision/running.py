"""Running, and whether it began so soon after the phone was used that it may be a snatch."""

import math

RUNNING_SEEN, RUNNING_SURE = 2, 3  # windows in a row: to report running, and to act on it
SNATCH_S = 10.0


class RunningTracker:
    """A break of over SNATCH_S ends a run. The same break between reports ends a spell of use.

    Attributes:
        windows: How many in a row, up to the latest, looked like running.
        began_in_use: Whether the latest run began in a spell of use, or within SNATCH_S of its end.
    """

    def __init__(self) -> None:
        self.windows, self.began_in_use = 0, False
        self._ran_s = self._first_use_s = self._last_use_s = -math.inf

    def report_use(self, time_s: float) -> None:
        if abs(time_s - self._last_use_s) > SNATCH_S:
            self._first_use_s = self._last_use_s = time_s
        self._first_use_s, self._last_use_s = min(self._first_use_s, time_s), max(self._last_use_s, time_s)

    def add(self, start_s: float, end_s: float) -> None:
        """Take a window of running."""
        if start_s - self._ran_s > SNATCH_S:
            self.began_in_use = self._first_use_s <= end_s and start_s <= self._last_use_s + SNATCH_S
        self.windows, self._ran_s = self.windows + 1, end_s

    def excuse(self) -> None:
        """The owner has proved who they are, so the run under way is theirs."""
        self.windows, self.began_in_use = 0, False
