/** The sequential test that turns evidence into a state. */

import { argmax, clamp } from "./arithmetic.js";
import type { Preset } from "./calibration.js";

// A score is calibrated for 10 s, and windows overlap, so each is worth a part of it. The bounds keep one
// odd window from deciding anything.
const WINDOW_WEIGHT = 0.5;
export const EVIDENCE_RANGE = [-3, 2] as const;

export const STATES = ["unknown", "accepted", "rejected"] as const;
export type State = (typeof STATES)[number];

/** A NaN counts as the worst evidence. */
export const windowEvidence = (llrs: readonly number[], preset: Preset): number[] =>
  llrs.map((llr) =>
    Number.isNaN(llr) ? EVIDENCE_RANGE[0] : clamp(WINDOW_WEIGHT * llr + preset.bias, ...EVIDENCE_RANGE),
  );

/**
 * Keeps a level of summed evidence per person, between the preset's `reject` and `ceiling`.
 *
 * From 0 this is Wald's sequential test. From the ceiling it is Page's CUSUM for a change of walker: the cap
 * keeps a thief from spending trust that the owner saved up.
 */
export class Trust {
  readonly preset: Preset;
  levels: number[];
  state: State = "unknown";
  /** Set exactly while accepted. */
  holder: number | null = null;
  readonly #accept: number;
  readonly #ceiling: number;

  constructor(people: number, preset: Preset) {
    [this.preset, this.levels] = [preset, new Array(people).fill(0)];
    // Every added profile is one more chance for a stranger to resemble someone.
    this.#accept = preset.accept + Math.log(people);
    this.#ceiling = preset.ceiling + Math.log(people);
  }

  /** From 0 to 1: how far the holder is from rejection, or else the best candidate towards acceptance. */
  get value(): number {
    const { reject } = this.preset;
    const span = this.#ceiling - reject;
    if (this.holder !== null) return (this.levels[this.holder] - reject) / span;
    if (this.state === "rejected") return 0;
    return (clamp(Math.max(...this.levels) / this.#accept, 0, 1) * (this.#accept - reject)) / span;
  }

  get isFull(): boolean {
    return this.holder !== null && this.levels[this.holder] >= this.#ceiling;
  }

  add(evidence: readonly number[]): void {
    if (this.state === "rejected") return;
    const [{ reject }, holder] = [this.preset, this.holder];
    this.levels = this.levels.map((before, person) => {
      const level = clamp(before + evidence[person], reject, this.#ceiling);
      if (holder === null || person === holder) return level;
      // Anyone enrolled may be handed the phone next, so nobody else runs into debt meanwhile.
      // Nor does a look-alike reach the holder's level while the holder fits better.
      const outdone = evidence[holder] > 0 && evidence[person] < evidence[holder];
      return clamp(level, 0, outdone ? this.#accept / 2 : Infinity);
    });
    const best = argmax(this.levels);
    const top = this.levels[best];
    if (top >= this.#accept && (holder === null || top > this.levels[holder])) {
      [this.state, this.holder] = ["accepted", best];
    } else if (holder === null) {
      if (top <= reject) this.reject();
    } else if (this.levels[holder] <= reject) {
      [this.state, this.holder] = [top > 0 ? "unknown" : "rejected", null];
    }
  }

  accept(person: number): void {
    this.levels = this.levels.map((_, index) => (index === person ? this.#ceiling : 0));
    [this.state, this.holder] = ["accepted", person];
  }

  resume(levels: readonly number[], holder: number | null): void {
    if (this.state === "rejected") return;
    this.levels = levels.map((level) => clamp(level, this.preset.reject, this.#ceiling));
    [this.state, this.holder] = [holder === null ? "unknown" : "accepted", holder];
  }

  reject(): void {
    [this.state, this.holder] = ["rejected", null];
  }

  /** Forget credit but keep doubt, or a thief could try again after every rest. */
  lapse(): void {
    this.levels = this.levels.map((level) => Math.min(level, 0));
    if (this.state === "accepted") [this.state, this.holder] = ["unknown", null];
  }
}
