/** The shipped bundle and its reference vectors. */

import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { type StoredStream, samplesOf, unpack } from "../page/streams.js";
import { type Engine, loadModel, Profile } from "../src/index.js";

export type Step = { call: string; expect: object; firm: object };
export type Tolerances = Record<string, number>;
type Row = { input: string; embedding: string } & Partial<Record<"walking" | "running" | "stairs" | "carry", number>>;

interface Vectors {
  bundle_checksum: string;
  tolerances: { sample: number; expect: Tolerances; firm: Tolerances };
  key: string;
  profiles: Record<string, { sealed: boolean; data: string }>;
  snapshots: Record<string, string>;
  streams: Record<string, StoredStream>;
  graph: Row[];
  predecessor?: { graph: Row[] };
  cases: Record<string, Step[]>;
}

/** A row of the vectors' table holds every so many numbers of its window. */
const STRIDE = 25;
const STRANGER_FROM_S = 17;

export const bundle = resolve(process.env.GAITAUTH_BUNDLE ?? "../../models/mobile-2");
export const filesOf = (folder: string) => (name: string) => readFile(join(folder, name));
export const read = filesOf(bundle);
export const readMobile1 = filesOf("../../models/mobile-1");
export const vectors: Vectors = JSON.parse((await read("vectors.json")).toString());
export const key = unpack(vectors.key);

export async function engine() {
  const ort = await import("onnxruntime-web");
  ort.env.wasm.numThreads = 1;
  return ort;
}

export const model = await loadModel(read, { engine });

/** An engine whose graphs answer from the vectors' tables: the bundle's first, and then its predecessor's. */
export function tableEngine(): Engine {
  const tables = [vectors.graph, vectors.predecessor?.graph ?? []];
  const create = async () => {
    const rows = (tables.shift() ?? []).map(({ input, embedding, ...probabilities }) => {
      const numbers = [...new Int8Array(unpack(embedding).buffer)];
      const outputs = { embedding: numbers.map((each) => each / Math.hypot(...numbers)), ...probabilities };
      const tensors = Object.entries(outputs).map(([name, data]) => [name, { data: [data].flat() }]);
      return { input: new Float32Array(unpack(input).buffer), tensors: Object.fromEntries(tensors) };
    });
    const run = async (inputs: object) => {
      const { data } = (inputs as { windows: { data: Float32Array } }).windows;
      const fits = (value: number, index: number) =>
        Math.abs(data[index * STRIDE] - value) <= vectors.tolerances.sample;
      return rows.find(({ input }) => input.every(fits))?.tensors ?? Promise.reject(new Error("not in the table"));
    };
    return { outputNames: Object.keys(rows[0].tensors), run };
  };
  class Tensor {
    readonly data: Float32Array;
    constructor(_type: string, data: Float32Array) {
      this.data = data;
    }
  }
  return { InferenceSession: { create }, Tensor };
}

export const walk = (name: string, shiftS = 0) => samplesOf(vectors.streams[name], shiftS);

/** The part of the hand-over after the owner has let go, from `shiftS` on. */
export const strangersWalk = (seconds: number, shiftS = 0) =>
  walk("hand-over", shiftS - STRANGER_FROM_S).filter(({ timeS }) => shiftS <= timeS && timeS < shiftS + seconds);

export function profile(name: string): Profile {
  const { data, sealed } = vectors.profiles[name];
  return Profile.fromBytes(unpack(data), sealed ? key : null);
}
