"""What a session remembers across a restart, apart from its profiles. docs/session.md gives the layout."""

import math
import struct
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from gaitauth.runtime.decision.trust import State
from gaitauth.runtime.envelope import Envelope
from gaitauth.runtime.errors import ProfileError
from gaitauth.runtime.fields import FieldReader, pack_bytes, pack_text
from gaitauth.runtime.session.agenda import MAX_WAITING, Agenda, Event, Kind
from gaitauth.runtime.session.status import Counters
from gaitauth.runtime.session.timeline import Now
from gaitauth.runtime.terms import Reason

_ENVELOPE = Envelope("session's state", b"GAITSESS", version=1)


class StoredEnrolment(NamedTuple):
    start_s: float
    deadline_s: float
    target_s: float
    name: str
    snapshot: bytes


@dataclass(frozen=True)
class Stored:
    """`snapshot` is the authenticator's, and is empty exactly when nobody is enrolled."""

    now: Now
    sampled_s: float
    offsets_s: tuple[float, float]
    rejected_s: float | None
    missed_rejection: Reason | None
    counters: Counters
    agenda: Agenda
    snapshot: bytes
    enrolment: StoredEnrolment | None

    def to_bytes(self, key: bytes | None) -> bytes:
        counters, enrolment = self.counters, self.enrolment
        parts = [
            struct.pack("<5d", *self.now, self.sampled_s, *self.offsets_s),
            struct.pack("<Bd", self.rejected_s is not None, self.rejected_s or 0.0),
            pack_text(self.missed_rejection or ""),
            struct.pack(
                "<4Id", *(counters.unlocks[each] for each in State), counters.lessons, counters.walking_s
            ),
            bytes([len(counters.rejections)]),
            *(pack_text(reason) + struct.pack("<I", count) for reason, count in counters.rejections.items()),
            bytes([len(self.agenda)]),
            *(struct.pack("<dBI", *event) for event in self.agenda),
            pack_bytes(self.snapshot),
            bytes([enrolment is not None]),
        ]
        if enrolment:
            parts += [
                struct.pack("<3d", *enrolment[:3]),
                pack_text(enrolment.name),
                pack_bytes(enrolment.snapshot),
            ]
        return _ENVELOPE.wrap(b"".join(parts), key)

    @classmethod
    def from_bytes(cls, data: bytes, key: bytes | None) -> "Stored":
        fields = FieldReader(_ENVELOPE.unwrap(data, key))
        try:
            stored = cls._read(fields)
            fields.finish()
        except ValueError as error:
            raise ProfileError(f"the session's state is malformed: {error}") from error
        return stored

    @classmethod
    def _read(cls, fields: FieldReader) -> "Stored":
        def numbers(codes: str) -> tuple:
            values = fields.numbers(codes)
            if not all(map(math.isfinite, values)):
                raise ValueError("a number is not finite")
            return values

        steady_s, wall_s, sampled_s, acc_offset_s, gyro_offset_s, is_rejected, rejected_s = numbers("5dBd")
        missed_rejection, (*unlocks, lessons, walking_s) = fields.reason(), numbers("4Id")
        rejections = {Reason(fields.text()): numbers("I")[0] for _ in range(*numbers("B"))}
        events = [numbers("dBI") for _ in range(*numbers("B"))]
        if len(events) > MAX_WAITING:
            raise ValueError("too many confirmations wait")
        snapshot, enrolment = fields.sized(), None
        if numbers("B")[0]:
            start_s, deadline_s, target_s = numbers("3d")
            enrolment = StoredEnrolment(start_s, deadline_s, target_s, fields.text(), fields.sized())
        return cls(
            Now(steady_s, wall_s),
            sampled_s,
            (acc_offset_s, gyro_offset_s),
            rejected_s if is_rejected else None,
            missed_rejection,
            Counters(
                +Counter(dict(zip(State, unlocks, strict=True))), Counter(rejections), lessons, walking_s
            ),
            Agenda(Event(time_s, Kind(kind), person) for time_s, kind, person in events),
            snapshot,
            enrolment,
        )
