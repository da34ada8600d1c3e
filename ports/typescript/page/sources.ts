/** Where the page's samples come from: the phone's sensors, or a stored walk. */

import { browserPlatform, fromDeviceMotion, type Sample } from "../src/index.js";
import { type StoredStream, samplesOf } from "./streams.js";

export interface Listener {
  samples(samples: Sample[]): void;
  /** Samples stopped, and the clock may have stopped with them. */
  interrupted(): void;
  describe(source: string): void;
  notify(message: string): void;
}

export interface Source {
  /** How much walking to enrol on. */
  readonly enrolS: number;
  /** The present, on the samples' clock. */
  nowS(): number;
  start(listener: Listener): void;
}

const SILENCE_MS = 4000;
const SILENT = "No motion samples are coming. Use a phone, allow this site its motion sensors, and keep the screen on.";
const REPLAY = { speed: 4, tickMs: 100, enrolS: 20, secondWalkS: 24, handOverS: 40 };

/** Call this from a tap, or Safari will not ask for permission. */
export async function phoneSensors(): Promise<Source> {
  if (!isSecureContext) throw new Error("Browsers give motion sensors only to pages served over HTTPS.");
  const motion = globalThis.DeviceMotionEvent as unknown as { requestPermission?(): Promise<string> } | undefined;
  if (!motion) throw new Error("This browser has no motion sensors. Try the replay.");
  if ((await motion.requestPermission?.()) === "denied") {
    throw new Error("Access to motion was refused. Allow it in this site's settings, then reload.");
  }
  return { enrolS: 30, nowS: () => performance.now() / 1000, start: listen };
}

function listen(listener: Listener): void {
  const platform = browserPlatform(navigator);
  const keepScreenOn = () => navigator.wakeLock?.request().catch(() => listener.describe("The screen may lock"));
  let [heard, silent] = [false, false];
  addEventListener("devicemotion", (event) => {
    const sample = fromDeviceMotion(event, platform);
    if (!sample) return;
    if (silent) listener.notify("");
    [heard, silent] = [true, false];
    listener.samples([sample]);
  });
  setInterval(() => {
    if (!heard) listener.notify(SILENT);
    [heard, silent] = [false, !heard];
  }, SILENCE_MS);
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) listener.interrupted();
    else keepScreenOn();
  });
  listener.describe("This phone's sensors");
  keepScreenOn();
}

/** A made-up owner enrols and walks on; then a made-up stranger has the phone. */
export async function replayedWalk(): Promise<Source> {
  const walks: StoredStream[] = await (await fetch("walks.json")).json();
  const samples = [...samplesOf(walks[0]), ...samplesOf(walks[1], REPLAY.secondWalkS)];
  let nowS = 0;
  const start = (listener: Listener) => {
    const timer = setInterval(() => {
      nowS += (REPLAY.speed * REPLAY.tickMs) / 1000;
      listener.samples(samples.splice(0, samples.filter(({ timeS }) => timeS < nowS).length));
      listener.describe(`Replay at ${REPLAY.speed}×: ${nowS < REPLAY.handOverS ? "the owner" : "a stranger"} walks`);
      if (samples.length) return;
      clearInterval(timer);
      listener.notify("The replay is over. Made-up walkers are easier to tell apart than people.");
    }, REPLAY.tickMs);
  };
  return { enrolS: REPLAY.enrolS, nowS: () => nowS, start };
}
