"""Running a case's calls on the Python runtime. A port's tests do the same on theirs."""

import base64
import warnings
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from gaitauth import runtime
from gaitauth.runtime import (
    Authenticator,
    Decision,
    Enroller,
    GaitAuthError,
    Model,
    Policy,
    Preset,
    Profile,
    Reason,
)
from gaitauth.runtime.profile.prototypes import Prototypes
from gaitauth.runtime.terms import CARRIES

from .session import SessionSteps
from .steps import Step
from .streams import Stream, pack

Result = dict[str, Any]
LAST_ROWS = 10
RECORDED = ("expect", "firm")  # the keys of a stored step that are not arguments


def _columns(decisions: list[Decision]) -> Result:
    keys = (each.name for each in fields(Decision))
    return {"decisions": {key: [getattr(decision, key) for decision in decisions] for key in keys}}


def _fields_of(held: Prototypes) -> Result:
    return {
        "weights": list(held.weights),
        "with_gyro": list(held.with_gyro),
        "carries": [CARRIES[carry] for carry in held.carries],
        "on_stairs": list(held.on_stairs),
        "ages": list(held.ages),
        "pinned": held.pinned,
        # The last few rows of each mode are those that a lesson adds or merges.
        "prototypes": pack(np.frombuffer(held.data, np.int8).reshape(2, len(held), -1)[:, -LAST_ROWS:], "i1"),
    }


def _described(profile: Profile | None) -> Result:
    if profile is None:
        return {"profile": None}
    described = {key: getattr(profile, key) for key in ("space_id", "lessons", "walking_s", "provisional_s")}
    sets = {
        "current": profile.prototypes,
        "upgrade": profile.upgrade and profile.upgrade.prototypes,
        "provisional": profile.provisional,
    }
    described["sets"] = {role: each and _fields_of(each) for role, each in sets.items()}
    return {"profile": described | {"can_undo": profile.previous is not None}}


def _refusal(error: GaitAuthError) -> Result:
    refusal: Result = {"error": type(error).__name__}
    if isinstance(error, runtime.ImplausibleWalkError):
        refusal["cause"] = next(
            reason for reason in Reason if reason.is_fault and reason.advice in str(error)
        )
    return refusal


class Player(SessionSteps):
    """Each `_do_<call>` is one kind of step."""

    def __init__(self, model: Model, vectors: dict[str, Any]) -> None:
        self._model, self._key = model, base64.b64decode(vectors["key"])
        self._streams = {name: Stream.from_json(stored) for name, stored in vectors["streams"].items()}
        self._snapshots = {name: base64.b64decode(text) for name, text in vectors["snapshots"].items()}
        self._unsealed_snapshots = {
            name: base64.b64decode(text) for name, text in vectors["unsealed_snapshots"].items()
        }
        self._profiles = {
            name: Profile.from_bytes(base64.b64decode(each["data"]), self._key if each["sealed"] else None)
            for name, each in vectors["profiles"].items()
        }
        self._options: dict[str, Any] = {}

    def play(self, steps: list[Step]) -> list[Result]:
        self._options = {}
        return [self._step(step) for step in steps]

    def _step(self, step: Step) -> Result:
        arguments = {key: value for key, value in step.items() if key not in ("call", *RECORDED)}
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                result = getattr(self, f"_do_{step['call']}")(**arguments) or {}
        except GaitAuthError as error:
            result = _refusal(error)
        if self._options:
            auth = self._auth
            result |= {
                "state": auth.state,
                "doubt": auth.doubt,
                "needs": asdict(auth.needs),
                "inferences": auth.inferences,
            }
        return result

    def _named(self, names: list[str]) -> list[Profile]:
        return [self._profiles[name] for name in names]

    def _recordings(self, names: list[str]) -> list[runtime.Recording]:
        return [self._streams[name].recording for name in names]

    def _do_identify(self, stream: str, profiles: list[str], threshold: float | None = None) -> Result:
        recording = self._streams[stream].recording
        match = asdict(runtime.identify(self._model, self._named(profiles), recording, threshold))
        if match["reason"] is Reason.NOT_WALKING:
            del match["advice"]  # a port may tell fewer causes apart
        return match

    def _do_embed(self, stream: str) -> Result:
        found = runtime.embed(self._model, self._streams[stream].recording)
        return {"time_s": found.time_s.tolist(), "carry": found.carry.tolist()}

    def _do_describe(self, profile: str) -> Result:
        return _described(self._profiles[profile])

    def _do_enroll(self, streams: list[str]) -> Result:
        return _described(runtime.enroll(self._model, self._recordings(streams)))

    def _do_learn(self, profile: str, streams: list[str]) -> Result:
        return _described(runtime.learn(self._model, self._profiles[profile], self._recordings(streams)))

    def _do_enroller(self, stream: str, to_s: int | None = None) -> Result:
        enroller = Enroller(self._model, target_s=15)
        steps = list(self._streams[stream].feed(enroller, to_s=to_s))
        progress = {
            "walking_s": [each.walking_s for each in steps],
            "reason": [each.reason for each in steps],
            "warning": bool(enroller.progress.warning),
        }
        return progress | _described(enroller.finish() if enroller.progress.done else None)

    def _do_start(self, profiles: list[str], **options: Any) -> None:
        if isinstance(options["preset"], dict):
            options["preset"] = Preset(**options["preset"])
        options["policy"] = Policy(**options.get("policy", {}))
        self._auth, self._options = Authenticator(self._model, self._named(profiles), **options), options

    def _do_push(self, stream: str, **span: Any) -> Result:
        # Only for sensors that report apart does the chunking decide when a window is complete.
        samples = self._streams[stream]
        chunks = samples.feed(self._auth, **span, chunk_s=1000 if samples.gyro_time_s is None else 1)
        return _columns([decision for chunk in chunks for decision in chunk])

    def _do_evidence(self, **arguments: Any) -> Result:
        return _columns([self._auth.push_evidence(**arguments)])

    def _do_confirm(self, name: str, time_s: float | None, learn: bool) -> Result:
        return _described(self._auth.confirm(name, time_s, learn=learn))

    def _do_undo(self, name: str) -> Result:
        return _described(self._auth.undo(name))

    def _do_deny(self) -> Result:
        return {"changed": bool(self._auth.deny())}

    def _do_report_use(self, time_s: float) -> None:
        self._auth.report_use(time_s)

    def _do_reset_clock(self) -> None:
        self._auth.reset_clock()

    def _do_state_at(self, time_s: float) -> Result:
        return {"state_at": self._auth.state_at(time_s)}

    def _do_restore(self, snapshot: str) -> None:
        self._auth.restore(self._snapshots[snapshot], self._key)

    def _do_snapshot(self) -> Result:
        return {"bytes": base64.b64encode(self._auth.snapshot()).decode()}

    def _do_restart(self) -> None:
        snapshot = self._auth.snapshot()
        self._auth = Authenticator(self._model, self._auth.profiles, **self._options)
        self._auth.restore(snapshot)
