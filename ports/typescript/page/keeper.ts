/** The one session that all tabs share through the vault: its profile, its state, and any enrolment under way. */

import { type Model, Profile, Session, type Stored } from "../src/index.js";
import { modelFor } from "./models.js";
import * as vault from "./vault.js";

/** The name that the replay enrols under. */
export const MADE_UP_NAME = "made-up owner";

function readable(bytes: Stored["profile"]): Profile | null {
  try {
    return bytes ? Profile.fromBytes(bytes) : null;
  } catch {
    return null; // the session reports it as lost
  }
}

/** Use it within `vault.exclusively`, and call `catchUp` first, so that no tab acts on what another has replaced. */
export class Keeper {
  model: Model;
  session: Session;
  profile: Profile | null = null;
  /** Whether the latest change is only in this tab, because the browser would not store it. */
  atRisk = false;
  /** The latest that the session gave to be stored. */
  #stored: Stored = {};
  /** Null while the vault cannot be read. Nothing is written then, since it may hold a profile. */
  #contents: vault.Contents | null = null;
  #revision = vault.EMPTY.revision;

  constructor(model: Model) {
    this.model = model;
    this.session = this.#open();
  }

  /** The profile, unless it is the replay's. */
  get realProfile(): Profile | null {
    return this.profile?.name === MADE_UP_NAME ? null : this.profile;
  }

  /** Take up what an earlier visit or another tab stored. Resolves to whether that is another profile. */
  async catchUp(): Promise<boolean> {
    const contents = await vault.read().catch(() => null);
    this.#contents = contents;
    if (!contents || contents.revision === this.#revision) return false;
    const [before, stored] = [String(this.#stored.profile ?? ""), await contents.open()];
    const profile = readable(stored.profile);
    if (profile) this.model = await modelFor(this.model, profile);
    [this.#stored, this.#revision, this.atRisk] = [stored, contents.revision, false];
    this.session = this.#open();
    this.profile = this.session.profile;
    if (this.profile && contents.mayLackState) await this.#migrate(this.profile);
    return String(stored.profile ?? "") !== before;
  }

  /** Follow `profile` in place of what is kept. That clears no rejection. */
  async replace(profile: Profile): Promise<void> {
    const model = await modelFor(this.model, profile);
    if (model !== this.model) {
      this.model = model;
      this.session = this.#open();
    }
    await this.session.importProfile(profile);
  }

  /** Keep the replay's profile, unless that would replace anything of a person's. */
  async offer(profile: Profile): Promise<void> {
    const { problem, progress } = this.session.status;
    const isFree = !this.realProfile && problem !== "profile lost" && (this.profile || !progress.walkingS);
    if (profile.name === MADE_UP_NAME && isFree) await this.session.importProfile(profile);
  }

  /** Store again what release 0.1 stored, so that from now on a missing state counts as damage. */
  async #migrate(profile: Profile): Promise<void> {
    if (this.#stored.state) await this.#write(this.#stored);
    else {
      this.session = this.#open({});
      await this.session.importProfile(profile);
    }
  }

  #open(stored = this.#stored): Session {
    return new Session(this.model, { stored, store: (changed) => this.#store(changed) });
  }

  async #store(changed: Stored): Promise<void> {
    this.#stored = { ...this.#stored, ...changed };
    if (changed.profile !== undefined) this.profile = this.session.profile;
    this.atRisk = !(await this.#write(this.atRisk ? this.#stored : changed));
    // The old state must not hide a rejection from the next visit, and a missing one rejects.
    if (this.atRisk && this.session.status.state === "rejected") await this.#write({ state: null });
  }

  async #write(changed: Stored): Promise<boolean> {
    if (!this.#contents) return false;
    try {
      await vault.write(changed);
      this.#revision = (await vault.read()).revision;
      return true;
    } catch {
      return false;
    }
  }
}
