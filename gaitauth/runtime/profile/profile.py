"""One person's enrolled walk. It is biometric data, and holds no raw samples."""

from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path

from gaitauth.runtime.envelope import Envelope
from gaitauth.runtime.errors import InputError, ProfileError
from gaitauth.runtime.files import write_atomically
from gaitauth.runtime.profile.formats import Body, Role, Template
from gaitauth.runtime.profile.prototypes import Prototypes, most_enrolled, most_pending
from gaitauth.runtime.terms import CARRIES, Carry

MAX_NAME_LENGTH = 200
# Only walking on the leg counts, since a move drops the older prototypes, which are all from a pocket.
STRETCHES_TO_MOVE = 4
_ENVELOPE = Envelope("profile", b"GAITPROF", version=3)


def check_name(name: str) -> None:
    if not (isinstance(name, str) and name.strip() and len(name) <= MAX_NAME_LENGTH):
        raise InputError(f"a name is text of 1 to {MAX_NAME_LENGTH} characters, not {name!r:.60}")


@dataclass(frozen=True)
class Profile:
    """Immutable: `learn` and `undo` return a new one.

    Attributes:
        space_id: The embedding space of the model that scores it.
        lessons: How many times it has learned since enrolment.
        previous: The prototypes before the last lesson, if that can be undone.
        upgrade: What it has learned in a newer model's space, until that is enough to move there.
        previous_upgrade: The same before the last lesson.
        moved_from: The space of `previous`, if the last lesson moved it to a newer model.
        provisional: Vouched walks that did not fit. They stop rejections, and accept nobody.
        previous_provisional: The same before the last lesson.
    """

    name: str
    space_id: str
    prototypes: Prototypes
    lessons: int = 0
    previous: Prototypes | None = None
    _: KW_ONLY
    upgrade: Template | None = None
    previous_upgrade: Template | None = None
    moved_from: str | None = None
    provisional: Prototypes | None = None
    previous_provisional: Prototypes | None = None

    def __post_init__(self) -> None:
        check_name(self.name)
        for known, provisional in (
            (self.prototypes, self.provisional),
            (self.previous, self.previous_provisional),
        ):
            if provisional and (known is None or provisional.size != known.size):
                raise ValueError("its provisional prototypes do not match the others")

    @property
    def has_gyro(self) -> bool:
        """Whether most of it was recorded with a gyroscope. If not, scoring ignores that sensor."""
        return self.prototypes.has_gyro

    @property
    def carries(self) -> tuple[Carry, ...]:
        """Those that it knows, provisional ones aside. If its model does not tell them, the leg."""
        known = {
            *(self.prototypes.carries or [0]),
            *(self.upgrade.prototypes.carries if self.upgrade else ()),
        }
        return tuple(CARRIES[carry] for carry in sorted(known))

    @property
    def walking_s(self) -> float:
        """How much walking went into it; to about 10 s if its model does not tell carries."""
        return self.prototypes.walking_s

    @property
    def provisional_s(self) -> float:
        """How much walking waits for a second vouched walk to fit it."""
        return self.provisional.walking_s if self.provisional else 0.0

    @property
    def knows_stairs(self) -> bool:
        return any(self.prototypes.on_stairs) or bool(self.upgrade and any(self.upgrade.prototypes.on_stairs))

    def taught(
        self, lesson: Prototypes | None, newer: Template | None = None, to_move: int = STRETCHES_TO_MOVE
    ) -> "Profile":
        """`lesson` is in this profile's space, and `newer` is the same walk in a newer model's.

        The profile moves there once that holds `to_move` stretches on the leg.
        """
        known = self.prototypes
        # At the first lesson, pin the enrolment's prototypes.
        known = replace(known, pinned=known.pinned or min(len(known), most_enrolled(known.size)))
        learned = replace(
            self,
            prototypes=known.joined(lesson) if lesson else known,
            lessons=self.lessons + 1,
            previous=self.prototypes,
            previous_upgrade=self.upgrade,
            previous_provisional=self.provisional,
            moved_from=None,
        )
        if newer is None:
            return learned
        gathered = newer.prototypes
        if self.upgrade and self.upgrade.space_id == newer.space_id:
            gathered = self.upgrade.prototypes.joined(gathered)
        if gathered.stretches(CARRIES.index(Carry.LEG)) < to_move:
            gathered = gathered.condensed(most_pending(gathered.size))
            return replace(learned, upgrade=Template(newer.space_id, gathered))
        return replace(
            learned,
            space_id=newer.space_id,
            prototypes=gathered,
            upgrade=None,
            provisional=None,
            moved_from=self.space_id,
        )

    def denied(self) -> "Profile":
        """Without what is provisional, which `undo` cannot bring back either."""
        return replace(self, provisional=None, previous_provisional=None)

    def undo(self) -> "Profile":
        """The profile as it was before its last lesson, and so before any move that the lesson made."""
        if self.previous is None:
            raise ProfileError(f"the profile of {self.name!r} has no lesson to undo")
        space_id, lessons = self.moved_from or self.space_id, max(self.lessons - 1, 0)
        return Profile(
            self.name,
            space_id,
            self.previous,
            lessons,
            upgrade=self.previous_upgrade,
            provisional=self.previous_provisional,
        )

    def to_bytes(self, key: bytes | None = None) -> bytes:
        """At most 64 kB. With a 32-byte `key`, encrypted and authenticated."""
        before = self.moved_from or self.space_id
        sets = {
            Role.CURRENT: (self.space_id, self.prototypes),
            Role.PREVIOUS: (before, self.previous),
            Role.PROVISIONAL: (self.space_id, self.provisional),
            Role.PREVIOUS_PROVISIONAL: (before, self.previous_provisional),
        }
        templates = {role: Template(space_id, each) for role, (space_id, each) in sets.items() if each}
        upgrades = {Role.UPGRADE: self.upgrade, Role.PREVIOUS_UPGRADE: self.previous_upgrade}
        templates |= {role: each for role, each in upgrades.items() if each}
        return _ENVELOPE.wrap(Body(self.name, self.lessons, dict(sorted(templates.items()))).to_bytes(), key)

    @classmethod
    def from_bytes(cls, data: bytes, key: bytes | None = None) -> "Profile":
        wrapped = _ENVELOPE.unwrap(data, key)
        try:
            body = Body.from_bytes(wrapped, _ENVELOPE.version_of(data))
            current, previous = body.templates[Role.CURRENT], body.templates.get(Role.PREVIOUS)
            sets = {role: each.prototypes for role, each in body.templates.items()}
            return cls(
                body.name,
                current.space_id,
                current.prototypes,
                body.lessons,
                sets.get(Role.PREVIOUS),
                upgrade=body.templates.get(Role.UPGRADE),
                previous_upgrade=body.templates.get(Role.PREVIOUS_UPGRADE),
                moved_from=previous.space_id if previous and previous.space_id != current.space_id else None,
                provisional=sets.get(Role.PROVISIONAL),
                previous_provisional=sets.get(Role.PREVIOUS_PROVISIONAL),
            )
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
            raise ProfileError(f"the profile is malformed: {error!r}") from error

    def save(self, path: Path | str, key: bytes | None = None, *, overwrite: bool = False) -> None:
        """Write atomically, readable by the file's owner alone."""
        write_atomically(path, self.to_bytes(key), overwrite=overwrite, private=True)

    @classmethod
    def load(cls, path: Path | str, key: bytes | None = None) -> "Profile":
        return _ENVELOPE.load(path, key, cls.from_bytes)
