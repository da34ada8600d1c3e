"""A profile's body in each released format. docs/profiles.md gives the layouts."""

import json
import struct
from dataclasses import dataclass
from enum import IntEnum

from gaitauth.runtime.fields import FieldReader, pack_text
from gaitauth.runtime.profile.prototypes import Prototypes

NO_CARRY = 255


class Role(IntEnum):
    """What a set of prototypes is to its profile."""

    CURRENT = 0
    PREVIOUS = 1
    UPGRADE = 2
    PREVIOUS_UPGRADE = 3
    PROVISIONAL = 4
    PREVIOUS_PROVISIONAL = 5


@dataclass(frozen=True)
class Template:
    """Prototypes, with the embedding space that they lie in."""

    space_id: str
    prototypes: Prototypes


@dataclass(frozen=True)
class Body:
    name: str
    lessons: int
    templates: dict[Role, Template]

    def to_bytes(self) -> bytes:
        """In the newest format."""
        parts = [pack_text(self.name), struct.pack("<IB", self.lessons, len(self.templates))]
        for role, template in self.templates.items():
            each = template.prototypes
            parts += [
                bytes([role]),
                pack_text(template.space_id),
                struct.pack("<HHI", each.size, len(each), each.walking_ms),
                bytes([*each.weights, *each.with_gyro, *(each.carries or [NO_CARRY] * len(each))]),
                struct.pack("<H", each.pinned) + bytes([*each.on_stairs, *each.ages]),
                each.data,
            ]
        return b"".join(parts)

    @classmethod
    def from_bytes(cls, data: bytes, version: int) -> "Body":
        fields = FieldReader(data)
        body = cls._from_format_1(fields) if version == 1 else cls._from_fields(fields, version)
        fields.finish()
        return body

    @classmethod
    def _from_format_1(cls, fields: FieldReader) -> "Body":
        header, templates = json.loads(fields.take(*fields.numbers("I"))), {}
        for role, each in enumerate(header["sets"]):
            weights, with_gyro = tuple(map(int, each["weights"])), tuple(map(bool, each["with_gyro"]))
            prototypes = Prototypes(fields.take(2 * len(weights) * header["size"]), weights, with_gyro)
            templates[(Role.CURRENT, Role.PREVIOUS)[role]] = Template(str(header["space_id"]), prototypes)
        return cls(header["name"], int(header["lessons"]), templates)

    @classmethod
    def _from_fields(cls, fields: FieldReader, version: int) -> "Body":
        name, (lessons, sets) = fields.text(), fields.numbers("IB")
        templates: dict[Role, Template] = {}
        for _ in range(sets):
            role, space_id = Role(*fields.numbers("B")), fields.text()
            size, count, walking_ms = fields.numbers("HHI")
            weights, with_gyro, carries = (tuple(fields.take(count)) for _ in range(3))
            pinned = fields.numbers("H")[0] if version >= 3 else 0
            on_stairs, ages = (tuple(fields.take(count if version >= 3 else 0)) for _ in range(2))
            if role <= max(templates, default=-1):
                raise ValueError("its sets are out of order")
            prototypes = Prototypes(
                fields.take(2 * count * size),
                weights,
                tuple(map(bool, with_gyro)),
                () if set(carries) == {NO_CARRY} else carries,
                walking_ms,
                tuple(map(bool, on_stairs)),
                ages,
                pinned,
            )
            templates[role] = Template(space_id, prototypes)
        return cls(name, lessons, templates)
