"""What a phone runs. Needs numpy and onnxruntime only."""

from gaitauth.runtime.decision.authenticator import Authenticator
from gaitauth.runtime.decision.decision import Decision
from gaitauth.runtime.decision.identification import Match, identify
from gaitauth.runtime.decision.policy import Policy
from gaitauth.runtime.decision.power import Needs
from gaitauth.runtime.decision.trust import State
from gaitauth.runtime.errors import (
    CarryWarning,
    ClockError,
    GaitAuthError,
    GyroscopeWarning,
    ImplausibleWalkError,
    InputError,
    ModelError,
    NotEnoughWalkingError,
    ProfileError,
    ReadError,
    TwoWalkersWarning,
    WriteError,
)
from gaitauth.runtime.model.calibration import Preset
from gaitauth.runtime.model.model import Model, load_model
from gaitauth.runtime.model.walking import Embeddings, embed
from gaitauth.runtime.profile.enrolment import enroll, learn
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.session.enroller import Enroller, Progress
from gaitauth.runtime.session.session import Session
from gaitauth.runtime.session.status import Counters, Problem, Status
from gaitauth.runtime.signal.recording import Recording
from gaitauth.runtime.terms import Activity, Carry, Reason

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
]
