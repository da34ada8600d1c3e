/** AES-256-GCM for profiles and snapshots. The core lays out the envelope, and leaves the cipher to its host. */

import { gcm } from "@noble/ciphers/aes.js";
import { concatBytes, isBytes, randomBytes } from "@noble/hashes/utils.js";
import { call, explained, file, MAX_FILE_BYTES } from "./core.js";
import { ProfileError } from "./errors.js";

const [KEY_BYTES, NONCE_BYTES] = [32, 12];

export type Key = Uint8Array | null | undefined;

export function checkKey(key: Key): void {
  if (key === null || key === undefined || (isBytes(key) && key.length === KEY_BYTES)) return;
  throw new ProfileError(`the key must be a Uint8Array of ${KEY_BYTES} random bytes`);
}

/** A copy of the plain file, encrypted and authenticated if there is a key. */
export function seal(plain: Uint8Array, key: Key): Uint8Array {
  checkKey(key);
  if (!key) return plain.slice();
  const [{ associated, body }, nonce] = [call("unwrap", plain), randomBytes(NONCE_BYTES)];
  const secret = gcm(key, nonce, Uint8Array.from(associated)).encrypt(body);
  return file("wrap", [{ associated, sealed: true, body: concatBytes(nonce, secret) }]);
}

/** The reverse of `seal`. `noun` names the file in errors. */
export function unseal(data: Uint8Array, key: Key, noun: string): Uint8Array {
  checkKey(key);
  if (!isBytes(data)) throw new ProfileError(`a ${noun} is read from a Uint8Array, not ${typeof data}`);
  const unwrap = () => call("unwrap", Uint8Array.from(data.subarray(0, MAX_FILE_BYTES + 1)));
  const { associated, sealed, body } = explained(unwrap, ({ message }) => `cannot open the ${noun}: ${message}`);
  if (sealed && !key) throw Object.assign(new ProfileError(`the ${noun} is sealed: give its key`), { code: "sealed" });
  if (key && !sealed) throw new ProfileError(`a key was given but the ${noun} is not sealed, so anyone could write it`);
  try {
    const cipher = key && gcm(key, body.subarray(0, NONCE_BYTES), Uint8Array.from(associated));
    return file("wrap", [{ associated, body: cipher ? cipher.decrypt(body.subarray(NONCE_BYTES)) : body }]);
  } catch {
    throw new ProfileError(`wrong key for this ${noun}, or it was tampered with`);
  }
}

/** The plain file; or if there is none to be had, the error and a byte for the core to refuse, and so to reject. */
export function tryToUnseal(data: Uint8Array, key: Key, noun: string): [plain: Uint8Array, error?: unknown] {
  try {
    return [unseal(data, key, noun)];
  } catch (error) {
    return [Uint8Array.of(0), error];
  }
}
