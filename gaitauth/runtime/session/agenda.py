"""Confirmations, uses and denials that wait, at their own times, for late samples to reach them."""

import math
from bisect import insort
from enum import IntEnum
from typing import NamedTuple

MAX_WAITING = 64
USE_STEP_S = 5.0  # a use between two that are this close adds nothing, since a snatch looks back 10 s


class Kind(IntEnum):
    USE = 0
    PIN = 1
    PROOF = 2  # a confirmation with `learn`
    DENIAL = 3  # it rejects at once, and waits only to discard the walk before it

    @property
    def confirms(self) -> bool:
        return self in (Kind.PIN, Kind.PROOF)


class Event(NamedTuple):
    time_s: float
    kind: Kind
    person: int = 0


class Agenda(list[Event]):
    """In time order. When it is full the oldest is dropped, unless that is the last confirmation."""

    def add(self, event: Event) -> None:
        run = [*self[-2:], event]
        are_uses = len(run) == 3 and all(each.kind is Kind.USE for each in run)
        if are_uses and run[1].time_s <= event.time_s <= run[0].time_s + USE_STEP_S:
            self.pop()
        if len(self) == MAX_WAITING:
            del self[1 if self[0] is self.last_confirmation else 0]
        insort(self, event, key=lambda each: each.time_s)

    @property
    def next_s(self) -> float:
        return self[0].time_s if self else math.inf

    @property
    def last_confirmation(self) -> Event | None:
        return next((each for each in reversed(self) if each.kind.confirms), None)

    def overrule(self, rejected_s: float) -> int:
        """Drop the confirmations that must not clear a new rejection, and return their number.

        Only a proof from after it stays. The host took a PIN unaware of the rejection, or it would have asked for more.
        """
        kept = [
            each
            for each in self
            if not each.kind.confirms or (each.kind is Kind.PROOF and each.time_s > rejected_s)
        ]
        dropped, self[:] = len(self) - len(kept), kept
        return dropped
