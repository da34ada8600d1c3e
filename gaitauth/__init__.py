"""Tell who carries a phone from how they walk."""

from gaitauth.runtime.errors import GaitAuthError
from gaitauth.runtime.recording import Recording

__all__ = ["GaitAuthError", "Recording"]
