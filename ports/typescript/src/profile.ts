/** One person's enrolled walk. It is biometric data, and holds no raw samples. */

import { concatBytes } from "@noble/hashes/utils.js";
import { Envelope, type Key } from "./envelope.js";
import { InputError, ProfileError } from "./errors.js";
import { fromJsonBytes, toJsonBytes } from "./json.js";
import { Prototypes } from "./prototypes.js";

const MAX_NAME_LENGTH = 200;
const LENGTH_BYTES = 4;
const ENVELOPE = new Envelope("profile", "GAITPROF", 1);

interface Header {
  name: string;
  space_id: string;
  size: number;
  lessons: number;
  sets: { weights: readonly number[]; with_gyro: readonly boolean[] }[];
}

export function checkName(name: string): void {
  if (!(typeof name === "string" && name.trim() && [...name].length <= MAX_NAME_LENGTH)) {
    throw new InputError(`a name is text of 1 to ${MAX_NAME_LENGTH} characters, not "${String(name).slice(0, 60)}"`);
  }
}

/** Immutable: `taught` and `undo` return a new one. */
export class Profile {
  readonly name: string;
  /** The embedding space of the model that made it. */
  readonly spaceId: string;
  readonly prototypes: Prototypes;
  /** How many times it has learned since enrolment. */
  readonly lessons: number;
  /** The prototypes before the last lesson, if that can be undone. */
  readonly previous: Prototypes | null;

  constructor(name: string, spaceId: string, prototypes: Prototypes, lessons = 0, previous: Prototypes | null = null) {
    checkName(name);
    [this.name, this.spaceId, this.prototypes] = [name, spaceId, prototypes];
    [this.lessons, this.previous] = [lessons, previous];
  }

  /** Whether most of it was recorded with a gyroscope. If not, scoring ignores that sensor. */
  get hasGyro(): boolean {
    const { withGyro } = this.prototypes;
    return 2 * withGyro.filter(Boolean).length > withGyro.length;
  }

  taught(lesson: Prototypes): Profile {
    return new Profile(this.name, this.spaceId, this.prototypes.joined(lesson), this.lessons + 1, this.prototypes);
  }

  /** The profile as it was before its last lesson. */
  undo(): Profile {
    if (!this.previous) throw new ProfileError(`the profile of "${this.name}" has no lesson to undo`);
    return new Profile(this.name, this.spaceId, this.previous, this.lessons - 1);
  }

  /** At most 64 kB. With a 32-byte `key`, encrypted and authenticated. */
  toBytes(key?: Key): Uint8Array {
    const sets = this.previous ? [this.prototypes, this.previous] : [this.prototypes];
    const text = toJsonBytes({
      name: this.name,
      space_id: this.spaceId,
      size: this.prototypes.size,
      lessons: this.lessons,
      sets: sets.map(({ weights, withGyro }) => ({ weights, with_gyro: withGyro })),
    } satisfies Header);
    const length = new Uint8Array(LENGTH_BYTES);
    new DataView(length.buffer).setUint32(0, text.length, true);
    return ENVELOPE.wrap(concatBytes(length, text, ...sets.map((each) => each.data)), key);
  }

  static fromBytes(data: Uint8Array, key?: Key): Profile {
    return ENVELOPE.unwrap(data, key, (body) => {
      let end = LENGTH_BYTES + new DataView(body.buffer, body.byteOffset, body.length).getUint32(0, true);
      const header = fromJsonBytes<Header>(body.subarray(LENGTH_BYTES, end));
      const sets = header.sets.map(({ weights, with_gyro }) => {
        const start = end;
        end += 2 * weights.length * header.size;
        return new Prototypes(Uint8Array.from(body.subarray(start, end)), weights, with_gyro.map(Boolean));
      });
      if (end !== body.length || ![1, 2].includes(sets.length) || !Number.isInteger(header.lessons)) {
        throw new RangeError("its contents do not match its header");
      }
      return new Profile(header.name, String(header.space_id), sets[0], header.lessons, sets[1]);
    });
  }
}
