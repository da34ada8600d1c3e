"""The session's cases, and the host that plays them.

The host holds a clock and storage. `at_s` sets the clock that the samples are on, and `skew_s` how far the other
clock is ahead of it. After each call and each chunk of samples, the host stores what is due.
"""

import base64
from dataclasses import asdict
from typing import Any

import numpy as np

from gaitauth.runtime import Decision, Model, Profile, Session, Status

from .steps import Step, call
from .streams import Stream

_DAY_S = 86_400
_FIFO = {"max_delay_s": 70}
_HISTORY = {"max_delay_s": 3 * _DAY_S, "wall_stamps": True}
_WHOLE_WALK_S = 22  # an enrolment that the stream "owner" just completes


def _do(what: str, at_s: float | None = None, **arguments: Any) -> Step:
    return call("session", do=what, **({} if at_s is None else {"at_s": at_s}), **arguments)


def _enrolled(**options: Any) -> list[Step]:
    return [_do("open", 100, **options), _do("import_profile", profile="owner")]


def _push(stream: str, shift_s: float, **arguments: Any) -> Step:
    return _do("push", stream=stream, shift_s=shift_s, **arguments)


def _late_theft(options: dict[str, Any], learn: bool) -> list[Step]:
    return [
        *_enrolled(**options),
        _do("confirm", 130, learn=learn),
        _do("restart", 131),
        _push("partner", 101),
        _do("caught_up", 135, time_s=134),
        _do("restart", 136),
        _do("confirm", 137),
        _do("status", 300),
    ]


CASES: dict[str, list[Step]] = {
    "a session enrols, follows and restarts": [
        _do("open", 100),
        _push("partner", 101),
        _do("enroll", 125, target_s=_WHOLE_WALK_S),
        _push("owner", 126),
        _do("enroll"),
        _push("owner", 160, to_s=14),
        _do("status", 240),
        _push("apart", 250),
        _do("restart", 271),
        _push("partner", 272),
        _do("restart", 5, skew_s=400),
        _do("confirm", 6),
        _do("erase"),
        _do("restart"),
    ],
    "a session rejects a thief who keeps restarting it": [
        *_enrolled(),
        _do("confirm"),
        *(
            step
            for at_s in range(101, 131, 6)
            for step in (_do("restart", at_s), _push("partner", at_s + 1, to_s=5))
        ),
    ],
    "a session with damaged storage": [
        *_enrolled(),
        _do("restart", damage="profile"),
        _do("restart"),
        _do("restart", damage="state"),
        _do("import_profile", profile="partner"),
        _do("restart"),
        _do("confirm", 101, name="owner"),
        _do("confirm", name="partner", learn=True),
        _do("import_profile", profile="owner"),
        _do("teach"),
    ],
    "a session takes up a profile and a snapshot": [
        _do("open", 100, profiles=["owner", "partner"], snapshot="format 1"),
        _push("partner", 101),
        _do("open", 200, profiles=["owner"], snapshot="another model's"),
        _do("open", 200, snapshot="accepted"),
    ],
    "a session enrols over several walks": [
        _do("open", 100),
        _do("enroll", target_s=600),
        _do("finish"),
        _push("owner", 101),
        _do("restart", 5, skew_s=9000),
        _push("partner", 6),
        _do("confirm", 30),
        _push("no-gyroscope", 100),
        _push("partner", 200),
        _do("confirm", 300, learn=True),
        _push("partner", 400),
        _do("confirm", 430, learn=True),
        _do("restart"),
        _do("finish"),
    ],
    "a session forgets an enrolment that gets no walk": [
        _do("open", 100, power="saving"),
        _do("enroll"),
        _push("rest", 101),
        _do("wake"),
        _do("restart", 20, skew_s=420),
        _do("status", 50),
        _push("owner", 51),
    ],
    "a session teaches only after a strong proof": [
        *_enrolled(),
        _do("confirm"),
        _do("teach"),
        _do("confirm", 110, learn=True),
        _do("teach", target_s=600),
        _push("partner", 111),
        _do("restart"),
        _do("finish"),
        _push("partner", 140),
        _do("undo"),
        _do("confirm", 300, learn=True),
        _do("teach"),
        _do("deny"),
        _do("teach"),
    ],
    "a session learns from a proof that waits": [
        *_enrolled(**_FIFO),
        _do("confirm", 130, learn=True),
        _push("owner", 101),
        _do("caught_up", 131, time_s=131),
        _do("restart"),
        _do("deny"),
        _do("confirm", 133, time_s=130.5, learn=True),
    ],
    "a session never learns a denied walk that comes late": [
        *_enrolled(**_FIFO),
        _do("deny", 130),
        _do("confirm", 131, learn=True),
        _do("restart", 132),
        _push("partner", 101),
        _do("caught_up", 135, time_s=134),
    ],
    "a session never enrols a denied walk": [
        _do("open", 100),
        _do("enroll", target_s=600),
        _push("owner", 101),
        _push("partner", 200),
        _do("deny", 225),
        _do("confirm", 226, learn=True),
    ],
    "a session keeps a confirmation that waits among many uses": [
        *_enrolled(**_HISTORY),
        _do("deny"),
        _do("confirm", 101, learn=True),
        *(_do("report_use", at_s) for at_s in range(102, 297, 3)),
        _do("caught_up", 300, time_s=300),
    ],
    **{
        f"a session finds a theft before a {'proof' if learn else 'PIN'}, in {source}": _late_theft(
            options, learn
        )
        for source, options in (("a FIFO", _FIFO), ("history", _HISTORY))
        for learn in (False, True)
    },
    "a session on history, when the date changes": [
        *_enrolled(**_HISTORY),
        _do("restart", 1000, skew_s=-950),
        _push("owner", 930),
        _do("status", 400, skew_s=-340),
        _do("confirm", 401),
        _do("restart", 9 * _DAY_S, skew_s=100 - 9 * _DAY_S),
    ],
    "a session with repeated, future and foreign stamps": [
        *_enrolled(),
        _push("owner", 101),
        _push("owner", 101, to_s=3, at_s=126),
        _push("owner", 101, to_s=3, at_s=132),
        _push("rest", 5140, to_s=6, offset_s=5000),
        _push("owner", 5150, offset_s=5000),
        _do("restart", 175),
        _push("owner", 5176, to_s=14, offset_s=5000),
        _do("status", 190, skew_s=3600),
    ],
    "a session's stored state": [
        *_enrolled(**_FIFO),
        _do("deny"),
        _do("confirm", 110, learn=True),
        *(_do("report_use", at_s) for at_s in (111, 112, 113, 119)),
        _do("teach", 120),
        _do("state"),
    ],
}

