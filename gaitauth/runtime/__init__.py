"""What a phone runs. Needs numpy and onnxruntime only."""

from gaitauth.runtime.authenticator import Authenticator, Decision
from gaitauth.runtime.enrolment import Enroller, Progress, enroll, learn
from gaitauth.runtime.errors import GaitAuthError
from gaitauth.runtime.identification import Match, identify
from gaitauth.runtime.model import Model, load_model
from gaitauth.runtime.power import Needs
from gaitauth.runtime.profile import Profile
from gaitauth.runtime.recording import Recording
from gaitauth.runtime.trust import State

__all__ = [
    "Authenticator",
    "Decision",
    "Enroller",
    "GaitAuthError",
    "Match",
    "Model",
    "Needs",
    "Profile",
    "Progress",
    "Recording",
    "State",
    "enroll",
    "identify",
    "learn",
    "load_model",
]
