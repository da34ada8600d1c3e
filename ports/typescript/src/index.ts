/** Tell who carries a phone from how they walk. */

export * from "./adapters.js";
export { Authenticator } from "./authenticator.js";
export { Enroller } from "./enroller.js";
export * from "./errors.js";
export { type LoadOptions, loadModel, Model, type ReadFile } from "./model.js";
export type { Engine } from "./network.js";
export { Profile } from "./profile.js";
export type { Embeddings, EnrolOptions, IdentifyOptions, Match } from "./recordings.js";
export { embed, enroll, identify, learn } from "./recordings.js";
export type { Reading, Recording, Sample, Xyz } from "./samples.js";
export { Session, type SessionOptions, type Status, type Stored } from "./session.js";
export type { Activity, Carry, Decision, Needs, Options, Policy, Preset, Progress, Reason, State } from "./terms.js";
export { adviceFor, isFault } from "./terms.js";
