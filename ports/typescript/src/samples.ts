/** Sensor samples in the project's units, and as the columns that the core takes. */

import { ClockError, type GaitAuthError, InputError } from "./errors.js";

export type Xyz = readonly [number, number, number];
/** Seconds from any origin; m/s² with gravity, in Android's axes and sign; and rad/s. */
export type Sample = { readonly timeS: number; readonly acc: Xyz; readonly gyro?: Xyz | null };
/** One sensor at one time, in the units of `Sample`. */
export type Reading = { readonly timeS: number; readonly xyz: Xyz };
/** Samples in time order. Uneven steps and gaps are fine; a repeated stamp is dropped. */
export type Recording = readonly Sample[];
/** A gaitauth_samples. It is a copy, so the host may reuse its arrays at once. */
export type Columns = { count: number; timeS: Float64Array; acc?: Float32Array; gyro?: Float32Array; apart?: boolean };

/** Typed arrays would turn null into 0 and "1" into 1. As NaN, the core refuses or drops them. */
const numeric = (value: unknown) => (typeof value === "number" ? value : Number.NaN);

function timesOf(items: readonly { timeS: number }[]): Columns {
  if (!Array.isArray(items)) throw new InputError(`expected an array of samples, not ${typeof items}`);
  return { count: items.length, timeS: Float64Array.from(items, (item) => numeric(item?.timeS)) };
}

function axesOf(rows: Xyz[]): Float32Array {
  const values = new Float32Array(3 * rows.length);
  return values.map((_, at) => numeric(rows[Math.floor(at / 3)]?.length === 3 && rows[Math.floor(at / 3)][at % 3]));
}

/** The core takes zeros for a gyroscope that is off. */
export const samplesAsColumns = (samples: Recording): Columns => ({
  ...timesOf(samples),
  acc: axesOf(samples.map((sample) => sample?.acc)),
  ...(samples.some((sample) => sample?.gyro) && { gyro: axesOf(samples.map((sample) => sample?.gyro ?? [0, 0, 0])) }),
});

export const readingsAsColumns = (readings: readonly Reading[], sensor: "acc" | "gyro"): Columns => ({
  ...timesOf(readings),
  [sensor]: axesOf(readings.map((reading) => reading?.xyz)),
  apart: true,
});

/** The message of `error` with the sample that caused it, which the core does not name. */
export function locate(error: GaitAuthError, { timeS, acc, gyro }: Columns): string {
  const at = (row: number) => [
    timeS[row],
    ...[acc, gyro].flatMap((all) => [...(all?.slice(3 * row, 3 * row + 3) ?? [])]),
  ];
  const unusable = (_: number, row: number) => error.code === "bad samples" && !at(row).every(Number.isFinite);
  const row = timeS.findIndex(error instanceof ClockError ? (time, index) => time < timeS[index - 1] : unusable);
  return row < 0 ? error.message : `sample ${row} (${at(row).join(", ")}): ${error.message}`;
}
