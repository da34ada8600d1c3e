/** JSON as bytes, without TextEncoder and TextDecoder, which some React Native versions lack. */

export function toJsonBytes(value: unknown): Uint8Array {
  const ascii = JSON.stringify(value).replace(
    /[\u0080-\uffff]/g,
    (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return Uint8Array.from(ascii, (letter) => letter.charCodeAt(0));
}

/** The caller must check the shape of what comes back. */
export function fromJsonBytes<T>(data: Uint8Array): T {
  const escaped = Array.from(data, (byte) => `%${byte.toString(16).padStart(2, "0")}`);
  return JSON.parse(decodeURIComponent(escaped.join("")));
}
