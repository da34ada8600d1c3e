/** Embeddings against profiles, as log-likelihood ratios. */

import { ascending, dot, mean, type Vector } from "./arithmetic.js";
import { InputError } from "./errors.js";
import type { Model } from "./model.js";
import type { Profile } from "./profile.js";
import { type Mode, stretches } from "./prototypes.js";

const COHORT_NEIGHBOURS = 20;
const [PROFILE_WEIGHT, PROBE_WEIGHT] = [0.75, 0.5];

/** The mean of the highest few: how near the nearest strangers come. */
const crowding = (cosines: readonly number[]) => mean(ascending(cosines).slice(-COHORT_NEIGHBOURS));
const nearest = (prototypes: readonly Vector[], to: Vector) => Math.max(...prototypes.map((each) => dot(each, to)));

/**
 * Every profile's prototypes for one sensor mode.
 *
 * A similarity is the cosine to a profile's nearest prototype, less how well the cohort matches that profile
 * and that window. So a common walk counts for less, and a profile that grows raises its own bar.
 */
class Gallery {
  readonly #cohort: readonly Vector[];
  readonly #sets: readonly Vector[][];
  readonly #bars: readonly number[];

  constructor(model: Model, profiles: readonly Profile[], mode: Mode) {
    this.#cohort = model.cohort[mode];
    this.#sets = profiles.map((profile) => profile.prototypes.vectors[mode]);
    this.#bars = this.#sets.map((set) => PROFILE_WEIGHT * crowding(this.#cohort.map((each) => nearest(set, each))));
  }

  similarities(embedding: Vector): number[] {
    const common = PROBE_WEIGHT * crowding(this.#cohort.map((each) => dot(each, embedding)));
    return this.#sets.map((set, person) => nearest(set, embedding) - this.#bars[person] - common);
  }
}

/** Profiles made ready for scoring. */
export class Roster {
  readonly profiles: readonly Profile[];
  readonly names: readonly string[];
  readonly anyGyro: boolean;
  readonly allGyro: boolean;
  readonly #model: Model;
  readonly #galleries: Partial<Record<Mode, Gallery>> = {};

  constructor(model: Model, profiles: Profile | readonly Profile[]) {
    [this.#model, this.profiles] = [model, [profiles].flat()];
    for (const profile of this.profiles) model.require(profile);
    this.names = this.profiles.map((profile) => profile.name);
    const twice = this.names.find((name, index) => this.names.indexOf(name) < index);
    if (twice) throw new InputError(`two profiles are named "${twice}": names must differ`);
    this.anyGyro = this.profiles.some((profile) => profile.hasGyro);
    this.allGyro = this.profiles.every((profile) => profile.hasGyro);
  }

  /** A score for each profile. `plain` may be null if `gyro` is given and `allGyro` holds. */
  llrs(plain: Vector | null, gyro: Vector | null): number[] {
    const turning = gyro && this.anyGyro ? this.#llrs(gyro, "gyro") : null;
    if (turning && this.allGyro) return turning;
    if (!plain) throw new TypeError("a profile without a gyroscope needs the plain embedding");
    return this.#llrs(plain, "plain").map((llr, person) =>
      turning && this.profiles[person].hasGyro ? turning[person] : llr,
    );
  }

  #llrs(embedding: Vector, mode: Mode): number[] {
    const { slope, neutral } = this.#model.calibration[mode];
    this.#galleries[mode] ??= new Gallery(this.#model, this.profiles, mode);
    return this.#galleries[mode].similarities(embedding).map((similarity) => slope * (similarity - neutral));
  }
}

/** One profile's scores over a walk, as one: the better half of each 10 s, since a turn or a stumble fits nobody. */
export const pooled = (llrs: readonly number[]): number =>
  mean(stretches(llrs).map((each) => mean(ascending(each).slice(Math.floor(each.length / 2)))));
