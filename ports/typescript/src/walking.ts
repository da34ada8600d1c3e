/** The walking in a recording, embedded. */

import { sum } from "./arithmetic.js";
import type { Model } from "./model.js";
import type { Embedded } from "./prototypes.js";
import { checkedSamples, MIN_RATE_HZ, type Recording, rateHz } from "./recording.js";
import { WINDOW_S } from "./resampling.js";
import { SampleStream } from "./stream.js";
import { type Window, withoutGyro } from "./windows.js";

const RATE_TOLERANCE_HZ = 0.5; // a sensor set to 18 Hz measures a little under it

/** Walking windows in time order. */
export type Walking = readonly (Embedded & { readonly endS: number })[];

/** The time that the windows cover. */
export const walkingS = (walk: Walking): number =>
  sum(walk.map(({ endS }, index) => (index ? Math.min(endS - walk[index - 1].endS, WINDOW_S) : WINDOW_S)));

/** Keep the windows that are walking. Without `bothModes`, `plain` repeats `gyro` to save a run of the graph. */
export async function embedWalking(model: Model, windows: readonly Window[], bothModes = true): Promise<Walking> {
  const walk = [];
  for (const { endS, samples, hasGyro } of windows) {
    if (!samples) continue;
    const [gyro, walking] = await model.embedOne(samples);
    if (!walking) continue;
    const [plain] = hasGyro && bothModes ? await model.embedOne(withoutGyro(samples)) : [gyro];
    walk.push({ endS, plain, gyro, hasGyro });
  }
  return walk;
}

/** Find and embed a recording's walking. */
export async function survey(model: Model, recording: Recording, bothModes = true): Promise<Walking> {
  const rows = checkedSamples(recording);
  const tooSlow = rateHz(rows) < MIN_RATE_HZ - RATE_TOLERANCE_HZ;
  return embedWalking(model, tooSlow ? [] : new SampleStream().push(rows), bothModes);
}
