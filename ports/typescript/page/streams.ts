/** The raw streams of a bundle's `vectors.json`. */

import type { Reading, Sample, Xyz } from "../src/index.js";

/** Base64 of little-endian integers: int32 microseconds, and int16 readings. */
export interface StoredStream {
  readonly time_us: string;
  readonly acc: string;
  readonly gyro?: string;
  readonly gyro_time_us?: string;
}

export const unpack = (base64: string) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

function readings(times: string, values: string, step: number): Reading[] {
  const numbers = new Int16Array(unpack(values).buffer);
  return Array.from(new Int32Array(unpack(times).buffer), (timeUs, row) => {
    const xyz: Xyz = [numbers[3 * row] * step, numbers[3 * row + 1] * step, numbers[3 * row + 2] * step];
    return { timeS: timeUs / 1e6, xyz };
  });
}

export const accOf = (stream: StoredStream): Reading[] => readings(stream.time_us, stream.acc, 1 / 256);

export const gyroOf = (stream: StoredStream): Reading[] =>
  stream.gyro ? readings(stream.gyro_time_us ?? stream.time_us, stream.gyro, 1 / 1024) : [];

/** For a stream whose sensors share their stamps. */
export function samplesOf(stream: StoredStream, shiftS = 0): Sample[] {
  const gyro = gyroOf(stream);
  return accOf(stream).map(({ timeS, xyz }, row) => ({ timeS: timeS + shiftS, acc: xyz, gyro: gyro[row]?.xyz }));
}