SNATCH_CASES: dict[str, list[Step]] = {
    "a session sees a snatch in late samples": [
        *_enrolled(**_FIFO),
        _do("report_use", 110),
        _do("restart", 130),
        _push("run", 112),
    ]
}

PREDECESSOR_CASES: dict[str, list[Step]] = {
    "a session restarts a lesson when its profile moves back": [
        _do("open", 100),
        _do("import_profile", profile="moved"),
        _do("confirm", learn=True),
        _do("teach", target_s=600),
        _push("partner", 101, to_s=12),
        _do("undo"),
        _push("partner", 120),
        _do("finish"),
        _push("partner", 150),
    ]
}


def _described(status: Status) -> dict[str, Any]:
    described, progress = asdict(status), status.progress
    described["time_s"] = float(described.pop("sampled_s"))
    described["progress"] = progress and {
        "walking_s": [progress.walking_s, progress.unvouched_s],
        "reason": progress.reason,
        "warning": progress.warning,
    }
    return described


class _Host:
    def __init__(self, model: Model, profiles: list[bytes], state: bytes | None, **options: Any) -> None:
        self._model, self._options, self.profiles, self.state = model, options, profiles, state
        self.now_s = self.skew_s = self.offset_s = 0.0

    def open(self, damage: str | None = None) -> None:
        profiles = [each[:-1] for each in self.profiles] if damage == "profile" else self.profiles
        state = self.state[:-1] if self.state and damage == "state" else self.state
        self.session = Session(self._model, self._clock, profiles, state, **self._options)

    def settle(self) -> Status:
        status = self.session.status
        if status.state_due:
            self.state = self.session.state_bytes()
        if status.profiles_due:
            self.profiles = [each.to_bytes() for each in self.session.profiles]
        self.session.saved()
        return status

    def __getattr__(self, push: str) -> Any:
        """Each of a session's pushes, once the chunk's last sample has been taken."""

        def in_time(time_s: np.ndarray, *readings: Any) -> list[Decision]:
            self.now_s = max([self.now_s, *(time_s[-1:] - self.offset_s).tolist()])
            decisions = getattr(self.session, push)(time_s, *readings)
            self.settle()
            return decisions

        return in_time

    def _clock(self) -> tuple[float, float]:
        other_s = self.now_s + self.skew_s
        return (other_s, self.now_s) if self._options.get("wall_stamps") else (self.now_s, other_s)


class SessionSteps:
    """The part of replay.Player that plays these cases."""

    _model: Model
    _streams: dict[str, Stream]
    _profiles: dict[str, Profile]
    _unsealed_snapshots: dict[str, bytes]

    def _do_session(
        self, do: str, at_s: float | None = None, skew_s: float | None = None, **arguments: Any
    ) -> dict[str, Any]:
        if do == "open":
            profiles = [self._profiles[name].to_bytes() for name in arguments.pop("profiles", ())]
            state = self._unsealed_snapshots.get(arguments.pop("snapshot", ""))
            self._host, arguments = _Host(self._model, profiles, state, **arguments), {}
        host, result = self._host, dict[str, Any]()
        host.now_s, host.skew_s = (
            old if new is None else new for old, new in ((host.now_s, at_s), (host.skew_s, skew_s))
        )
        match do:
            case "open" | "restart":
                host.open(**arguments)
            case "push":
                stream, host.offset_s = self._streams[arguments.pop("stream")], arguments.pop("offset_s", 0.0)
                result["states"] = [each.state for chunk in stream.feed(host, **arguments) for each in chunk]
            case "import_profile":
                host.session.import_profile(self._profiles[arguments["profile"]])
            case "erase":
                host.session.erase()
                host.profiles, host.state = [], None
            case "state":
                result["bytes"] = base64.b64encode(host.session.state_bytes()).decode()
            case "confirm":
                result["learned"] = host.session.confirm(**arguments)
            case _ if do != "status":
                getattr(host.session, do)(**arguments)
        status, counters = host.settle(), host.session.counters
        tallies = {
            key: [f"{name}: {count}" for name, count in sorted(getattr(counters, key).items())]
            for key in ("unlocks", "rejections")
        }
        return result | {
            "session": _described(status),
            "counters": tallies | {"lessons": counters.lessons, "walking_s": counters.walking_s},
        }
