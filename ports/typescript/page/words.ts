/** What the page says. The library's own advice is for programmers, so the page has advice that a walker can follow. */

import { type GaitAuthError, isFault, type Profile, type Progress, type Reason, type Status } from "../src/index.js";

const NAME_LENGTH = 24;
const OTHER_DEVICE = "Try another browser or phone.";

const REASONS: { [reason in Reason]?: string } = {
  match: "The walk matches.",
  mismatch: "The walk does not match.",
  unclear: "This walk says little either way.",
  denied: "You said that it was not you.",
  "rejected earlier": "This phone was rejected earlier.",
  lapsed: "No matching walk for a minute.",
  rest: "The phone is at rest.",
  "not walking": "Not walking.",
  running: "Running, which is not scored.",
  "unfamiliar carry": "The profile does not know the phone carried like this. Put it back, or teach it this walk.",
  "unfamiliar stairs": "The profile does not know you on stairs yet.",
  "rate too slow": `This browser gives motion samples too slowly. Turn off battery saving. ${OTHER_DEVICE}`,
  gaps: "The samples keep breaking off. Keep this page in front, with the screen on.",
  "not a human walk": "This motion is too regular for a person. Walk with the phone in a pocket.",
};

const FILE_FAULTS: { [code in NonNullable<GaitAuthError["code"]>]?: string } = {
  "wrong kind": "is not a gaitauth profile",
  damaged: "is damaged. Copy or save it again",
  sealed: "is sealed with a key, and this page opens only unsealed files. Save one without a key, or enrol here",
  "too new": "was made by a newer gaitauth than this page's. Enrol here instead",
  "other model": "was made with another model than this page's. Enrol here instead",
};

const PROBLEMS: { [problem in NonNullable<Status["problem"]>]?: string } = {
  "state lost": "The state that this browser stored was damaged, but the profile is whole.",
  "profile lost": "This browser keeps a profile that cannot be used. Open a saved one, or erase it and enrol again.",
  "timed out": "The enrolment was dropped, since it got under 15 s of walking in its first minutes.",
};

/** A name or a file's name, cut so that it cannot fill the screen. */
export function short(name: string): string {
  const letters = [...name];
  return letters.length > NAME_LENGTH ? `${letters.slice(0, NAME_LENGTH).join("")}…` : name;
}

export const percentOf = ({ fraction }: Progress): number => Math.floor(100 * fraction);

export const why = (reason: Reason | null): string =>
  (reason && REASONS[reason]) ??
  (isFault(reason) ? `This browser's motion readings cannot be used. ${OTHER_DEVICE}` : "");

export const whyNotOpened = (fileName: string, { code }: Partial<GaitAuthError>): string =>
  `${short(fileName)} ${(code && FILE_FAULTS[code]) ?? "cannot be read"}.`;

/** The core's warnings ask nothing of a programmer, so they are shown as they are. */
export const warningOf = ({ warning }: Progress): string =>
  warning ? `${warning[0].toUpperCase()}${warning.slice(1)}.` : "";

export function howToClear(isReplay: boolean): string {
  if (isReplay)
    return "This verdict is the replay's alone, and ends with it. “It's me” gives the owner the phone back.";
  return "This stays until you tap “It's me” or “PIN”, or erase the profile.";
}

/** All that the browser keeps; empty if that is nothing. */
export function whatIsKept(status: Status, profile: Profile | null, atRisk: boolean, isHome: boolean): string {
  const news = ["is ready", "has learned 1 walk"][profile?.lessons ?? 0] ?? `has learned ${profile?.lessons} walks`;
  const paused = isHome && status.enrolling;
  const percent = percentOf(status.progress);
  const sentences = [
    status.problem && PROBLEMS[status.problem],
    profile && `The profile of ${short(profile.name)} ${news}.`,
    paused && percent > 0 && `Enrolment is paused at ${percent}%. Use the sensors to go on.`,
    paused && !percent && "An enrolment was begun, but walking of under 12 s is not kept. Use the sensors to go on.",
    (profile || paused) && !atRisk && "It is kept in this browser, sealed.",
    profile && warningOf(status.progress),
    profile && atRisk && "This browser will not keep it: save it to a file before you leave.",
    status.enrolling && atRisk && "This browser will not keep the enrolment: stay on the page until it is done.",
    isHome && profile && status.state === "rejected" && "The phone is rejected: use the sensors, and tap “It's me”.",
  ];
  return sentences.filter(Boolean).join(" ");
}
