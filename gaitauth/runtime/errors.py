"""Every error that gaitauth raises on purpose."""


class GaitAuthError(Exception):
    """Base class. The message names the cause and, where there is one, the cure."""


class InputError(GaitAuthError, ValueError):
    """Samples or arguments that cannot be used."""


class ClockError(InputError):
    """Time ran backwards in a stream."""


class NotEnoughWalkingError(InputError):
    """A recording holds too little walking for what was asked."""


class ReadError(GaitAuthError):
    """A file that cannot be read, or not without guessing."""


class WriteError(GaitAuthError):
    """A file that cannot be written, or that would replace another unasked."""


class ModelError(GaitAuthError):
    """A bundle or checkpoint that is missing, damaged or too new."""


class ProfileError(GaitAuthError):
    """A profile or snapshot that is damaged, sealed, too new or made for another model."""
