/** The core's WebAssembly instance, and JavaScript values as its memory holds C's types. */

import { type Enums, enums, layouts, wasm } from "#core";
import { InputError } from "./errors.js";

/** The core calls these, so set them before a call that needs them. */
export const callbacks = {
  encode: (_context: number, _window: number, _embedding: number, _outputs: number): boolean => false,
  listen: (_decision: number): void => {},
};

let exported: (Record<string, (...args: number[]) => number> & { memory: WebAssembly.Memory }) | undefined;

/** Compiled synchronously on first use, because `Profile.fromBytes` may come before anything is awaited. */
export function core(): NonNullable<typeof exported> {
  if (exported) return exported;
  const module = new WebAssembly.Module(Uint8Array.from(atob(wasm), (letter) => letter.charCodeAt(0)));
  const encode: typeof callbacks.encode = (...args) => callbacks.encode(...args);
  const env = { encode, listen: (_context: number, decision: number) => callbacks.listen(decision) };
  exported = new WebAssembly.Instance(module, { env }).exports as NonNullable<typeof exported>;
  return exported;
}

/** A view that is valid until the next allocation. */
export const memory = (at: number, size?: number) => new Uint8Array(core().memory.buffer as ArrayBuffer, at, size);

/** A stretch of the core's memory, in the shape of a gaitauth_bytes. */
export type Block = { readonly data: number; readonly size: number };

export function allocate(size: number): Block {
  const data = core().calloc(size, 1) >>> 0;
  if (!data) throw new InputError(`there is no memory for ${size} more bytes: give fewer samples`);
  return { data, size };
}

/** The block held biometric data, so it is wiped too. */
export function release({ data, size }: Block): void {
  memory(data, size).fill(0);
  core().free(data);
}

const collected = new FinalizationRegistry(release);

/** A block of that size, or with those bytes, that lives as long as `owner`. */
export function keep(owner: object, content: number | Uint8Array): Block {
  const block = allocate(typeof content === "number" ? content : content.length);
  if (typeof content !== "number") memory(block.data).set(content);
  collected.register(owner, block);
  return block;
}

export const sizeOf = (type: string): number => ({ double: 8, bool: 1, uint8_t: 1 })[type] ?? layouts[type]?.size ?? 4;

export const nameOf = <Type extends keyof Enums>(type: Type, value: number) =>
  (enums[type].find(([each]) => each === value)?.[1] ?? null) as Enums[Type];

export const textAt = (at: number): string | null =>
  at ? new TextDecoder("utf-8", { ignoreBOM: true }).decode(memory(at, memory(at).indexOf(0))) : null;

/** The value of the C type `type` at `at`. A struct's fields are in camel case, and an enum is its name. */
export function read<T = number>(type: string, at: number, length = 0): T {
  const view = new DataView(core().memory.buffer);
  if (type === "char") return textAt(at) as T;
  if (length) return Array.from({ length }, (_, index) => read(type, at + index * sizeOf(type))) as T;
  if (type === "bytes") return memory(read("size_t", at), read("size_t", at + 4)).slice() as T;
  if (type in layouts) {
    const fields = Object.entries(layouts[type].fields);
    return Object.fromEntries(fields.map(([name, [offset, of, count]]) => [name, read(of, at + offset, count)])) as T;
  }
  if (type in enums) return nameOf(type as keyof Enums, view.getInt32(at, true)) as T;
  if (type === "const char *") return textAt(view.getUint32(at, true)) as T;
  if (type === "double") return view.getFloat64(at, true) as T;
  if (type === "bool") return Boolean(view.getUint8(at)) as T;
  return (type === "uint8_t" ? view.getUint8(at) : view.getUint32(at, true)) as T;
}

/** Turns a value into the number that stands for it, as a `type` that is called `name`. */
export type Lower = (type: string, value: unknown, name: string) => number;

/** The reverse of `read`. `lower` converts each field, and so decides where pointers point. */
export function write(type: string, at: number, value: unknown, lower: Lower, name = type, length = 0): void {
  for (let index = 0; index < length; index++) {
    write(type, at + index * sizeOf(type), (value as unknown[] | undefined)?.[index], lower, name);
  }
  if (length) return;
  if (type in layouts) {
    const fields = value instanceof Uint8Array ? { data: value, size: value.length } : (value ?? {});
    for (const [field, content] of Object.entries(fields)) {
      // A misspelt option would leave the host believing in a rule that is off.
      if (!Object.hasOwn(layouts[type].fields, field)) throw new InputError(`${name} has no field "${field}"`);
      const [offset, of, count] = layouts[type].fields[field];
      write(of, at + offset, content, lower, field, count);
    }
    return;
  }
  const [number, view] = [lower(type, value, name), new DataView(core().memory.buffer)];
  if (type === "double") view.setFloat64(at, number, true);
  else if (type === "float") view.setFloat32(at, number, true);
  else if (sizeOf(type) === 1) view.setUint8(at, number);
  else view.setUint32(at, number, true);
}
