/** What the page keeps between visits, for all its tabs: in IndexedDB, sealed under keys that scripts cannot read. */

import { createStore, getMany, promisifyRequest } from "idb-keyval";
import type { Stored } from "../src/index.js";
import { Queue } from "../src/queue.js";

const NAME = "gaitauth";
const RECORDS = { profile: "profile", state: "snapshot" } as const;

interface Sealed {
  readonly key: CryptoKey;
  readonly iv: Uint8Array<ArrayBuffer>;
  readonly data: ArrayBuffer;
  /** A state was written with it. Release 0.1 stored a profile alone until its state first changed. */
  readonly withState?: true;
}

const store = createStore(NAME, "vault");
const [channel, queue] = [new BroadcastChannel(NAME), new Queue()];

async function seal(plain: Uint8Array): Promise<Sealed> {
  const key = await crypto.subtle.generateKey({ name: "AES-GCM", length: 256 }, false, ["encrypt", "decrypt"]);
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const data = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, Uint8Array.from(plain));
  return { key, iv, data, withState: true };
}

/** A damaged record becomes a byte that the session refuses, so that it does not pass for an absent one. */
async function unseal(record: Sealed | undefined): Promise<Uint8Array | null> {
  if (record === undefined) return null;
  try {
    return new Uint8Array(await crypto.subtle.decrypt({ name: "AES-GCM", iv: record.iv }, record.key, record.data));
  } catch {
    return Uint8Array.of(0);
  }
}

export interface Contents {
  /** Differs after every write, since each has fresh nonces. */
  readonly revision: string;
  readonly mayLackState: boolean;
  open(): Promise<Stored>;
}

export const EMPTY: Contents = { revision: "/", mayLackState: true, open: async () => ({}) };

export async function read(): Promise<Contents> {
  const [profile, state] = await getMany<Sealed | undefined>([RECORDS.profile, RECORDS.state], store);
  return {
    revision: [profile, state].map((record) => (record === undefined ? "" : String(record?.iv))).join("/"),
    mayLackState: !profile?.withState,
    open: async () => ({ profile: await unseal(profile), state: await unseal(state) }),
  };
}

/** Write the parts that are given, or delete those that are null, all or none. Then tell the other tabs. */
export async function write(changed: Stored): Promise<void> {
  const parts = (["profile", "state"] as const).filter((part) => changed[part] !== undefined);
  const records = await Promise.all(parts.map((part) => changed[part] && seal(changed[part])));
  await store("readwrite", (objects) => {
    for (const [index, part] of parts.entries()) {
      if (records[index]) objects.put(records[index], RECORDS[part]);
      else objects.delete(RECORDS[part]);
    }
    return promisifyRequest(objects.transaction);
  });
  channel.postMessage("changed");
}

export const onWriteElsewhere = (listener: () => void): void => channel.addEventListener("message", listener);

/** Run `task` after those before it, in any tab. Over plain HTTP there are no locks, but nothing is stored either. */
export const exclusively = <T>(task: () => Promise<T>): Promise<T> =>
  navigator.locks ? navigator.locks.request(NAME, () => queue.run(task)) : queue.run(task);

/** Whether a walk waits to be learned. It lives only in memory, so the next visit has to say that it is lost. */
export function noteUnlearnedWalk(waits: boolean): boolean {
  try {
    const waited = localStorage.getItem(NAME) !== null;
    if (waits) localStorage.setItem(NAME, "unlearned walk");
    else localStorage.removeItem(NAME);
    return waited;
  } catch {
    return false; // storage is blocked, and the page says that it keeps nothing
  }
}
