import type { Enums } from "#core";

/** Base of every error that gaitauth raises on purpose. */
export class GaitAuthError extends Error {
  override name = "GaitAuthError";
  /** The core's name for the failure, such as "damaged" or "sealed", for a host that words its own messages. */
  code: Enums["status"] | null = null;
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

/** A walk that a faulty sensor or a machine made, and that must not enter a profile. */
export class ImplausibleWalkError extends NotEnoughWalkingError {
  override name = "ImplausibleWalkError";
}

/** A bundle that is missing, damaged or too new, or an engine that failed. */
export class ModelError extends GaitAuthError {
  override name = "ModelError";
}

/** A profile or snapshot that is damaged, sealed, too new or made for another model. */
export class ProfileError extends GaitAuthError {
  override name = "ProfileError";
}
