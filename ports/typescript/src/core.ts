/** Calls to the functions of gaitauth.h, with JavaScript values that are checked against their declared types. */

import { type Enums, enums, layouts, type Results, signatures } from "#core";
import * as errors from "./errors.js";
import { allocate, type Block, core, memory, nameOf, read, release, sizeOf, textAt, write } from "./memory.js";

/** The envelope's limit, so every stored file fits. */
export const MAX_FILE_BYTES = 2 ** 20;

const ABOUT_A_FILE = ["wrong kind", "damaged", "too new", "old model", "other model", "sealed", "nothing to undo"];
const ERRORS: { [code in Enums["status"]]?: typeof errors.GaitAuthError } = {
  "clock error": errors.ClockError,
  "not enough walking": errors.NotEnoughWalkingError,
  "implausible walk": errors.ImplausibleWalkError,
  "network failed": errors.ModelError,
};

function refuse(name: string, expected: string, value: unknown): never {
  throw new errors.InputError(`${name} must be ${expected}, not ${String(value).slice(0, 60)}`);
}

/** The memory that one call's arguments take, and the copies back from what the core may change. */
class Frame {
  readonly blocks: Block[] = [];
  readonly copiesBack: (() => unknown)[] = [];

  take(size: number): number {
    return this.blocks[this.blocks.push(allocate(size)) - 1].data;
  }

  lower = (type: string, value: unknown, name: string): number => {
    if (type === "double") return Number.isFinite(value) ? (value as number) : refuse(name, "a finite number", value);
    if (type === "bool") return Number(value === true);
    if (type in enums) {
      const values = enums[type as keyof Enums];
      return (
        values.find(([, each]) => each === value)?.[0] ??
        refuse(name, values.map(([, each]) => each).join(" or "), value)
      );
    }
    if (value === null || value === undefined) return 0;
    if (type === "const char *") {
      if (typeof value !== "string" || /[\0\p{Surrogate}]/u.test(value)) refuse(name, "text", value);
      return this.#point("const uint8_t *", new TextEncoder().encode(`${value}\0`), name);
    }
    return typeof value === "number" && type !== "const double *" ? value : this.#point(type, value, name);
  };

  /** Arrays are passed by their address, and WebAssembly passes structs so too. */
  #point(type: string, value: unknown, name: string): number {
    const [target, changes] = [type.replace(/^const | \*$/g, ""), type.endsWith("*") && !type.startsWith("const")];
    if (ArrayBuffer.isView(value) && !(target in layouts)) {
      const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
      const at = this.take(bytes.length);
      memory(at).set(bytes);
      if (changes) this.copiesBack.push(() => bytes.set(memory(at, bytes.length)));
      return at;
    }
    const values = target in layouts && Array.isArray(value) ? value : [value];
    const at = this.take(values.length * sizeOf(target));
    if (values.length) write(target, at, values, this.lower, name, values.length);
    if (changes) this.copiesBack.push(() => Object.assign(value as object, read(target, at)));
    return at;
  }
}

/** Call gaitauth_`name`, and throw if it fails. If its last argument is left out, what it writes there is returned. */
export function call<Name extends keyof Results>(name: Name, ...args: unknown[]): Results[Name] {
  const [[returns, ...parameters], frame] = [signatures[name], new Frame()];
  try {
    const numbers = args.map((value, index) => frame.lower(parameters[index][0], value, parameters[index][1]));
    const output = returns in layouts ? returns : parameters[args.length]?.[0].replace(/ ?\*$/, "");
    const at = output ? frame.take(sizeOf(output)) : 0;
    const result = core()[`gaitauth_${name}`](...(returns in layouts ? [at, ...numbers] : [...numbers, at]));
    for (const copyBack of frame.copiesBack) copyBack();
    if (returns === "status" && result) {
      const code = nameOf("status", result);
      const kind = ERRORS[code] ?? (ABOUT_A_FILE.includes(code) ? errors.ProfileError : errors.InputError);
      throw Object.assign(new kind(call("status_message", code) ?? code), { code });
    }
    if (output) return read(output, at);
    if (returns in enums) return nameOf(returns as keyof Enums, result) as Results[Name];
    return (returns === "const char *" ? textAt(result) : Number(result)) as Results[Name];
  } finally {
    frame.blocks.forEach(release);
  }
}

/** The bytes that a function writes to its last argument, a gaitauth_buffer, or to the one that `after` follows. */
export function file(name: keyof Results, args: unknown[], ...after: unknown[]): Uint8Array {
  const data = new Uint8Array(MAX_FILE_BYTES);
  const buffer = { data, capacity: data.length, size: 0 };
  call(name, ...args, buffer, ...after);
  return data.slice(0, buffer.size);
}

/** Run `task`, and reword the message of any error of ours that it throws. */
export function explained<T>(task: () => T, reword: (error: errors.GaitAuthError) => string): T {
  try {
    return task();
  } catch (error) {
    if (error instanceof errors.GaitAuthError) error.message = reword(error);
    throw error;
  }
}
