/** Continuous authentication from a stream of samples. */

import { call, file } from "./core.js";
import { InputError } from "./errors.js";
import { addressOf, type Model } from "./model.js";
import { bytesOf, Profile } from "./profile.js";
import type { Columns } from "./samples.js";
import { type Key, seal, tryToUnseal } from "./sealing.js";
import { type Now, Stream, systemClock } from "./stream.js";
import type { Decision, Needs, Options, Policy, State } from "./terms.js";
import { asDecision, decisionsOf, LAPSE_S, optionFields, policyOf } from "./terms.js";

const secondsSince = (then: Now, now = systemClock()) => Math.max(now.steadyS - then.steadyS, now.wallS - then.wallS);

/** Follows who carries one phone, with a decision every 1.28 s of samples. A `Session` also stores its state. */
export class Authenticator extends Stream<Decision[]> {
  readonly policy: Required<Policy>;
  readonly #options: Options;
  readonly #names: readonly string[];
  #sampledS: number | undefined;
  #sampledAt = systemClock();
  #confirmedAt = this.#sampledAt;

  constructor(model: Model, profiles: Profile | readonly Profile[], options: Options = {}) {
    const [people, fields] = [[profiles].flat(), optionFields(options)];
    if (!people.length) throw new InputError("an Authenticator needs at least one profile: enroll() makes one");
    for (const profile of people) addressOf(model) && model.require(profile);
    super("authenticator", model, [people.length, fields], [people.map(bytesOf), people.length, fields]);
    [this.policy, this.#options, this.#names] = [policyOf(options), { ...options }, people.map(({ name }) => name)];
  }

  /** With everything that they have learned. */
  get profiles(): Profile[] {
    return this.#names.map((name) => this.#profile(name));
  }

  get inferences(): number {
    return call("inferences", this.handle);
  }

  /** Grows from 0 as the evidence against whoever carries the phone mounts. Save a snapshot when it has grown. */
  get doubt(): number {
    return call("doubt", this.handle);
  }

  get needs(): Needs {
    return call("needs_now", this.handle);
  }

  /** As of the last sample, except that an acceptance lapses `lapseS` after the last push or `confirm`. */
  get state(): State {
    const { state } = call("latest", this.handle);
    const idleS = Math.min(secondsSince(this.#sampledAt), secondsSince(this.#confirmedAt));
    return state === "accepted" && idleS > (this.#options.lapseS ?? LAPSE_S) ? "unknown" : state;
  }

  /** The state at `timeS`, on the samples' clock, if no more evidence comes. */
  stateAt(timeS: number): State {
    return call("state_at", this.handle, timeS);
  }

  /** Add another signal's natural-log likelihood ratio that `name` (by default, the likeliest) has the phone. */
  pushEvidence(timeS: number, llr: number, source = "other", name: string | null = null): Promise<Decision> {
    const trusted = [this.#options.trustedSources].flat().includes(source);
    return this.inTurn(() => {
      const decision = asDecision(call("push_evidence", this.handle, timeS, llr, trusted, name));
      if (trusted && llr > 0) this.#confirmedAt = systemClock();
      return decision;
    });
  }

  /**
   * `name` proved who they are, and is accepted. After a strong biometric, and never after a PIN, set `learn` to vouch
   * for the walk that has just ended. Resolves to their profile if it changed, to be saved.
   * Give `timeS`, on the samples' clock, if samples may have stopped; the default is the last sample's.
   */
  confirm(name: string, timeS?: number, { learn = false } = {}): Promise<Profile | null> {
    return this.inTurn(() => {
      // With no time given, a suspended app must not pass off an old walk as recent.
      const nowS = learn && this.#sampledS !== undefined ? this.#sampledS + secondsSince(this.#sampledAt) : null;
      const learned = call("confirm", this.handle, name, timeS ?? nowS, learn);
      this.#confirmedAt = systemClock();
      return learned ? this.#profile(name) : null;
    });
  }

  /** The unlocked phone was in use at `timeS`. Running that begins within 10 s is taken for a snatch. */
  async reportUse(timeS: number): Promise<void> {
    await this.inTurn(() => call("report_use", this.handle, timeS));
  }

  /** The owner says "that was not me": rejects, and removes what is provisional. Resolves to the profiles to save. */
  deny(): Promise<Profile[]> {
    return this.inTurn(() => {
      const before = this.profiles.map((profile) => String(profile.toBytes()));
      call("deny", this.handle);
      return this.profiles.filter((profile, person) => String(profile.toBytes()) !== before[person]);
    });
  }

  /** Take back the last lesson of `name`. Resolves to the profile, to be saved. */
  undo(name: string): Promise<Profile> {
    return this.inTurn(() => {
      call("undo", this.handle, name);
      return this.#profile(name);
    });
  }

  /** Accept samples from a restarted clock. The time lost is unknown, so an acceptance lapses. */
  async resetClock(): Promise<void> {
    await this.#restart("reset_clock");
  }

  /** The state, for `restore` after a restart. Profiles are saved apart. */
  snapshot(key?: Key): Promise<Uint8Array> {
    return this.inTurn(() => seal(file("snapshot", [this.handle]), key));
  }

  /** Bring back a rejection or doubt, and never an acceptance. If it fails, the phone is left rejected. */
  async restore(data: Uint8Array, key?: Key): Promise<void> {
    const [plain, cause] = tryToUnseal(data, key, "snapshot");
    await this.#restart("restore", plain).catch((error) => Promise.reject(cause ?? error));
  }

  protected take(samples: Columns): Decision[] {
    const decisions = decisionsOf("push", this.handle, samples);
    const lastS = (samples.acc && samples.timeS.at(-1)) ?? this.#sampledS;
    if (lastS !== this.#sampledS) [this.#sampledS, this.#sampledAt] = [lastS, systemClock()];
    return decisions;
  }

  #restart(name: "reset_clock" | "restore", ...args: unknown[]): Promise<unknown> {
    return this.inTurn(() => {
      this.#sampledS = undefined;
      return call(name, this.handle, ...args);
    });
  }

  #profile(name: string): Profile {
    return new Profile(file("profile", [this.handle, name]));
  }
}
