"""Putting one recording's batches back in the order in which they were sent."""

from gaitauth.live.messages import Batch

WAIT_S = 3.0  # how long later batches wait for a missing one
MAX_WAITING = 64


class Reorderer:
    """A repeat is dropped, and so is a batch that comes after its place was given up."""

    def __init__(self) -> None:
        self._next = 0
        self._waiting: dict[int, tuple[float, Batch]] = {}

    def add(self, batch: Batch, now_s: float) -> bool:
        """Whether the batch is news."""
        if batch.number < self._next or batch.number in self._waiting:
            return False
        self._waiting[batch.number] = (now_s, batch)
        return True

    def release(self, now_s: float) -> list[Batch]:
        ready = []
        while self._waiting:
            first = min(self._waiting)
            since_s = min(arrived_s for arrived_s, _ in self._waiting.values())
            if first > self._next and now_s < since_s + WAIT_S and len(self._waiting) <= MAX_WAITING:
                break
            ready.append(self._waiting.pop(first)[1])
            self._next = first + 1
        return ready
