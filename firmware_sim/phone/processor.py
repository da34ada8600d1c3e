"""How long the app keeps the processor awake while the screen is off."""


class Processor:
    """Each wake-up keeps it awake for `wakeup_s`. Time that several of them share counts once."""

    def __init__(self, wakeup_s: float) -> None:
        self.wakeups, self.awake_s = 0, 0.0  # totals so far
        self._wakeup_s, self._suspends_at_s = wakeup_s, 0.0

    def wake(self, time_s: float) -> None:
        self.wakeups += 1
        self._suspends_at_s = time_s + self._wakeup_s

    def run(self, since_s: float, until_s: float, *, wake_lock: bool) -> None:
        awake_until_s = until_s if wake_lock else min(self._suspends_at_s, until_s)
        self.awake_s += max(awake_until_s - since_s, 0.0)
