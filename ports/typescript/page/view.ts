/** Everything that touches the document. Names are only ever set as text. */

import type { Decision, Progress } from "../src/index.js";

const SPAN_S = 80;
const BAR_S = 1.1;
const LOWEST_BAR = 0.03; // so that no trust still shows its colour
const HINTS = { "not walking": "Start walking", "too short": "Keep walking", ready: "Enrolled" };

export const element = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;

/** Unchanged text is left alone, or a screen reader would repeat it. */
export function setText(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function showScreen(screen: "enrolling" | "following"): void {
  for (const id of ["home", "enrolling", "following"]) element(id).hidden = id !== screen;
  element("more").hidden = false;
  element<HTMLButtonElement>("save").disabled = screen !== "following";
}

export function showProgress({ fraction, reason }: Progress): void {
  const percent = Math.floor(100 * fraction);
  showScreen("enrolling");
  element("ring").setAttribute("aria-valuenow", String(percent));
  element("arc").style.strokeDashoffset = String(100 - percent);
  setText("percent", `${percent}%`);
  setText("hint", HINTS[reason]);
}

function words({ state, name, walking, trust }: Decision): [string, string] {
  if (state === "rejected") return ["Someone else", "Only a PIN clears this. Here, “It's me” stands in for one."];
  if (state === "unknown") return ["Not sure yet", walking ? "Weighing this walk." : "Walk for a few seconds."];
  return [`Accepted: ${name}`, `Trust ${trust.toFixed(2)}, ${walking ? "walking" : "not walking"}.`];
}

export function showVerdict(decision: Decision): void {
  const [verdict, detail] = words(decision);
  showScreen("following");
  element("card").className = decision.state;
  setText("verdict", verdict);
  setText("detail", detail);
}

/** A bar for each recent decision, in a unit square that the page scales. */
export class Timeline {
  #decisions: Decision[] = [];

  add(decision: Decision): void {
    const ageS = (earlier: Decision) => decision.timeS - earlier.timeS + BAR_S;
    this.#decisions = [...this.#decisions, decision].filter((each) => ageS(each) > 0 && ageS(each) <= SPAN_S);
    element("bars").replaceChildren(
      ...this.#decisions.map((each) => {
        const bar = document.createElementNS("http://www.w3.org/2000/svg", "rect");
        const shape = { x: 1 - ageS(each) / SPAN_S, width: BAR_S / SPAN_S, height: Math.max(each.trust, LOWEST_BAR) };
        for (const [name, value] of Object.entries(shape)) bar.setAttribute(name, String(value));
        bar.classList.add(each.state, each.walking ? "walking" : "resting");
        return bar;
      }),
    );
  }
}

export function download(name: string, data: Uint8Array): void {
  const link = document.createElement("a");
  [link.href, link.download] = [URL.createObjectURL(new Blob([Uint8Array.from(data)])), name];
  link.click();
}
