/** Tell who carries a phone from how they walk. */

export * from "./adapters.js";
export { Authenticator, type Decision, type Options } from "./authenticator.js";
export type { ReadFile } from "./bundle.js";
export { Enroller, enroll, learn, type Progress } from "./enrolment.js";
export * from "./errors.js";
export { identify, type Match } from "./identification.js";
export { type Engine, type Graph, loadModel, Model } from "./model.js";
export type { Needs } from "./power.js";
export { Profile } from "./profile.js";
export type { Reading, Recording, Sample, Xyz } from "./recording.js";
export type { State } from "./trust.js";
