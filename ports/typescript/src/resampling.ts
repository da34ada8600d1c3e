/** Uneven samples to filtered blocks at 50 Hz. */

import { clamp, countBefore, last, range, sum } from "./arithmetic.js";
import { MAX_STEP_S, MIN_RATE_HZ, type Row } from "./recording.js";

export const RATE_HZ = 50;
/** Samples per block; a window is two blocks. */
export const HOP = 64;
export const WINDOW = 2 * HOP;
export const CHANNELS = 6;
export const HOP_S = HOP / RATE_HZ;
export const WINDOW_S = WINDOW / RATE_HZ;

const CUTOFF_HZ = 19;
const MARGIN = 6; // the filter's half-width, in output samples
const MARGIN_S = MARGIN / RATE_HZ;
const [MIN_OVERSAMPLING, MAX_OVERSAMPLING] = [4, 64];
const REACH_S = (HOP - 1 + MARGIN) / RATE_HZ; // from a block's start to the last input it needs
const RATE_SLACK = 0.85; // one block may fall this far below the least mean rate
const TOLERANCE_S = 1e-5; // keeps rounding in the stamps from changing which samples a block uses

export interface Block {
  readonly startS: number;
  /** (HOP, CHANNELS), row by row. */
  readonly samples: Float32Array;
}

function lowpass(oversampling: number): number[] {
  const half = MARGIN * oversampling;
  const taps = range(2 * half + 1).map((index) => {
    const lagS = (index - half) / (RATE_HZ * oversampling);
    const angle = 2 * Math.PI * CUTOFF_HZ * lagS;
    return (angle ? Math.sin(angle) / angle : 1) * (1 + Math.cos((Math.PI * lagS) / MARGIN_S));
  });
  const total = sum(taps);
  return taps.map((tap) => tap / total);
}

/** Interpolate `rows` onto a grid `oversampling` times as fine as the output's, holding the end values. */
function onFineGrid(rows: readonly Row[], startS: number, oversampling: number): Float64Array {
  const count = (HOP - 1 + 2 * MARGIN) * oversampling + 1;
  const fine = new Float64Array(count * CHANNELS);
  for (let point = 0, next = 1; point < count; point++) {
    const offsetS = (point - MARGIN * oversampling) / (RATE_HZ * oversampling);
    while (next < rows.length - 1 && rows[next].timeS - startS <= offsetS) next++;
    const [before, after] = [rows[next - 1], rows[next]];
    const share = clamp((offsetS - (before.timeS - startS)) / (after.timeS - before.timeS), 0, 1);
    for (let channel = 0; channel < CHANNELS; channel++) {
      fine[point * CHANNELS + channel] = (1 - share) * before.values[channel] + share * after.values[channel];
    }
  }
  return fine;
}

function resample(rows: readonly Row[], startS: number, rateHz: number): Float32Array {
  const oversampling = clamp(Math.round(rateHz / RATE_HZ + 0.25), MIN_OVERSAMPLING, MAX_OVERSAMPLING);
  const [fine, taps] = [onFineGrid(rows, startS, oversampling), lowpass(oversampling)];
  return new Float32Array(HOP * CHANNELS).map((_, index) => {
    const first = Math.floor(index / CHANNELS) * oversampling * CHANNELS + (index % CHANNELS);
    let total = 0;
    for (let tap = 0; tap < taps.length; tap++) total += taps[tap] * fine[first + tap * CHANNELS];
    return total;
  });
}

/**
 * Cuts a stream into blocks. A block depends on the samples around it alone, never on the chunking.
 * The grid starts at the first sample after each gap.
 */
export class Resampler {
  #rows: Row[] = [];
  #originS = 0;
  #blocksDone = 0;

  /** Take the next sample, which must be later than the one before. It completes at most one block. */
  add(row: Row): Block | null {
    if (!this.#rows.length || row.timeS - last(this.#rows).timeS > MAX_STEP_S) {
      [this.#rows, this.#originS, this.#blocksDone] = [[], row.timeS, 0];
    }
    this.#rows.push(row);
    const startS = this.#originS + this.#blocksDone * HOP_S;
    if (startS + REACH_S > row.timeS + TOLERANCE_S) return null;
    this.#blocksDone++;
    const first = Math.max(countBefore(this.#rows, startS - MARGIN_S + TOLERANCE_S) - 1, 0);
    const rows = this.#rows.slice(first);
    this.#rows = rows;
    const rateHz = (rows.length - 1) / (row.timeS - rows[0].timeS);
    return rateHz >= RATE_SLACK * MIN_RATE_HZ ? { startS, samples: resample(rows, startS, rateHz) } : null;
  }
}

/** Whether two blocks are neighbours, with no gap between them. */
export const follows = (startS: number, previousStartS: number): boolean =>
  Math.abs(startS - previousStartS - HOP_S) < 0.5 / RATE_HZ;
