/** What an enroller, an authenticator and a session share: a handle in the core, and calls to it in order. */

import { call, explained } from "./core.js";
import { type Block, keep } from "./memory.js";
import { addressOf, type Model } from "./model.js";
import { withNetworks } from "./network.js";
import { Queue } from "./queue.js";
import { type Columns, locate, type Reading, type Recording, readingsAsColumns, samplesAsColumns } from "./samples.js";

/** `steadyS` cannot be set, and stamps a browser's events, but may stop in sleep. `wallS` is the date. */
export const systemClock = () => ({ steadyS: performance.now() / 1000, wallS: Date.now() / 1000 });
export type Now = ReturnType<typeof systemClock>;

/** Calls take effect in the order they were made, awaited or not. Getters see only those that have finished. */
export abstract class Stream<Result> {
  protected readonly handle: number;
  readonly #model: Model;
  readonly #memory: Block;
  readonly #queue = new Queue();

  /** `sizing` and `opening` are the arguments after the model, of the functions that size and open that `kind`. */
  constructor(kind: "enroller" | "authenticator" | "session", model: Model, sizing: unknown[], opening: unknown[]) {
    [this.#model, this.#memory] = [model, keep(this, call(`${kind}_size`, addressOf(model), ...sizing))];
    this.handle = call(`${kind}_open`, this.#memory.data, this.#memory.size, model.address, ...opening);
  }

  /** Takes a chunk of any size. */
  async push(samples: Recording): Promise<Result> {
    return this.#push(samplesAsColumns(samples));
  }

  /** For sensors that report apart. Its readings wait up to 2 s for the gyroscope's. */
  async pushAccelerometer(readings: readonly Reading[]): Promise<Result> {
    return this.#push(readingsAsColumns(readings, "acc"));
  }

  async pushGyroscope(readings: readonly Reading[]): Promise<Result> {
    return this.#push(readingsAsColumns(readings, "gyro"));
  }

  protected abstract take(samples: Columns): Result;

  /** Awaited after each call, whether or not that failed, and before the next. */
  protected async afterCall(): Promise<void> {}

  /** Run `task` after the calls before it. It may be repeated until the host's network has answered. */
  protected inTurn<T>(task: () => T): Promise<T> {
    return this.#queue.run(() =>
      withNetworks(this.#model.networks, task, this.#memory).finally(() => this.afterCall()),
    );
  }

  #push(samples: Columns): Promise<Result> {
    const take = () => this.take(samples);
    return this.inTurn(() => explained(take, (error) => locate(error, samples)));
  }
}
