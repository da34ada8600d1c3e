"""Every error that gaitauth raises on purpose, and its warnings."""


class GaitAuthError(Exception):
    """Base class. The message names the cause and, where there is one, the cure."""


class InputError(GaitAuthError, ValueError):
    """Samples or arguments that cannot be used."""


class ClockError(InputError):
    """Time ran backwards in a stream, by `behind_s`."""

    def __init__(self, message: str = "", behind_s: float = 0.0) -> None:
        super().__init__(message)
        self.behind_s = behind_s


class NotEnoughWalkingError(InputError):
    """A recording holds too little walking for what was asked."""


class ImplausibleWalkError(NotEnoughWalkingError):
    """A walk that a faulty sensor or a machine made, and that must not enter a profile."""


class ReadError(GaitAuthError):
    """A file that cannot be read, or not without guessing."""


class WriteError(GaitAuthError):
    """A file that cannot be written, or that would replace another unasked."""


class ModelError(GaitAuthError):
    """A bundle or checkpoint that is missing, damaged or too new."""


class ProfileError(GaitAuthError):
    """A profile or snapshot that is damaged, sealed, too new or made for another model."""


class TwoWalkersWarning(UserWarning):
    """An enrolment seems to hold two people. The profile is made all the same."""


class CarryWarning(UserWarning):
    """An enrolment was walked with the phone off the leg, as in a hand. The profile is made all the same."""


class GyroscopeWarning(UserWarning):
    """A faulty gyroscope was left out of an enrolment or a lesson. The accelerometer is used alone."""
