/** Runs the steps of the reference vectors' cases, and compares what they give. */

import assert from "node:assert/strict";
import { enums } from "#core";
import { accOf, gyroOf, unpack } from "../page/streams.js";
import * as gaitauth from "../src/index.js";
import { key, profile, type Step, type Tolerances, vectors, walk } from "./reference.js";

/** Each kind of step has a few of these. */
interface Arguments {
  stream: string;
  streams: string[];
  profile: string;
  profiles: string[];
  snapshot: string;
  name: string;
  source: string;
  time_s: number;
  learn: boolean;
  threshold?: number;
  lapse_s?: number;
  policy?: gaitauth.Policy;
  llr: number;
  from_s?: number;
  to_s?: number | null;
  shift_s?: number;
  preset: string | gaitauth.Preset;
  power: "always" | "saving";
  trusted_sources: string[];
}

interface Target<Result> {
  push(samples: gaitauth.Sample[]): Result;
  pushAccelerometer(readings: gaitauth.Reading[]): Result;
  pushGyroscope(readings: gaitauth.Reading[]): Result;
}

/** Push a second at a time, the accelerometer first, and yield what each call gives. */
function* feed<Result>(
  target: Target<Result>,
  span: Pick<Arguments, "stream" | "from_s" | "to_s" | "shift_s">,
): Generator<Result> {
  const stream = vectors.streams[span.stream];
  const [acc, gyro, samples] = [accOf(stream), gyroOf(stream), walk(span.stream)];
  for (let second = span.from_s ?? 0; second < (span.to_s ?? Math.floor(acc[acc.length - 1].timeS) + 1); second++) {
    const chunk = <T extends { timeS: number }>(items: T[]) =>
      items
        .filter(({ timeS }) => Math.floor(timeS) === second)
        .map((item) => ({ ...item, timeS: item.timeS + (span.shift_s ?? 0) }));
    yield stream.gyro_time_us ? target.pushAccelerometer(chunk(acc)) : target.push(chunk(samples));
    if (stream.gyro_time_us) yield target.pushGyroscope(chunk(gyro));
  }
}

/** One after another, so that a refusal ends the step. */
async function inTurn<Result>(calls: Iterable<Promise<Result>>): Promise<Result[]> {
  const results = [];
  for (const call of calls) results.push(await call);
  return results;
}

const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const asInPython = (value: object) =>
  Object.fromEntries(Object.entries(value).map(([name, each]) => [snakeCase(name), each]));

function columns(decisions: gaitauth.Decision[]) {
  const fields = [
    "timeS",
    "state",
    "name",
    "trust",
    "walking",
    "activity",
    "carry",
    "score",
    "reason",
    "gyroFault",
  ] as const;
  return {
    decisions: Object.fromEntries(fields.map((field) => [snakeCase(field), decisions.map((each) => each[field])])),
  };
}

const described = (found: gaitauth.Profile | null) => ({ profile: found && asInPython(found) });

const FAULTS = enums.reason.map(([, name]) => name as gaitauth.Reason).filter(gaitauth.isFault);

const recordings = (names: string[]) => names.map((name) => walk(name));

export async function play(model: gaitauth.Model, steps: Step[]): Promise<unknown[]> {
  let auth!: gaitauth.Authenticator;
  let options: gaitauth.Options;
  const calls: Record<string, (step: Arguments) => Promise<unknown>> = {
    identify: async ({ profiles, stream, threshold }) => {
      const match = await gaitauth.identify(model, profiles.map(profile), walk(stream), { threshold });
      return asInPython({ ...match, scores: Object.fromEntries(match.scores) });
    },
    embed: async (step) => {
      const { timeS, carry } = await gaitauth.embed(model, walk(step.stream));
      return { time_s: timeS, carry };
    },
    describe: async (step) => described(profile(step.profile)),
    enroll: async (step) =>
      described(await gaitauth.enroll(model, recordings(step.streams), "owner", { onWarning() {} })),
    learn: async (step) =>
      described(await gaitauth.learn(model, profile(step.profile), recordings(step.streams), { onWarning() {} })),
    enroller: async (step) => {
      const enroller = new gaitauth.Enroller(model, "owner", { targetS: 15 });
      const all = await inTurn(feed(enroller, step));
      return {
        walking_s: all.map(({ walkingS }) => walkingS),
        reason: all.map(({ reason }) => reason),
        warning: enroller.progress.warning !== null,
        ...described(enroller.progress.done ? await enroller.finish() : null),
      };
    },
    start: async ({ profiles, preset, power, trusted_sources, lapse_s = 60, policy = {} }) => {
      options = { preset, power, trustedSources: trusted_sources, lapseS: lapse_s, policy };
      auth = new gaitauth.Authenticator(model, profiles.map(profile), options);
    },
    push: async (step) => columns((await inTurn(feed(auth, step))).flat()),
    evidence: async (step) => columns([await auth.pushEvidence(step.time_s, step.llr, step.source, step.name)]),
    confirm: async (step) => described(await auth.confirm(step.name, step.time_s ?? undefined, { learn: step.learn })),
    undo: async (step) => described(await auth.undo(step.name)),
    deny: async () => ({ changed: (await auth.deny()).length > 0 }),
    report_use: (step) => auth.reportUse(step.time_s),
    reset_clock: () => auth.resetClock(),
    state_at: async (step) => ({ state_at: auth.stateAt(step.time_s) }),
    restore: (step) => auth.restore(unpack(vectors.snapshots[step.snapshot]), key),
    snapshot: async () => ({ bytes: Buffer.from(await auth.snapshot()).toString("base64") }),
    restart: async () => {
      const snapshot = await auth.snapshot();
      auth = new gaitauth.Authenticator(model, auth.profiles, options);
      await auth.restore(snapshot);
    },
  };
  const results = [];
  for (const step of steps) {
    const result = await calls[step.call](step as Step & Arguments).catch((error) => {
      if (!(error instanceof gaitauth.GaitAuthError)) throw error;
      return {
        error: error.name,
        cause: FAULTS.find((fault) => error.message.includes(gaitauth.adviceFor(fault))),
      };
    });
    results.push(Object.assign({}, result, auth && standing(auth)));
  }
  return results;
}

const standing = ({ state, doubt, needs, inferences }: gaitauth.Authenticator) => ({
  state,
  doubt,
  needs: asInPython(needs),
  inferences,
});

/** Compare by the rules of docs/porting.md. */
export function assertMatches(actual: unknown, expected: unknown, tolerances: Tolerances, path: string[] = []): void {
  const [where, toleranceKey] = [path.join("."), path.find((name) => name in tolerances)];
  if (expected === "?" || where.endsWith("profile.sets")) return; // the binding does not show prototypes
  if (expected && actual && typeof expected === "object") {
    if (Array.isArray(expected)) assert.equal((actual as unknown[]).length, expected.length, `${where}: the length`);
    for (const [name, value] of Object.entries(expected)) {
      assertMatches(Reflect.get(actual as object, name), value, tolerances, [...path, name]);
    }
  } else {
    const numbers = typeof actual === "number" && typeof expected === "number";
    const near = toleranceKey && numbers && Math.abs(actual - expected) <= tolerances[toleranceKey];
    assert.ok(near || actual === expected, `${where} is ${actual}, not ${expected}`);
  }
}
