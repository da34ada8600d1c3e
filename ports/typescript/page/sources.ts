/** Where the page's samples come from, and the phone's own sensors as one such source. */

import { browserPlatform, fromDeviceMotion, type Sample } from "../src/index.js";
import { Advice } from "./view.js";

/** How often a source is asked for its samples. */
export const TICK_MS = 250;
const SILENCE_MS = 3000;

export interface Source {
  /** What it is doing, for the page's header. */
  readonly label: string;
  /** Whether no samples have come for a while. */
  readonly silent: boolean;
  /** The present, on the samples' clock. */
  readonly nowS: number;
  /** Gather samples until `stop` is aborted. */
  start(stop: AbortSignal): void;
  /** The samples since the last call. */
  take(): Sample[];
}

export class PhoneSensors implements Source {
  label = "This phone's sensors";
  readonly #samples: Sample[] = [];
  #heardMs = performance.now();

  /** Call this from a tap, or Safari will not ask for permission. */
  static async open(): Promise<PhoneSensors> {
    if (!isSecureContext) throw new Advice("Browsers give motion sensors only to pages served over HTTPS.");
    const motion = globalThis.DeviceMotionEvent as unknown as { requestPermission?(): Promise<string> } | undefined;
    if (!motion) throw new Advice("This browser has no motion sensors. Try the replay.");
    if ((await motion.requestPermission?.()) === "denied") {
      throw new Advice("Access to motion was refused. Allow it in this site's settings, then reload.");
    }
    return new PhoneSensors();
  }

  get silent(): boolean {
    return performance.now() - this.#heardMs > SILENCE_MS;
  }

  get nowS(): number {
    return performance.now() / 1000;
  }

  start(stop: AbortSignal): void {
    const platform = browserPlatform(navigator);
    const keepScreenOn = () =>
      navigator.wakeLock?.request().then(
        (lock) => (stop.aborted ? lock.release() : stop.addEventListener("abort", () => lock.release())),
        () => Object.assign(this, { label: "The screen may lock" }),
      );
    const onMotion = (event: DeviceMotionEvent) => {
      const sample = fromDeviceMotion(event, platform);
      if (!sample) return;
      this.#samples.push(sample);
      this.#heardMs = performance.now();
    };
    addEventListener("devicemotion", onMotion, { signal: stop });
    document.addEventListener("visibilitychange", () => document.hidden || keepScreenOn(), { signal: stop });
    keepScreenOn();
  }

  take(): Sample[] {
    return this.#samples.splice(0);
  }
}
