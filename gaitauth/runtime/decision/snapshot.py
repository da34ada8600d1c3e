"""What must outlive a restart: a rejection, and doubt. It holds no acceptance, time, samples or embeddings."""

import json
import math
import struct
from dataclasses import dataclass

from gaitauth.runtime.decision.trust import State
from gaitauth.runtime.envelope import Envelope
from gaitauth.runtime.errors import ProfileError
from gaitauth.runtime.fields import FieldReader, pack_text

_ENVELOPE = Envelope("snapshot", b"GAITSNAP", version=2)
_STATES = tuple(State)


@dataclass(frozen=True)
class Snapshot:
    """The formats also have room for a holder and two times, which are left empty and ignored."""

    space_id: str
    is_rejected: bool
    standings: dict[str, float]

    def to_bytes(self, key: bytes | None) -> bytes:
        state = _STATES.index(State.REJECTED if self.is_rejected else State.UNKNOWN)
        parts = [
            pack_text(self.space_id),
            pack_text(""),
            struct.pack("<BddI", state, math.nan, math.nan, len(self.standings)),
            *(pack_text(name) + struct.pack("<d", min(each, 0.0)) for name, each in self.standings.items()),
        ]
        return _ENVELOPE.wrap(b"".join(parts), key)

    @classmethod
    def from_bytes(cls, data: bytes, key: bytes | None) -> "Snapshot":
        body = _ENVELOPE.unwrap(data, key)
        try:
            snapshot = (
                cls._from_format_1(body) if _ENVELOPE.version_of(data) == 1 else cls._from_format_2(body)
            )
            if not all(map(math.isfinite, snapshot.standings.values())):
                raise ValueError("a number is not finite")
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise ProfileError(f"the snapshot is malformed: {error!r}") from error
        return snapshot

    @classmethod
    def _from_format_1(cls, body: bytes) -> "Snapshot":
        values = json.loads(body)
        return cls(values["space_id"], State(values["state"]) is State.REJECTED, values["levels"])

    @classmethod
    def _from_format_2(cls, body: bytes) -> "Snapshot":
        fields = FieldReader(body)
        space_id, _ = fields.text(), fields.text()
        state, _, _, people = fields.numbers("BddI")
        standings = {fields.text(): fields.numbers("d")[0] for _ in range(people)}
        fields.finish()
        return cls(space_id, _STATES[state] is State.REJECTED, standings)
