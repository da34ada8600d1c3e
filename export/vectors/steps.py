"""A case is a list of steps, each a call with its arguments."""

from typing import Any

Step = dict[str, Any]
Cases = dict[str, list[Step]]


def call(kind: str, /, **arguments: Any) -> Step:
    return {"call": kind, **arguments}


def start(*profiles: str, **options: Any) -> Step:
    usual = {"preset": "balanced", "power": "always", "trusted_sources": ["gaze"]}
    return call("start", profiles=list(profiles), **usual | options)


def push(stream: str, shift_s: int = 0, from_s: int = 0, to_s: int | None = None) -> Step:
    return call("push", stream=stream, shift_s=shift_s, from_s=from_s, to_s=to_s)


def confirm(time_s: float | None, name: str = "owner", *, learn: bool = False) -> Step:
    return call("confirm", name=name, time_s=time_s, learn=learn)


def vouch(time_s: float | None, name: str = "owner") -> Step:
    return confirm(time_s, name, learn=True)


def evidence(time_s: float, llr: float, source: str, name: str | None = None) -> Step:
    return call("evidence", time_s=time_s, llr=llr, source=source, name=name)


def states_at(*times_s: float) -> list[Step]:
    return [call("state_at", time_s=time_s) for time_s in times_s]


def owner(at_s: int, for_s: int = 12) -> Step:
    return push("owner", at_s, to_s=for_s)


def thief(at_s: int, for_s: int = 20) -> Step:
    return push("partner", at_s, to_s=for_s)
