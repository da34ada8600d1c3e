/** Blocks to windows, behind a cheap gate that keeps rest and broken sensors away from the network. */

import { mean, range, sum } from "./arithmetic.js";
import { type Block, CHANNELS, follows, HOP, HOP_S } from "./resampling.js";

const MIN_MOTION = 0.2; // (m/s²)², summed over the axes
const GRAVITY_RANGE_MS2 = [5, 15]; // outside it, the unit is wrong or gravity was taken out
const MIN_AXIS_VARIANCE = 1e-6; // an axis that varies less during motion is stuck
const MAX_GYRO_VARIANCE = 100; // (rad/s)²; more is a fault, or deg/s

/** Two neighbouring blocks. */
export interface Window {
  readonly endS: number;
  /** (WINDOW, CHANNELS), or null if the gate is shut. */
  readonly samples: Float32Array | null;
  readonly hasGyro: boolean;
}

/** Whether a sound accelerometer shows motion, and whether the gyroscope can be used too. */
function inspect(block: Float32Array): { moving: boolean; hasGyro: boolean } {
  const columns = range(CHANNELS).map((channel) => range(HOP).map((row) => block[row * CHANNELS + channel]));
  const means = columns.map(mean);
  const variances = columns.map((column, channel) => mean(column.map((value) => (value - means[channel]) ** 2)));
  const [acc, gyro] = [variances.slice(0, 3), variances.slice(3)];
  const gravity = Math.hypot(...means.slice(0, 3));
  const upright = GRAVITY_RANGE_MS2[0] < gravity && gravity < GRAVITY_RANGE_MS2[1];
  // After the filter, an exact zero is left only where the gyroscope gave nothing.
  const unbroken = !columns[3].includes(0);
  return {
    moving: upright && sum(acc) > MIN_MOTION && Math.min(...acc) > MIN_AXIS_VARIANCE,
    hasGyro: unbroken && Math.min(...gyro) > MIN_AXIS_VARIANCE && Math.max(...gyro) < MAX_GYRO_VARIANCE,
  };
}

/** A copy of `samples` as a phone with no gyroscope gives them. */
export const withoutGyro = (samples: Float32Array): Float32Array =>
  samples.map((value, index) => (index % CHANNELS < 3 ? value : 0));

/** Joins each block to the one before it, unless a gap lies between them. */
export class Windower {
  #previous: (Block & ReturnType<typeof inspect>) | null = null;

  add(block: Block): Window | null {
    const [previous, current] = [this.#previous, { ...block, ...inspect(block.samples) }];
    this.#previous = current;
    if (!previous || !follows(current.startS, previous.startS)) return null;
    const endS = current.startS + HOP_S;
    if (!(previous.moving && current.moving)) return { endS, samples: null, hasGyro: false };
    const joined = Float32Array.from([...previous.samples, ...current.samples]);
    const hasGyro = previous.hasGyro && current.hasGyro;
    return { endS, samples: hasGyro ? joined : withoutGyro(joined), hasGyro };
  }
}
