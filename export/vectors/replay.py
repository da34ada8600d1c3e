"""Running a case's calls on the Python runtime. A port's tests do the same on theirs."""

import base64
import warnings
from dataclasses import asdict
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
from gaitauth.runtime.decision.scoring import roster_for
from gaitauth.runtime.signal.windows import windows_of, without_gyro
from gaitauth.runtime.terms import CARRIES

from .session import SessionSteps
from .steps import Step
from .streams import Stream, pack

Result = dict[str, Any]
RECORDED = ("expect", "firm")  # the keys of a stored step that are not arguments


def _columns(decisions: list[Decision]) -> Result:
    keys = ("time_s", "state", "name", "trust", "walking", "activity", "carry", "score", "reason")
    return {"decisions": {key: [getattr(decision, key) for decision in decisions] for key in keys}}


def _described(profile: Profile | None) -> Result:
    if profile is None:
        return {"profile": None}
    held = profile.prototypes
    described = {
        "lessons": profile.lessons,
        "weights": list(held.weights),
        "with_gyro": list(held.with_gyro),
        "carries": [CARRIES[carry] for carry in held.carries],
        "walking_s": profile.walking_s,
        "can_undo": profile.previous is not None,
        "space_id": profile.space_id,
        "upgrade_weights": list(profile.upgrade.prototypes.weights) if profile.upgrade else None,
        "prototypes": pack(np.frombuffer(held.data, np.int8), "i1"),
    }
    return {"profile": described}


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
        self._streams = {name: Stream.from_json(fields) for name, fields in vectors["streams"].items()}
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
            with warnings.catch_warnings(action="ignore", category=runtime.TwoWalkersWarning):
                result = getattr(self, f"_do_{step['call']}")(**arguments) or {}
        except GaitAuthError as error:
            result = _refusal(error)
        if self._options:
            auth = self._auth
            result |= {"state": auth.state, "needs": asdict(auth.needs), "inferences": auth.inferences}
        return result

    def _named(self, names: list[str]) -> list[Profile]:
        return [self._profiles[name] for name in names]

    def _recordings(self, names: list[str]) -> list[runtime.Recording]:
        return [self._streams[name].recording for name in names]

    def _do_score(self, stream: str, profiles: list[str]) -> Result:
        """Every window that passes the gate, walking or not, as if it were clear and on the leg."""
        roster, scores = roster_for(self._model, self._named(profiles)), []
        for _, samples, has_gyro, *_ in windows_of(self._streams[stream].recording, self._model.framing):
            if samples is not None:
                plain, gyro = self._model.embed(np.stack([without_gyro(samples), samples]))[0]
                scores.append(roster.llrs(plain, gyro if has_gyro else None).tolist())
        return {"scores": scores}

    def _do_identify(self, stream: str, profiles: list[str], threshold: float | None = None) -> Result:
        recording = self._streams[stream].recording
        return asdict(runtime.identify(self._model, self._named(profiles), recording, threshold))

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

    def _do_teach(self, profile: str, lesson: str) -> Result:
        return _described(self._profiles[profile].taught(self._profiles[lesson].prototypes))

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

    def _do_confirm(self, name: str, time_s: float | None, learn: bool = True) -> Result:
        return _described(self._auth.confirm(name, time_s, learn=learn))

    def _do_undo(self, name: str) -> Result:
        return _described(self._auth.undo(name))

    def _do_deny(self) -> None:
        self._auth.deny()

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
