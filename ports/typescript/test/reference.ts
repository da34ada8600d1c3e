/** The shipped bundle on onnxruntime-web, and its reference vectors. */

import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import * as ort from "onnxruntime-web";
import { type StoredStream, samplesOf, unpack } from "../page/streams.js";
import { unit } from "../src/arithmetic.js";
import { loadModel, Model, Profile } from "../src/index.js";

export type Step = { call: string; expect: unknown; firm: unknown };
export type Tolerances = Record<string, number>;

interface Vectors {
  bundle_checksum: string;
  tolerances: { sample: number; cosine: number; walking: number; expect: Tolerances; firm: Tolerances };
  key: string;
  profiles: Record<string, { sealed: boolean; data: string }>;
  snapshots: Record<string, string>;
  streams: Record<
    string,
    StoredStream & {
      windows: { end_s: number[]; has_gyro: boolean[]; row: (number | null)[] };
      first_window: string | null;
    }
  >;
  graph: { input: string; embedding: string; walking: number }[];
  cases: Record<string, Step[]>;
}

const STRIDE = 25;

export const bundle = resolve(process.env.GAITAUTH_BUNDLE ?? "../../models/mobile-1");
export const read = (name: string) => readFile(join(bundle, name));
export const vectors: Vectors = JSON.parse((await read("vectors.json")).toString());
export const key = unpack(vectors.key);

ort.env.wasm.numThreads = 1;
export const engine = ort;
export const model = await loadModel(engine, read);

export const table = vectors.graph.map((row) => ({
  input: new Float32Array(unpack(row.input).buffer),
  embedding: unit(new Float32Array(new Int8Array(unpack(row.embedding)))),
  walking: row.walking,
}));

export const fits = (window: Float32Array, input: Float32Array, stride = STRIDE): boolean =>
  input.every((value, index) => Math.abs(window[index * stride] - value) <= vectors.tolerances.sample);

/** The model with the stored outputs in place of its graph. */
export const standIn = new Model(model.manifest, model.cohort, async (window) => {
  const row = table.find(({ input }) => fits(window, input));
  if (!row) throw new Error("this window is not in the reference vectors");
  return row;
});

export const walk = (name: string, shiftS = 0) => samplesOf(vectors.streams[name], shiftS);

export function profile(name: string): Profile {
  const { data, sealed } = vectors.profiles[name];
  return Profile.fromBytes(unpack(data), sealed ? key : null);
}
