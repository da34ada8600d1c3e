/** Enrolling, learning and judging from whole recordings. */

import type { Structs } from "#core";
import { call, explained, file } from "./core.js";
import { type GaitAuthError, InputError, NotEnoughWalkingError } from "./errors.js";
import { nameOf } from "./memory.js";
import { addressOf, type Model } from "./model.js";
import { withNetworks } from "./network.js";
import { bytesOf, Profile } from "./profile.js";
import { locate, type Recording, samplesAsColumns } from "./samples.js";
import { adviceFor, type Carry, type Progress } from "./terms.js";

/** `onWarning` is told of two walkers, a phone in the hand, or a gyroscope that was left out. */
export type EnrolOptions = { readonly onWarning?: (message: string) => void };
/** `threshold` is the least score that names someone, in place of the model's. */
export type IdentifyOptions = { readonly threshold?: number | undefined };
/** `name` is null unless accepted. `scores` are natural-log likelihood ratios, and empty without walking. */
export type Match = Omit<Structs["match"], "name"> & Readonly<{ name: string | null; scores: Map<string, number> }>;
/** For each walking window: when it ends, its embedding of unit length, and its carry if the model tells that. */
export type Embeddings = Readonly<{ timeS: number[]; vectors: Float32Array[]; carry: (Carry | null)[] }>;

const workspace = (size: number) => [new Uint8Array(size), size];

/** The message of `error`, with how much walking there was or why it did not count. */
export function shortfall(error: GaitAuthError, { walkingS, reason }: Progress): string {
  if (!(error instanceof NotEnoughWalkingError)) return error.message;
  return `found ${walkingS.toFixed(1)} s of walking: ${adviceFor(reason) || error.message}`;
}

/** gaitauth_enroll takes a name where gaitauth_learn takes a profile's bytes. */
async function teach(model: Model, subject: unknown, recordings: readonly Recording[], options: EnrolOptions) {
  if (!Array.isArray(recordings)) throw new InputError(`expected an array of recordings, not ${typeof recordings}`);
  const [size, columns] = [call("recordings_size", addressOf(model)), recordings.map(samplesAsColumns)];
  const [args, report] = [[...workspace(size), model.address, subject, columns, columns.length], {} as Progress];
  const run = () => new Profile(file(subject instanceof Uint8Array ? "learn" : "enroll", args, report));
  const reword = (error: GaitAuthError) => {
    const index = columns.findIndex((each) => locate(error, each) !== error.message);
    return index < 0 ? shortfall(error, report) : `recording ${index + 1}, ${locate(error, columns[index])}`;
  };
  const profile = await withNetworks(model.networks, () => explained(run, reword));
  if (report.warning) (options.onWarning ?? console.warn)(report.warning);
  return profile;
}

/** Make a profile from at least 15 s of one person's walking. A few minutes, on several days, is better. */
export const enroll = (model: Model, recordings: readonly Recording[], name = "owner", options: EnrolOptions = {}) =>
  teach(model, name, recordings, options);

/** A new profile that also knows these walks, of 8 s or more. The caller vouches that they are the same person's. */
export const learn = async (model: Model, profile: Profile, walks: readonly Recording[], options: EnrolOptions = {}) =>
  teach(model, bytesOf(profile), walks, options);

/** Name the walker among `profiles`. With one profile, this verifies. */
export async function identify(
  model: Model,
  profiles: Profile | readonly Profile[],
  recording: Recording,
  { threshold }: IdentifyOptions = {},
): Promise<Match> {
  const [address, people, samples] = [addressOf(model), [profiles].flat(), samplesAsColumns(recording)];
  for (const profile of people) model.require(profile);
  const [size, scores] = [call("identify_size", address, people.length, samples), new Float64Array(people.length)];
  const args = [...workspace(size), address, people.map(bytesOf), people.length, samples, threshold, scores];
  const judge = () => call("identify", ...args);
  const match = await withNetworks(model.networks, () => explained(judge, (error) => locate(error, samples)));
  const scored = people.map(({ name }, at) => [name, scores[at]] as const).filter(([, score]) => !Number.isNaN(score));
  return { ...match, name: match.name || null, scores: new Map(scored) };
}

/** The embedding of each window of `recording` that is walking. */
export async function embed(model: Model, recording: Recording): Promise<Embeddings> {
  const [address, samples, width] = [addressOf(model), samplesAsColumns(recording), model.manifest.embedding_size];
  const [size, capacity] = [call("recordings_size", address), call("most_windows", address, samples)];
  const [timeS, vectors, carry] = [
    new Float64Array(capacity),
    new Float32Array(capacity * width),
    new Int32Array(capacity),
  ];
  const run = () => {
    const rows = { capacity, count: 0, timeS, vectors, carry };
    call("embed", ...workspace(size), address, samples, rows);
    return [...timeS.slice(0, rows.count)];
  };
  const ends = await withNetworks(model.networks, () => explained(run, (error) => locate(error, samples)));
  const vectorAt = (_: number, row: number) => vectors.slice(row * width, (row + 1) * width);
  return { timeS: ends, vectors: ends.map(vectorAt), carry: ends.map((_, row) => nameOf("carry", carry[row])) };
}
