/** One run of the page: enrolment unless there is a profile, then trust. */

import {
  Authenticator,
  ClockError,
  type Decision,
  Enroller,
  type Model,
  type Profile,
  type Sample,
} from "../src/index.js";
import type { Source } from "./sources.js";
import { setText, showProgress, showVerdict, Timeline } from "./view.js";

const UNKNOWN: Decision = { timeS: 0, state: "unknown", name: null, trust: 0, walking: false };

export class Session {
  readonly #model: Model;
  readonly #source: Source;
  readonly #timeline = new Timeline();
  #stage: Enroller | Authenticator;

  constructor(model: Model, source: Source, profile: Profile | null) {
    [this.#model, this.#source] = [model, source];
    this.#stage = profile
      ? new Authenticator(model, profile)
      : new Enroller(model, "owner", { targetS: source.enrolS });
    if (this.#stage instanceof Enroller) showProgress(this.#stage.progress);
    else showVerdict(UNKNOWN);
  }

  get profile(): Profile | null {
    return this.#stage instanceof Authenticator ? this.#stage.profiles[0] : null;
  }

  async push(samples: Sample[]): Promise<void> {
    try {
      if (this.#stage instanceof Enroller) return await this.#enrol(this.#stage, samples);
      for (const decision of await this.#stage.push(samples)) {
        this.#timeline.add(decision);
        showVerdict(decision);
      }
    } catch (error) {
      if (!(error instanceof ClockError)) throw error;
      await this.resetClock();
    }
  }

  async resetClock(): Promise<void> {
    await this.#stage.resetClock();
    this.showLapse();
  }

  /** An acceptance must run out even when no samples come. */
  showLapse(): void {
    const stage = this.#stage;
    if (!(stage instanceof Authenticator) || stage.stateAt(this.#source.nowS()) !== "unknown") return;
    if (document.querySelector("#card.accepted")) showVerdict(UNKNOWN);
  }

  async confirm(): Promise<void> {
    if (!(this.#stage instanceof Authenticator)) return;
    const [{ name }] = this.#stage.profiles;
    const learned = await this.#stage.confirm(name, this.#source.nowS());
    showVerdict({ ...UNKNOWN, state: "accepted", name, trust: 1 });
    setText("notice", learned ? "Learned that walk." : "To teach it this walk, go on for 20 s and confirm again.");
  }

  async deny(): Promise<void> {
    if (!(this.#stage instanceof Authenticator)) return;
    await this.#stage.deny();
    showVerdict({ ...UNKNOWN, state: "rejected" });
    setText("notice", "");
  }

  async #enrol(enroller: Enroller, samples: Sample[]): Promise<void> {
    const progress = await enroller.push(samples);
    showProgress(progress);
    if (!progress.done) return;
    this.#stage = new Authenticator(this.#model, await enroller.finish());
    navigator.vibrate?.(400); // the phone is in a pocket
    showVerdict(UNKNOWN);
  }
}
