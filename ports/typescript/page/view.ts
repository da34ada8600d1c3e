/** What the page shows. Names are only ever set as text. */

import { isFault, type Profile, type Progress, type Status } from "../src/index.js";
import { howToClear, percentOf, short, warningOf, why } from "./words.js";

const SCREENS = ["loading", "home", "enrolling", "following"] as const;
const NOTICE_MS = 12_000;

/** An error whose message was written for the person at the page. */
export class Advice extends Error {}

export const element = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;

/** Unchanged text is left alone, or a screen reader would repeat it. */
export function setText(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

let noticeTimer: ReturnType<typeof setTimeout> | undefined;

/** A notice goes after a while, unless it is `lasting`. Any notice goes when the screen or the state changes. */
export function notify(message: string, { lasting = false } = {}): void {
  clearTimeout(noticeTimer);
  setText("notice", message);
  if (message && !lasting) noticeTimer = setTimeout(() => notify(""), NOTICE_MS);
}

export function showScreen(screen: (typeof SCREENS)[number]): void {
  if (!element(screen).hidden) return;
  for (const id of SCREENS) element(id).hidden = id !== screen;
  element("restart").hidden = screen === "home";
  notify("");
  scrollTo(0, 0);
}

export function showLoadFailure(cause: unknown): void {
  setText("loading-title", "The model could not be loaded");
  setText("loading-advice", "Check your connection, and try again. The page needs a browser with WebAssembly.");
  setText("cause-text", String(cause));
  element("cause").hidden = false;
  element("retry").className = "button primary";
}

export function showSource(label: string, silent: boolean): void {
  setText("source", label);
  element("silent").hidden = !silent;
}

/** The panel of what the browser keeps, which is hidden without `text`. */
export function showKept(text: string, profile: Profile | null, canErase: boolean): void {
  setText("kept-text", text);
  setText("erase", profile ? "Erase the profile" : "Erase it");
  element("kept").hidden = !text;
  element("save").hidden = !profile;
  element("erase").hidden = !canErase;
  element("undo").hidden = !profile?.canUndo;
}

export function showProgress(progress: Progress): void {
  const [percent, { reason, unvouchedS }] = [percentOf(progress), progress];
  const unlike = "This walk is unlike the first one, so it counts only if you say that it is yours.";
  showScreen("enrolling");
  element("ring").setAttribute("aria-valuenow", String(percent));
  element("arc").style.strokeDashoffset = String(100 - percent);
  element("vouch").hidden = !unvouchedS;
  setText("percent", `${percent}%`);
  if (isFault(reason)) setText("hint", "These samples cannot be used");
  else setText("hint", reason === "not walking" ? "Start walking" : "Keep walking");
  setText("advice", isFault(reason) ? why(reason) : unvouchedS ? unlike : warningOf(progress));
}

/** Once samples have `stopped`, the latest reason and trust no longer describe the present. */
export function showVerdict(
  { state, name, trust, reason, gyroFault }: Status,
  isReplay: boolean,
  stopped: boolean,
): void {
  const outlook = state === "accepted" ? "This lapses a minute after the last match." : "Walk for a few seconds.";
  const sentences = [
    stopped && "Samples have stopped.",
    (state === "rejected" || !stopped) && why(reason),
    state === "rejected" ? howToClear(isReplay) : (stopped || !reason) && outlook,
    state === "accepted" && !stopped && reason && `Trust ${trust.toFixed(2)}.`,
    !stopped && gyroFault && "The gyroscope seems faulty, so it is left out.",
  ];
  showScreen("following");
  element("card").className = state;
  setText(
    "verdict",
    { accepted: `Accepted: ${short(name ?? "")}`, unknown: "Not sure yet", rejected: "Someone else" }[state],
  );
  setText("detail", sentences.filter(Boolean).join(" "));
}

export function download(name: string, data: Uint8Array): void {
  const link = document.createElement("a");
  [link.href, link.download] = [URL.createObjectURL(new Blob([Uint8Array.from(data)])), name];
  link.click();
}
