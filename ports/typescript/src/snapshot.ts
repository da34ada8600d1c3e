/** What an authenticator must remember across a restart. It holds no samples and no embeddings. */

import { Envelope, type Key } from "./envelope.js";
import { fromJsonBytes, toJsonBytes } from "./json.js";
import { STATES, type State } from "./trust.js";

const ENVELOPE = new Envelope("snapshot", "GAITSNAP", 1);

/** As it is stored. Times are null until there has been one. */
export interface Snapshot {
  readonly space_id: string;
  readonly state: State;
  readonly name: string | null;
  readonly levels: Readonly<Record<string, number>>;
  readonly clock_s: number | null;
  readonly evidence_s: number | null;
}

export const snapshotToBytes = (snapshot: Snapshot, key: Key): Uint8Array => ENVELOPE.wrap(toJsonBytes(snapshot), key);

export const snapshotFromBytes = (data: Uint8Array, key: Key): Snapshot =>
  ENVELOPE.unwrap(data, key, (body) => {
    const snapshot = fromJsonBytes<Snapshot>(body);
    const times = [snapshot.clock_s, snapshot.evidence_s].filter((timeS) => timeS !== null);
    if (![...Object.values(snapshot.levels), ...times].every(Number.isFinite)) {
      throw new RangeError("a number is not finite");
    }
    if (!STATES.includes(snapshot.state)) throw new RangeError("its state is none of the three");
    return snapshot;
  });
