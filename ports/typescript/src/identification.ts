/** Who walked in a whole recording. */

import { argmax } from "./arithmetic.js";
import type { Model } from "./model.js";
import type { Profile } from "./profile.js";
import type { Recording } from "./recording.js";
import { pooled, Roster } from "./scoring.js";
import { survey, walkingS } from "./walking.js";

export interface Match {
  /** Null for a stranger, or without walking. */
  readonly name: string | null;
  /** Natural-log likelihood ratios, that person against a stranger. Empty without walking. */
  readonly scores: ReadonlyMap<string, number>;
  readonly walkingS: number;
}

/** Name the walker among `profiles`. With one profile, this verifies. */
export async function identify(
  model: Model,
  profiles: Profile | readonly Profile[],
  recording: Recording,
): Promise<Match> {
  const roster = new Roster(model, profiles);
  const walk = await survey(model, recording, !roster.allGyro);
  if (!(walk.length && roster.names.length)) return { name: null, scores: new Map(), walkingS: walkingS(walk) };
  const llrs = walk.map(({ plain, gyro, hasGyro }) => roster.llrs(plain, hasGyro ? gyro : null));
  const scores = roster.names.map((_, person) => pooled(llrs.map((row) => row[person])));
  const best = argmax(scores);
  // Every added profile is one more chance for a stranger to resemble someone.
  const known = scores[best] >= model.calibration.match_llr + Math.log(scores.length);
  return {
    name: known ? roster.names[best] : null,
    scores: new Map(roster.names.map((name, person) => [name, scores[person]])),
    walkingS: walkingS(walk),
  };
}
