/** A phone's samples, in any chunks, to windows. */

import { last } from "./arithmetic.js";
import { ClockError } from "./errors.js";
import { SensorPairer } from "./pairing.js";
import { Queue } from "./queue.js";
import { checkedReadings, checkedSamples, type Reading, type Row, type Sample } from "./recording.js";
import { Resampler } from "./resampling.js";
import { type Window, Windower } from "./windows.js";

/** The sorted `rows` without repeats. Throws if they start before `lastS`. */
function fresh(rows: readonly Row[], lastS: number): Row[] {
  if (rows.length && rows[0].timeS < lastS) {
    throw new ClockError(
      `time runs backwards: ${rows[0].timeS} s after ${lastS} s; call resetClock() if the clock restarted`,
    );
  }
  return rows.filter((row, index) => row.timeS > (index ? rows[index - 1].timeS : lastS));
}

/** Takes checked rows. A chunk that throws changes nothing. */
export class SampleStream {
  /** Of the accelerometer. */
  lastS: number;
  /** The span of the samples resampled so far. */
  firstS = Infinity;
  resampledS = -Infinity;
  #lastGyroS = -Infinity;
  #pairer: SensorPairer | null = null;
  readonly #resampler = new Resampler();
  readonly #windower = new Windower();

  constructor(lastS = -Infinity) {
    this.lastS = lastS;
  }

  push(samples: readonly Row[]): Window[] {
    const rows = fresh(samples, this.lastS);
    if (!rows.length) return [];
    const waiting = this.#pairer?.flush() ?? [];
    [this.#pairer, this.lastS] = [null, last(rows).timeS];
    return this.#windows(waiting.concat(rows));
  }

  pushAccelerometer(readings: readonly Row[]): Window[] {
    const rows = fresh(readings, this.lastS);
    if (!rows.length) return [];
    this.#pairer ??= new SensorPairer();
    this.lastS = last(rows).timeS;
    return this.#windows(this.#pairer.addAcc(rows));
  }

  pushGyroscope(readings: readonly Row[]): Window[] {
    const rows = fresh(readings, this.#lastGyroS);
    if (!rows.length) return [];
    this.#pairer ??= new SensorPairer();
    this.#lastGyroS = last(rows).timeS;
    return this.#windows(this.#pairer.addGyro(rows));
  }

  #windows(rows: readonly Row[]): Window[] {
    return rows.flatMap((row) => {
      [this.firstS, this.resampledS] = [Math.min(this.firstS, row.timeS), row.timeS];
      const block = this.#resampler.add(row);
      return (block && this.#windower.add(block)) ?? [];
    });
  }
}

/**
 * What takes a stream. The engine is asynchronous, so calls take effect in the order they were made, whether
 * or not each was awaited. Samples are copied at once, and a chunk that is refused changes nothing.
 */
export abstract class StreamTaker<Result> {
  protected stream = new SampleStream();
  protected readonly queue = new Queue();

  protected abstract take(windows: Window[]): Promise<Result>;

  async push(samples: readonly Sample[]): Promise<Result> {
    const rows = checkedSamples(samples);
    return this.queue.run(() => this.take(this.stream.push(rows)));
  }

  /** For sensors that report apart. Readings wait up to 2 s, and until the next call, for the gyroscope. */
  async pushAccelerometer(readings: readonly Reading[]): Promise<Result> {
    const rows = checkedReadings(readings, "acc");
    return this.queue.run(() => this.take(this.stream.pushAccelerometer(rows)));
  }

  async pushGyroscope(readings: readonly Reading[]): Promise<Result> {
    const rows = checkedReadings(readings, "gyro");
    return this.queue.run(() => this.take(this.stream.pushGyroscope(rows)));
  }
}
