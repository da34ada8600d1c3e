/** A browser's motion events, in the project's units and signs. */

import { InputError } from "./errors.js";
import type { Sample, Xyz } from "./samples.js";

/** An iPhone's acceleration has the opposite sign on all three axes. Rotation agrees. */
export type Platform = "android" | "ios";

type Axes<Name extends string> = { readonly [axis in Name]: number | null } | null;

/** The parts of a DeviceMotionEvent that are used. */
export interface MotionEventLike {
  readonly timeStamp: number;
  readonly accelerationIncludingGravity: Axes<"x" | "y" | "z">;
  readonly rotationRate?: Axes<"alpha" | "beta" | "gamma">;
}

/** Null unless there are three numbers. */
function scaled([x, y, z]: readonly (number | null | undefined)[], scale: number): Xyz | null {
  const whole = typeof x === "number" && typeof y === "number" && typeof z === "number";
  return whole ? [x * scale, y * scale, z * scale] : null;
}

/** Every browser on an iPhone or iPad has Safari's sign. An iPad says that it is a Mac, but has a touch screen. */
export function browserPlatform(browser: { userAgent: string; maxTouchPoints: number }): Platform {
  const iPad = /Macintosh/.test(browser.userAgent) && browser.maxTouchPoints > 1;
  return iPad || /iPhone|iPad|iPod/.test(browser.userAgent) ? "ios" : "android";
}

/** Null if the event has no acceleration, as on a computer without sensors. */
export function fromDeviceMotion(event: MotionEventLike, platform: Platform): Sample | null {
  if (platform !== "ios" && platform !== "android") throw new InputError("the platform must be android or ios");
  const { accelerationIncludingGravity: force, rotationRate: turn } = event;
  const acc = scaled([force?.x, force?.y, force?.z], platform === "ios" ? -1 : 1);
  const gyro = scaled([turn?.alpha, turn?.beta, turn?.gamma], Math.PI / 180);
  return acc && { timeS: event.timeStamp / 1000, acc, gyro };
}
