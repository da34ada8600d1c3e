/** What a host chooses, and what the core tells it. gaitauth.h defines the fields. */

import type { Enums, Structs } from "#core";
import { call } from "./core.js";
import { InputError } from "./errors.js";
import { callbacks, read } from "./memory.js";

export type State = Enums["state"];
export type Activity = Enums["activity"];
export type Carry = NonNullable<Enums["carry"]>;
export type Reason = NonNullable<Enums["reason"]>;
export type Needs = Structs["needs"];
export type Preset = Structs["preset"];
export type Progress = Structs["progress"];
export type Policy = { readonly unfamiliar?: Enums["unfamiliar"]; readonly running?: Enums["running"] };
/** `score` is null if the window gave no evidence. */
export type Decision = Omit<Structs["decision"], "hasScore" | "score"> &
  Readonly<{ score: number | null; reason: Reason }>;

export interface Options {
  /** "strict", "balanced" or "relaxed", or levels of your own. */
  readonly preset?: string | Preset;
  /** "always" scores every window with motion; "saving" scores fewer, and sets `needs`. */
  readonly power?: "always" | "saving";
  /** How long an acceptance outlives the last evidence for that person. */
  readonly lapseS?: number;
  /** The sources whose `pushEvidence` may raise trust as well as lower it. */
  readonly trustedSources?: readonly string[];
  readonly policy?: Policy;
}

export const LAPSE_S = 60;
/** Samples by which one sensor may lead the other: over a minute at 100 Hz. */
export const BACKLOG = 8192;

export const policyOf = ({ policy }: Options) => ({ unfamiliar: "unknown", running: "unknown", ...policy }) as const;

/** As a gaitauth_options. */
export function optionFields(options: Options): object {
  const { preset = "balanced", power = "always", lapseS = LAPSE_S } = options;
  if (power !== "always" && power !== "saving") throw new InputError(`power must be always or saving, not ${power}`);
  if (!lapseS) throw new InputError(`lapseS must be positive, not ${lapseS}`); // the core would take its default
  const fields = { ...policyOf(options), powerSaving: power === "saving", lapseS, backlog: BACKLOG };
  if (typeof preset !== "object") return { ...fields, preset };
  return { ...fields, ownPreset: { accept: null, ceiling: null, reject: null, bias: null, ...(preset as object) } };
}

/** A fault's cause and cure; empty for the other reasons. */
export const adviceFor = (reason: Reason | null): string => call("reason_advice", reason) ?? "";

/** Whether the samples are at fault, so that no amount of walking will help. */
export const isFault = (reason: Reason | null): boolean => adviceFor(reason) !== "";

export const asDecision = ({ hasScore, score, ...rest }: Structs["decision"]) =>
  ({ ...rest, score: hasScore ? score : null }) as Decision;

/** The decisions that a function gives to the listener that follows `args`. */
export function decisionsOf(name: "push" | "session_push", ...args: unknown[]): Decision[] {
  const decisions: Decision[] = [];
  callbacks.listen = (at) => decisions.push(asDecision(read("decision", at)));
  call(name, ...args, call("host_listener"), null);
  return decisions;
}
