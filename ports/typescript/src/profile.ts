/** One person's enrolled walk. It is biometric data, and holds no raw samples. */

import { call, file } from "./core.js";
import { InputError } from "./errors.js";
import { nameOf } from "./memory.js";
import { type Key, seal, unseal } from "./sealing.js";
import type { Carry } from "./terms.js";

/** Immutable: `learn` and `undo` return a new one. */
export class Profile {
  declare readonly name: string;
  declare readonly spaceId: string;
  declare readonly lessons: number;
  declare readonly walkingS: number;
  /** Walking that stops rejections, but accepts nobody until another vouched walk fits it. */
  declare readonly provisionalS: number;
  declare readonly hasGyro: boolean;
  declare readonly canUndo: boolean;
  readonly carries: readonly Carry[];
  readonly #bytes: Uint8Array;

  /** @internal From a plain file, which it keeps. */
  constructor(bytes: Uint8Array) {
    const info = call("profile_describe", null, bytes);
    Object.assign(this, info);
    this.carries = info.carries.flatMap((known, carry) => (known && nameOf("carry", carry)) || []);
    this.#bytes = bytes;
  }

  static fromBytes(data: Uint8Array, key?: Key): Profile {
    return new Profile(unseal(data, key, "profile"));
  }

  /** At most 64 kB. With a 32-byte `key`, encrypted and authenticated. */
  toBytes(key?: Key): Uint8Array {
    return seal(this.#bytes, key);
  }

  /** The profile as it was before its last lesson. */
  undo(): Profile {
    return new Profile(file("profile_undo", [this.#bytes]));
  }
}

export function bytesOf(profile: Profile): Uint8Array {
  if (!(profile instanceof Profile)) throw new InputError(`expected a Profile, not ${typeof profile}`);
  return profile.toBytes();
}
