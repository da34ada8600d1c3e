/** The walking after a confirmation, held until a second one vouches for it. */

import { dot, last, range, unit, type Vector } from "./arithmetic.js";
import { MIN_LESSON_S } from "./enrolment.js";
import { Prototypes } from "./prototypes.js";
import { HOP_S } from "./resampling.js";
import { type Walking, walkingS } from "./walking.js";

const GRACE_WINDOWS = 16; // about 20 s of walking
const GRACE_LIMIT_S = 120; // walking in short bursts cannot stretch the grace past this
const PATIENCE_S = 60; // from the last walking to the second confirmation
const LIFETIME_S = 240; // from the first confirmation to the second
const SHORTEST_PART = 3; // windows; fewer are too noisy to compare
const TOLERANCE_S = 1e-3;

const minus = (a: Vector, b: Vector) => a.map((value, axis) => value - b[axis]);

/**
 * The lowest cosine between a run of embeddings and the others: low if the walker changed.
 * The runs tried are every start and every end of the whole, and every short stretch of the lesson.
 */
function likenessOfParts(embeddings: readonly Vector[], lessonWindows: number): number {
  const sums = [embeddings[0].map(() => 0)];
  for (const embedding of embeddings) sums.push(last(sums).map((total, axis) => total + embedding[axis]));
  const runs = [
    ...sums.slice(SHORTEST_PART, sums.length - SHORTEST_PART),
    ...range(lessonWindows + 1 - SHORTEST_PART).map((start) => minus(sums[start + SHORTEST_PART], sums[start])),
  ];
  return Math.min(...runs.map((run) => dot(unit(run), unit(minus(last(sums), run)))));
}

/** Only the grace's walking is learned, but all walking until the second confirmation must be one person's. */
export class PendingLesson {
  readonly person: number;
  readonly startS: number;
  readonly #windows: Walking[number][] = [];
  #lastWalkingS: number;
  #graceWindows = 0;

  constructor(person: number, startS: number) {
    [this.person, this.startS, this.#lastWalkingS] = [person, startS, startS];
  }

  inGrace(timeS: number): boolean {
    return this.#graceWindows < GRACE_WINDOWS && timeS <= this.startS + GRACE_LIMIT_S;
  }

  expired(timeS: number): boolean {
    return timeS > Math.min(this.#lastWalkingS + PATIENCE_S, this.startS + LIFETIME_S);
  }

  add(endS: number, plain: Vector, gyro: Vector | null): void {
    this.#lastWalkingS = Math.max(endS, this.#lastWalkingS);
    // A window that began earlier may hold whoever carried the phone before the confirmation.
    if (endS - 2 * HOP_S < this.startS - TOLERANCE_S) return;
    if (this.inGrace(endS)) this.#graceWindows++;
    this.#windows.push({ endS, plain, gyro: gyro ?? plain, hasGyro: gyro !== null });
  }

  /** What was learned; null if it is too short, or not one walker throughout. */
  prototypes(sameWalker: number): Prototypes | null {
    if (this.#windows.length < 2 * SHORTEST_PART || this.#graceWindows < SHORTEST_PART) return null;
    const [lesson, embeddings] = [this.#windows.slice(0, this.#graceWindows), this.#windows.map(({ plain }) => plain)];
    const oneWalker = likenessOfParts(embeddings, this.#graceWindows) >= sameWalker;
    return oneWalker && walkingS(lesson) >= MIN_LESSON_S ? Prototypes.fromWindows(lesson) : null;
  }
}
