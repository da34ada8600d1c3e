/** All that a host does around an enroller and an authenticator, but for sensors, clock, keys and storage. */

import type { Enums, Results, Structs } from "#core";
import { call, file } from "./core.js";
import { nameOf } from "./memory.js";
import type { Model } from "./model.js";
import { bytesOf, Profile } from "./profile.js";
import type { Columns } from "./samples.js";
import { checkKey, type Key, seal, tryToUnseal } from "./sealing.js";
import { type Now, Stream, systemClock } from "./stream.js";
import { type Decision, decisionsOf, type Options, optionFields } from "./terms.js";

export type Status = Structs["session_status"];
/** What a host stores. `state` may also be an authenticator's snapshot. */
export type Stored = {
  readonly state?: Uint8Array | null | undefined;
  readonly profile?: Uint8Array | null | undefined;
};

export interface SessionOptions extends Options {
  /** What `store` was given before the restart. What is damaged or missing rejects the phone: see `status.problem`. */
  readonly stored?: Stored;
  /** Given the parts that changed, with null for one to delete. If it throws, so does the call, and the next retries. */
  readonly store?: (changed: Stored) => unknown;
  /** Seals what is stored. */
  readonly key?: Key;
  /** Samples are stamped by its `steadyS`. */
  readonly clock?: () => Now;
}

/** Enrols one person, follows and learns. A rejection, doubt and an enrolment outlive a restart; an acceptance does not. */
export class Session extends Stream<Decision[]> {
  readonly #options: SessionOptions;
  readonly #now: () => Now;
  #erased = false;
  #mustSave = false;

  constructor(model: Model, options: SessionOptions = {}) {
    const { stored, key, clock = systemClock } = options;
    checkKey(key);
    const [state, profile] = [stored?.state, stored?.profile].map((data) => data && tryToUnseal(data, key, "file")[0]);
    const [count, fields] = [profile ? 1 : 0, { authenticator: optionFields(options) }];
    super("session", model, [count, fields], [{ profiles: profile, profileCount: count, state }, fields, clock()]);
    [this.#options, this.#now] = [{ ...options }, clock];
  }

  /** Ask before each sensitive action. An acceptance lapses even if samples have stopped. */
  get status(): Status {
    return call("session_status_at", this.handle, this.#now());
  }

  get profile(): Profile | null {
    return this.status.enrolled ? new Profile(file("session_profile", [this.handle, 0])) : null;
  }

  /** For a pilot: confirmations by the state that they met, and rejections by reason. They hold no personal data. */
  get counters(): Record<"unlocks" | "rejections", Record<string, number>> & Record<"lessons" | "walkingS", number> {
    const { unlocks, rejections, ...totals } = call("session_counters", this.handle);
    const named = (type: keyof Enums, counts: readonly number[]) =>
      Object.fromEntries(counts.flatMap((count, value) => (count ? [[nameOf(type, value), count]] : [])));
    return { unlocks: named("state", unlocks), rejections: named("reason", rejections), ...totals };
  }

  /** Make a profile from the next `targetS` of walking, and then follow it. */
  async enroll(name = "owner", { targetS = 60 } = {}): Promise<void> {
    await this.#timed("session_enroll", name, targetS);
  }

  /** Teach the profile the next `targetS` of walking. It needs a `confirm` with `learn` in the last minute. */
  async teach({ targetS = 20 } = {}): Promise<void> {
    await this.#timed("session_teach", null, targetS);
  }

  /** End an enrolment or a lesson with its walking so far, which must be 15 s or more. */
  async finish(): Promise<void> {
    await this.inTurn(() => call("session_finish", this.handle));
  }

  async cancel(): Promise<void> {
    await this.inTurn(() => call("session_cancel", this.handle));
  }

  /** The owner proved who they are, just now. Set `learn` only after a strong biometric. Resolves to whether it learned. */
  confirm({ learn = false } = {}): Promise<boolean> {
    return this.#timed("session_confirm", null, null, learn);
  }

  /** The owner says "that was not me". */
  async deny(): Promise<void> {
    await this.#timed("session_deny");
  }

  /** The unlocked phone is in use. Running that begins within 10 s is taken for a snatch. */
  async reportUse(): Promise<void> {
    await this.#timed("session_report_use", null);
  }

  async undo(): Promise<void> {
    await this.inTurn(() => call("session_undo", this.handle, null));
  }

  /** Follow `profile` in place of an enrolment, or of the profile so far. It clears no rejection. */
  async importProfile(profile: Profile): Promise<void> {
    await this.inTurn(() => call("session_import", this.handle, bytesOf(profile)));
  }

  /** Forget everything, a rejection too, so ask for a strong proof first. */
  erase(): Promise<void> {
    return this.inTurn(() => {
      call("session_erase", this.handle);
      this.#erased = true;
    });
  }

  /** Store the state now. An enrolment is otherwise stored after each 5 s of walking, so call this when a page hides. */
  save(): Promise<void> {
    return this.inTurn(() => {
      this.#mustSave = true;
    });
  }

  protected take(samples: Columns): Decision[] {
    return decisionsOf("session_push", this.handle, this.#now(), samples);
  }

  /** Store what is due. No other call runs meanwhile, so none can be marked as saved by mistake. */
  protected override async afterCall(): Promise<void> {
    const { store, key } = this.#options;
    if (this.#erased) await store?.({ state: null, profile: null });
    this.#erased = false;
    const { stateDue, profilesDue } = this.status;
    if (!store || !(stateDue || profilesDue || this.#mustSave)) return;
    const state = seal(file("session_state", [this.handle]), key);
    await store({ state, ...(profilesDue && { profile: this.profile?.toBytes(key) ?? null }) });
    call("session_saved", this.handle);
    this.#mustSave = false;
  }

  /** A call of the core's that takes the present time, and then `args`. */
  #timed<Name extends keyof Results>(name: Name, ...args: unknown[]): Promise<Results[Name]> {
    return this.inTurn(() => call(name, this.handle, this.#now(), ...args));
  }
}
