"""What a host chooses to make of a phone that is moved, or run with."""

from dataclasses import dataclass
from enum import StrEnum

from gaitauth.runtime.errors import InputError


class Response(StrEnum):
    IGNORE = "ignore"
    UNKNOWN = "unknown"
    REJECT = "reject"


@dataclass(frozen=True)
class Policy:
    """
    Attributes:
        unfamiliar: For walking in a carry, or on stairs, that no profile knows. "unknown" ends an acceptance within
            10 s, rejects nobody and keeps earlier doubt. "reject" lets it count against the holder.
        running: What about 5 s of running does. "unknown" ends an acceptance, and rejects the phone if the running
            began within 10 s of its use. "reject" always rejects it. "ignore" does neither.
    """

    unfamiliar: str = Response.UNKNOWN
    running: str = Response.UNKNOWN

    def __post_init__(self) -> None:
        for field, choices in (
            ("unfamiliar", (Response.REJECT, Response.UNKNOWN)),
            ("running", tuple(Response)),
        ):
            value = getattr(self, field)
            if not isinstance(value, str) or value not in choices:
                raise InputError(f"unknown policy {field}={value!r:.60}: choose from {', '.join(choices)}")
            object.__setattr__(self, field, Response(value))
