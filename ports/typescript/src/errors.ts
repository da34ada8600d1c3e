/** Base of every error that gaitauth raises on purpose. */
export class GaitAuthError extends Error {
  override name = "GaitAuthError";
}

/** Samples or arguments that cannot be used. */
export class InputError extends GaitAuthError {
  override name = "InputError";
}

/** Time ran backwards in a stream. */
export class ClockError extends InputError {
  override name = "ClockError";
}

export class NotEnoughWalkingError extends InputError {
  override name = "NotEnoughWalkingError";
}

/** A bundle that is missing, damaged or too new. */
export class ModelError extends GaitAuthError {
  override name = "ModelError";
}

/** A profile or snapshot that is damaged, sealed, too new or made for another model. */
export class ProfileError extends GaitAuthError {
  override name = "ProfileError";
}
