/** A bounded set of embeddings that stands for every way one person has been seen to walk. */

import { blend, dot, range, sum, unit, type Vector } from "./arithmetic.js";

export const MODES = ["plain", "gyro"] as const;
/** Without the gyroscope, or with it. */
export type Mode = (typeof MODES)[number];

const STRETCH = 8; // windows per prototype: about 10 s
const MAX_PROTOTYPES = 96;
const MAX_PER_LESSON = 32;
const MAX_WEIGHT = 64; // caps a prototype's inertia, so that it can follow slow change

/** One piece of walking in both modes. Without `hasGyro`, the two vectors are equal. */
export interface Embedded extends Record<Mode, Vector> {
  readonly hasGyro: boolean;
}

interface Prototype extends Embedded {
  readonly weight: number;
}

/** Only direction matters, so each vector is scaled to fill the range and no scale is kept. */
function toInt8(vector: Vector): number[] {
  const peak = Math.max(...vector.map(Math.abs), 1e-12);
  return Array.from(vector, (value) => Math.floor((127 * value) / peak + 0.5));
}

/** (2, n, size) int8 to unit vectors. */
export function fromInt8(data: Uint8Array, size: number): Record<Mode, Vector[]> {
  const [numbers, count] = [new Int8Array(data), data.length / (2 * size)];
  if (!Number.isInteger(count) || count < 1) throw new RangeError(`the data are not pairs of ${size} numbers`);
  const rows = range(2 * count).map((row) => unit(new Float32Array(numbers.subarray(row * size, (row + 1) * size))));
  return { plain: rows.slice(0, count), gyro: rows.slice(count) };
}

/** Cut a run of windows into near-equal stretches of about STRETCH. */
export function stretches<T>(windows: readonly T[]): T[][] {
  const count = Math.max(Math.floor((windows.length + STRETCH / 2) / STRETCH), 1);
  const start = (index: number) => Math.floor((index * windows.length) / count);
  return range(count).map((index) => windows.slice(start(index), start(index + 1)));
}

export class Prototypes {
  /** (2, n, size) int8. */
  readonly data: Uint8Array;
  /** How many stretches were merged into each of the n. */
  readonly weights: readonly number[];
  readonly withGyro: readonly boolean[];
  readonly size: number;
  readonly vectors: Record<Mode, Vector[]>;

  constructor(data: Uint8Array, weights: readonly number[], withGyro: readonly boolean[]) {
    [this.data, this.weights, this.withGyro] = [data, weights, withGyro];
    this.size = data.length / (2 * weights.length);
    const counted = weights.every((weight) => Number.isInteger(weight) && weight > 0);
    if (!(counted && weights.length === withGyro.length && Number.isInteger(this.size))) {
      throw new RangeError("the prototypes do not match their weights");
    }
    this.vectors = fromInt8(data, this.size);
  }

  /** Summarise windows in time order. */
  static fromWindows(windows: readonly Embedded[]): Prototypes {
    const summaries = stretches(windows).map((stretch) => {
      const turning = stretch.filter((window) => window.hasGyro).map((window) => window.gyro);
      const [plain, hasGyro] = [blend(stretch.map((window) => window.plain)), turning.length >= STRETCH / 2];
      return { plain, gyro: hasGyro ? blend(turning) : plain, hasGyro, weight: 1 };
    });
    return condensed(summaries, MAX_PER_LESSON);
  }

  joined(lesson: Prototypes): Prototypes {
    const all = [this, lesson].flatMap(({ weights, withGyro, vectors: { plain, gyro } }) =>
      weights.map((weight, row) => ({ plain: plain[row], gyro: gyro[row], hasGyro: withGyro[row], weight })),
    );
    return condensed(all, MAX_PROTOTYPES);
  }
}

function mostAlike(kept: readonly Prototype[]): [number, number] {
  let [pair, highest]: [[number, number], number] = [[0, 1], -Infinity];
  for (let first = 0; first < kept.length; first++) {
    for (let second = first + 1; second < kept.length; second++) {
      const likeness = dot(kept[first].plain, kept[second].plain);
      if (likeness > highest) [pair, highest] = [[first, second], likeness];
    }
  }
  return pair;
}

function merged(pair: readonly Prototype[]): Prototype {
  const hasGyro = pair.some((each) => each.hasGyro);
  const [plain, gyro] = MODES.map((mode) => {
    const shares = pair.map((each) => (mode === "gyro" && hasGyro && !each.hasGyro ? 0 : each.weight));
    return blend(
      pair.map((each) => each[mode]),
      shares,
    );
  });
  return { plain, gyro, hasGyro, weight: Math.min(sum(pair.map((each) => each.weight)), MAX_WEIGHT) };
}

/** Admit prototypes one by one, and past `limit` merge the two most alike, so that a rare walk is kept. */
function condensed(all: readonly Prototype[], limit: number): Prototypes {
  const kept = all.slice(0, limit);
  for (const newcomer of all.slice(limit)) {
    kept.push(newcomer);
    const [first, second] = mostAlike(kept);
    kept[first] = merged([kept[first], kept[second]]);
    kept.splice(second, 1);
  }
  return new Prototypes(
    Uint8Array.from(MODES.flatMap((mode) => kept.flatMap((each) => toInt8(each[mode])))),
    kept.map((each) => each.weight),
    kept.map((each) => each.hasGyro),
  );
}
