"""Tell who carries a phone from how they walk."""

from typing import TYPE_CHECKING, Any

from gaitauth.runtime import (
    Activity,
    Authenticator,
    Carry,
    CarryWarning,
    ClockError,
    Counters,
    Decision,
    Embeddings,
    Enroller,
    GaitAuthError,
    GyroscopeWarning,
    ImplausibleWalkError,
    InputError,
    Match,
    Model,
    ModelError,
    Needs,
    NotEnoughWalkingError,
    Policy,
    Preset,
    Problem,
    Profile,
    ProfileError,
    Progress,
    ReadError,
    Reason,
    Recording,
    Session,
    State,
    Status,
    TwoWalkersWarning,
    WriteError,
    embed,
    enroll,
    identify,
    learn,
    load_model,
)

if TYPE_CHECKING:
    from gaitauth.recordings import read_recording

__version__ = "0.2.0"
__all__ = [
    "Activity",
    "Authenticator",
    "Carry",
    "CarryWarning",
    "ClockError",
    "Counters",
    "Decision",
    "Embeddings",
    "Enroller",
    "GaitAuthError",
    "GyroscopeWarning",
    "ImplausibleWalkError",
    "InputError",
    "Match",
    "Model",
    "ModelError",
    "Needs",
    "NotEnoughWalkingError",
    "Policy",
    "Preset",
    "Problem",
    "Profile",
    "ProfileError",
    "Progress",
    "ReadError",
    "Reason",
    "Recording",
    "Session",
    "State",
    "Status",
    "TwoWalkersWarning",
    "WriteError",
    "embed",
    "enroll",
    "identify",
    "learn",
    "load_model",
    "read_recording",
]


def __getattr__(name: str) -> Any:
    if name == "read_recording":  # the readers need pandas, and a phone-like host does not
        from gaitauth.recordings import read_recording

        return read_recording
    raise AttributeError(f"module 'gaitauth' has no attribute {name!r}")
