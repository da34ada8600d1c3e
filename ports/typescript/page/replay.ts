/** Stored walks as a source: a made-up owner enrols and walks on, and then a made-up stranger has the phone. */

import type { Sample } from "../src/index.js";
import { type Source, TICK_MS } from "./sources.js";
import { type StoredStream, samplesOf } from "./streams.js";
import { Advice } from "./view.js";

export const REPLAY_ENROL_S = 20;
const SPEED = 4;
const OWNER_WALK_S = 24;
/** When the stranger takes over, within the hand-over walk. */
const HAND_OVER_S = 16;
/** Before the owner has the phone back. It is over a minute, so the stranger's walk is too old to be vouched for. */
const RECOVERY_S = 65;
const FETCH_LIMIT_MS = 15_000;

export class Replay implements Source {
  readonly silent = false;
  nowS = 0;
  readonly #owner: StoredStream;
  #toCome: Sample[];
  #strangerFromS = OWNER_WALK_S + HAND_OVER_S;
  #ticks = 0;

  private constructor([owner, handOver]: StoredStream[]) {
    this.#owner = owner;
    this.#toCome = [...samplesOf(owner), ...samplesOf(handOver, OWNER_WALK_S)];
  }

  static async open(): Promise<Replay> {
    try {
      return new Replay(await (await fetch("walks.json", { signal: AbortSignal.timeout(FETCH_LIMIT_MS) })).json());
    } catch {
      throw new Advice("The made-up walks could not be fetched. Check your connection, and try again.");
    }
  }

  get isOver(): boolean {
    return !this.#toCome.length;
  }

  get strangerHasPhone(): boolean {
    return this.nowS >= this.#strangerFromS;
  }

  get label(): string {
    if (this.isOver) return "Replay over";
    return `Replay at ${SPEED}×: ${this.strangerHasPhone ? "a stranger" : "the owner"} walks`;
  }

  /** The owner gets the phone back, and walks on. */
  recover(): void {
    this.nowS += RECOVERY_S;
    this.#toCome = [0, OWNER_WALK_S].flatMap((laterS) => samplesOf(this.#owner, this.nowS + laterS));
    this.#strangerFromS = Infinity;
  }

  start(stop: AbortSignal): void {
    const timer = setInterval(() => this.#ticks++, TICK_MS);
    stop.addEventListener("abort", () => clearInterval(timer));
  }

  take(): Sample[] {
    this.nowS += ((this.isOver ? 1 : SPEED) * this.#ticks * TICK_MS) / 1000;
    this.#ticks = 0;
    return this.#toCome.splice(0, this.#toCome.filter(({ timeS }) => timeS < this.nowS).length);
  }
}
