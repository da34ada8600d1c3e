/** Making a profile from walks or from a stream, and teaching it. */

import { clamp, sum } from "./arithmetic.js";
import { InputError, NotEnoughWalkingError } from "./errors.js";
import type { Model } from "./model.js";
import { checkName, Profile } from "./profile.js";
import { type Embedded, Prototypes } from "./prototypes.js";
import { MIN_RATE_HZ, type Recording } from "./recording.js";
import { HOP_S, WINDOW_S } from "./resampling.js";
import { SampleStream, StreamTaker } from "./stream.js";
import { embedWalking, survey, walkingS } from "./walking.js";
import type { Window } from "./windows.js";

const MIN_ENROLMENT_S = 15;
/** What whole windows can cover of an 8 s walk. */
export const MIN_LESSON_S = 7.5;
const MAX_STREAMED_S = 600;

function requireWalking(foundS: number, leastS: number, task: string): void {
  if (foundS >= leastS) return;
  const cure = foundS ? "walk for longer" : `give m/s² with gravity and seconds, at ${MIN_RATE_HZ} Hz or more`;
  throw new NotEnoughWalkingError(
    `${task} needs ${leastS.toFixed()} s of walking and found ${foundS.toFixed(1)} s: ${cure}`,
  );
}

async function summarise(model: Model, recordings: readonly Recording[], leastS: number, task: string) {
  if (!Array.isArray(recordings)) throw new InputError(`expected an array of recordings, not ${typeof recordings}`);
  const walks = await Promise.all(recordings.map((recording) => survey(model, recording)));
  requireWalking(sum(walks.map(walkingS)), leastS, task);
  return Prototypes.fromWindows(walks.flat());
}

/** Make a profile from at least 15 s of one person's walking. A few minutes, on several days, is better. */
export async function enroll(model: Model, recordings: readonly Recording[], name = "owner"): Promise<Profile> {
  checkName(name);
  return new Profile(name, model.spaceId, await summarise(model, recordings, MIN_ENROLMENT_S, "enrolment"));
}

/** A new profile that also knows these walks, of 8 s or more. The caller vouches that they are the same person's. */
export async function learn(model: Model, profile: Profile, recordings: readonly Recording[]): Promise<Profile> {
  model.require(profile);
  return profile.taught(await summarise(model, recordings, MIN_LESSON_S, "a lesson"));
}

export interface Progress {
  readonly walkingS: number;
  readonly fraction: number;
  readonly reason: "not walking" | "too short" | "ready";
  readonly done: boolean;
}

/** Enrols from a stream. It is ready after `targetS` of walking, and keeps the first ten minutes. */
export class Enroller extends StreamTaker<Progress> {
  readonly #model: Model;
  readonly #name: string;
  readonly #targetS: number;
  readonly #windows: Embedded[] = [];
  #walkingS = 0;
  #lastWalkingS = -Infinity;

  constructor(model: Model, name = "owner", { targetS = MIN_ENROLMENT_S } = {}) {
    super();
    checkName(name);
    [this.#model, this.#name] = [model, name];
    this.#targetS = clamp(targetS || 0, MIN_ENROLMENT_S, MAX_STREAMED_S);
  }

  get progress(): Progress {
    const [walkingS, done] = [this.#walkingS, this.#walkingS >= this.#targetS];
    const walking = this.stream.resampledS < this.#lastWalkingS + WINDOW_S + HOP_S;
    const reason = done ? "ready" : walking ? "too short" : "not walking";
    return { walkingS, fraction: Math.min(walkingS / this.#targetS, 1), reason, done };
  }

  /** Accept samples from a clock that has restarted. The walking so far is kept. */
  resetClock(): Promise<void> {
    return this.queue.run(() => {
      [this.stream, this.#lastWalkingS] = [new SampleStream(), -Infinity];
    });
  }

  /** The profile so far; 15 s of walking is the least. */
  finish(): Promise<Profile> {
    return this.queue.run(() => {
      requireWalking(this.#walkingS, MIN_ENROLMENT_S, "enrolment");
      return new Profile(this.#name, this.#model.spaceId, Prototypes.fromWindows(this.#windows));
    });
  }

  protected async take(windows: Window[]): Promise<Progress> {
    for (const window of windows) {
      const [walked] = this.#walkingS < MAX_STREAMED_S ? await embedWalking(this.#model, [window]) : [];
      if (!walked) continue;
      this.#windows.push(walked);
      this.#walkingS += Math.min(window.endS - this.#lastWalkingS, WINDOW_S);
      this.#lastWalkingS = window.endS;
    }
    return this.progress;
  }
}
