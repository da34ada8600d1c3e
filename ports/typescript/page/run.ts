/** One run of the page on one source: enrolment unless there is a profile, then trust. */

import { Profile, Session, type Status, type Stored } from "../src/index.js";
import { type Keeper, MADE_UP_NAME } from "./keeper.js";
import { REPLAY_ENROL_S, Replay } from "./replay.js";
import type { Source } from "./sources.js";
import { Timeline } from "./timeline.js";
import { noteUnlearnedWalk } from "./vault.js";
import { notify, showProgress, showSource, showVerdict } from "./view.js";
import { short } from "./words.js";

/** Walking windows, about 10 s of them, from which a walk is worth a message if it is lost. */
const NOTABLE_WALK = 8;

export class Run {
  readonly source: Source;
  readonly #keeper: Keeper;
  /** The replay has a session of its own, so that made-up walkers never touch a person's profile or state. */
  readonly #replay: { source: Replay; session: Session } | null;
  readonly #timeline = new Timeline();
  #shown: Status | null = null;
  #windowsSinceProof = 0;
  #lastProofTaught = false;

  constructor(source: Source, keeper: Keeper) {
    [this.source, this.#keeper] = [source, keeper];
    const clock = () => ({ steadyS: source.nowS, wallS: source.nowS });
    const store = ({ profile }: Stored) => profile && keeper.offer(Profile.fromBytes(profile));
    this.#replay = source instanceof Replay ? { source, session: new Session(keeper.model, { clock, store }) } : null;
  }

  get isReplay(): boolean {
    return this.#replay !== null;
  }

  get session(): Session {
    return this.#replay?.session ?? this.#keeper.session;
  }

  /** Follow the kept profile. Without one, enrol, or go on with the enrolment that is kept. */
  async begin(): Promise<void> {
    const { profile, realProfile } = this.#keeper;
    if (this.#replay) {
      await (profile
        ? this.session.importProfile(profile)
        : this.session.enroll(MADE_UP_NAME, { targetS: REPLAY_ENROL_S }));
    } else if (!realProfile && !this.session.status.enrolling) {
      await this.session.erase(); // the replay's profile, or one that cannot be used
      await this.session.enroll();
    }
    this.show();
    if (this.#replay && realProfile)
      notify(`Both made-up walkers are tried against the profile of ${short(realProfile.name)}.`);
  }

  async takeSamples(): Promise<void> {
    const samples = this.source.take();
    if (!samples.length) return;
    for (const decision of await this.session.push(samples)) {
      this.#timeline.add(decision);
      if (decision.walking && ++this.#windowsSinceProof === NOTABLE_WALK && !this.#replay) noteUnlearnedWalk(true);
    }
    if (!this.#replay?.source.isOver) return;
    this.show();
    notify("The replay is over. Made-up walkers are easier to tell apart than people.");
  }

  show(): void {
    const [before, status, { label, silent, nowS }] = [this.#shown, this.session.status, this.source];
    this.#shown = status;
    showSource(label, silent);
    if (status.enrolling) {
      showProgress(status.progress);
      return;
    }
    showVerdict(status, this.isReplay, silent);
    this.#timeline.draw(nowS);
    if (before?.enrolling) {
      navigator.vibrate?.(400); // the phone is in a pocket
      notify("Enrolled. Walk on, and it should accept you.", { lasting: true });
    } else if (before && before.state !== status.state) notify("");
  }

  /** A fingerprint, which only the owner has. */
  async proveStrongly(): Promise<void> {
    const [replay, status, before] = [this.#replay?.source, this.session.status, this.session.profile];
    const isStolen = replay?.strangerHasPhone;
    if (isStolen && status.state !== "rejected" && !replay.isOver) {
      return notify("The stranger has the phone now, and cannot give the owner's fingerprint. They may know the PIN.");
    }
    if (isStolen) replay.recover();
    const learn = !(replay && this.#keeper.realProfile);
    const learned = await this.session.confirm({ learn });
    const isRepeat = this.#lastProofTaught && this.#windowsSinceProof < NOTABLE_WALK;
    this.#closeWalk(learned || isRepeat);
    this.show();
    if (status.enrolling) {
      if (this.session.status.progress.unvouchedS) notify("That walk is too old, or mixes two walkers. Walk again.");
    } else if (isStolen) notify("A minute later, the owner has the phone back. The stranger's walk was not learned.");
    else if (!learn) notify("Accepted. A made-up walk is never taught to a real profile.");
    else if (learned) notify(lessonNews(before, this.session.profile));
    else if (isRepeat) notify("Accepted. That walk has been learned already.");
    else notify("Accepted, but nothing was learned. That takes 10 s of one person's walking, within the last minute.");
  }

  async enterPin(): Promise<void> {
    await this.session.confirm();
    this.show();
    notify("Accepted. Nothing was learned, since a thief may have seen the PIN.");
  }

  async deny(): Promise<void> {
    await this.session.deny();
    this.#closeWalk(false);
  }

  #closeWalk(taught: boolean): void {
    [this.#windowsSinceProof, this.#lastProofTaught] = [0, taught];
    if (!this.#replay) noteUnlearnedWalk(false);
  }
}

function lessonNews(before: Profile | null, after: Profile | null): string {
  if ((after?.provisionalS ?? 0) <= (before?.provisionalS ?? 0)) return "Learned that walk.";
  return "Learned that walk. What is new in it stops rejections, and accepts you once a second walk confirms it.";
}
