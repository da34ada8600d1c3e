/** What the page's buttons do. Each waits for those before it in any tab, and for the samples that came before it. */

import { MAX_FILE_BYTES } from "../src/core.js";
import { type GaitAuthError, type Model, Profile } from "../src/index.js";
import { Keeper } from "./keeper.js";
import { enterRun, leaveRun } from "./navigation.js";
import { Run } from "./run.js";
import { PhoneSensors, type Source, TICK_MS } from "./sources.js";
import { exclusively, noteUnlearnedWalk } from "./vault.js";
import { Advice, download, notify, showKept, showScreen, showSource } from "./view.js";
import { percentOf, short, whatIsKept, whyNotOpened } from "./words.js";

export function report(error: unknown): void {
  if (!(error instanceof Advice)) console.error(error);
  notify(error instanceof Advice ? error.message : "Something went wrong. Reload the page to try again.");
}

export class App {
  readonly #keeper: Keeper;
  #run: Run | null = null;
  #running = new AbortController();
  /** The source that was asked for last. One that was slower to open does not take over from it. */
  #wanted: Promise<Source> | null = null;

  constructor(model: Model) {
    this.#keeper = new Keeper(model);
  }

  /** Whether leaving the page would lose walking that is nowhere else. */
  get hasUnsavedWork(): boolean {
    const { atRisk, realProfile } = this.#keeper;
    return atRisk && (realProfile !== null || this.#unfinished !== null);
  }

  async open(): Promise<void> {
    await this.refresh();
    if (noteUnlearnedWalk(false) && this.#keeper.realProfile) {
      notify("Your last walk was not learned, and walks are not stored. Walk again, and then tap “It's me”.", {
        lasting: true,
      });
    }
  }

  /** Take in the latest samples, and whatever another tab has stored. */
  refresh(): Promise<void> {
    return this.#inTurn(() => {});
  }

  /** A phone may close a hidden page without notice. */
  hide(): Promise<void> {
    return this.#inTurn(() => this.#run && this.#unfinished && this.#keeper.session.save());
  }

  async start(opening: Promise<Source>): Promise<void> {
    this.#wanted = opening;
    const source = await opening.catch((error) => (this.#wanted === opening ? Promise.reject(error) : null));
    await this.#inTurn(async () => {
      if (!source || this.#wanted !== opening) return;
      const erases = source instanceof PhoneSensors && this.#keeper.session.status.problem === "profile lost";
      if (erases && !confirm("Erase the profile that cannot be used, and enrol again?")) return;
      await this.#stopRun();
      this.#run = new Run(source, this.#keeper);
      source.start(this.#running.signal);
      const timer = setInterval(() => this.refresh().catch(report), TICK_MS);
      this.#running.signal.addEventListener("abort", () => clearInterval(timer));
      enterRun();
      notify("");
      await this.#run.begin();
    });
  }

  /** An enrolment is paused, and goes on when the sensors are used again. */
  goHome(): Promise<void> {
    return this.#inTurn(() => this.#goHome());
  }

  /** Go home. A finished profile stays; an unfinished one is discarded, if the person agrees. */
  startOver(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#run && !this.#run.isReplay && this.#unfinished) {
        if (!confirm("Discard the walking so far, and start over?")) return;
        await this.#keeper.session.cancel();
      }
      await this.#goHome();
    });
  }

  confirm(): Promise<void> {
    return this.#inTurn(() => this.#run?.proveStrongly());
  }

  pin(): Promise<void> {
    return this.#inTurn(() => this.#run?.enterPin());
  }

  deny(): Promise<void> {
    return this.#inTurn(() => this.#run?.deny());
  }

  undo(): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#keeper.profile?.canUndo) return;
      await this.#keeper.session.undo();
      if (this.#run?.isReplay) await this.#run.session.importProfile(this.#keeper.profile);
      this.#show();
      notify("The profile is as it was before that lesson.");
    });
  }

  save(): Promise<void> {
    return this.#inTurn(() => this.#keeper.profile && download("profile.gait", this.#keeper.profile.toBytes()));
  }

  erase(): Promise<void> {
    return this.#inTurn(async () => {
      const { profile, session } = this.#keeper;
      const what = this.#unfinished ?? (profile ? `the profile of ${short(profile.name)}` : "the profile");
      const caution = session.status.state === "rejected" ? "That also clears the rejection. " : "";
      if (!confirm(`Erase ${what}? ${caution}Without a saved file, it cannot be brought back.`)) return;
      await this.#goHome();
      await session.erase();
      noteUnlearnedWalk(false);
      notify(
        this.#keeper.atRisk
          ? "It is gone from this tab, but the browser's storage could not be changed."
          : "It is erased.",
      );
    });
  }

  /** A file that cannot be used changes nothing. */
  async openProfile(file: File): Promise<void> {
    const bytes = await file
      .slice(0, MAX_FILE_BYTES + 1)
      .arrayBuffer()
      .catch(() => null);
    await this.#inTurn(async () => {
      const [profile, kept] = [this.#read(file.name, bytes), this.#keeper.realProfile];
      const lost = kept ? `the profile of ${short(kept.name)}` : this.#unfinished;
      if (lost && !confirm(`Replace ${lost}, which this browser keeps, with ${short(file.name)}?`)) return;
      await this.#goHome();
      await this.#keeper.replace(profile);
      noteUnlearnedWalk(false);
      notify(`Opened the profile of ${short(profile.name)}.`);
    });
  }

  #read(fileName: string, bytes: ArrayBuffer | null): Profile {
    if (!bytes) throw new Advice(whyNotOpened(fileName, {}));
    const { model } = this.#keeper;
    try {
      const profile = Profile.fromBytes(new Uint8Array(bytes));
      if (!model.manifest.predecessors?.includes(profile.spaceId)) model.require(profile);
      return profile;
    } catch (error) {
      throw new Advice(whyNotOpened(fileName, error as GaitAuthError));
    }
  }

  /** Words for the enrolment under way, if it holds any walking. */
  get #unfinished(): string | null {
    const { enrolling, progress } = this.#keeper.session.status;
    return enrolling && progress.walkingS ? `the enrolment at ${percentOf(progress)}%` : null;
  }

  #inTurn(task: () => unknown): Promise<void> {
    return exclusively(async () => {
      const profileChanged = await this.#keeper.catchUp();
      const [run, { session, realProfile }] = [this.#run, this.#keeper];
      if (run && (run.isReplay ? profileChanged : !realProfile && !session.status.enrolling)) {
        await this.#goHome();
        if (!session.status.problem)
          notify("This was stopped, since another tab changed the profile.", { lasting: true });
      }
      await this.#run?.takeSamples();
      await task();
      this.#show();
    });
  }

  #show(): void {
    const { session, profile, atRisk } = this.#keeper;
    const [status, isHome] = [session.status, !this.#run];
    if (status.enrolling || status.enrolled || this.#run?.isReplay) this.#run?.show();
    if (isHome) {
      showScreen("home");
      showSource("", false);
    }
    const canErase = profile !== null || status.problem === "profile lost" || (isHome && this.#unfinished !== null);
    showKept(whatIsKept(status, profile, atRisk, isHome), profile, canErase);
  }

  async #stopRun(): Promise<void> {
    const [usedSensors, { session }] = [this.#run?.isReplay === false, this.#keeper];
    this.#running.abort();
    [this.#run, this.#running] = [null, new AbortController()];
    if (usedSensors && session.status.enrolling) await (this.#unfinished ? session.save() : session.cancel());
  }

  async #goHome(): Promise<void> {
    await this.#stopRun();
    leaveRun();
    this.#show();
  }
}
