import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { unpack } from "../page/streams.js";
import { Authenticator, Profile } from "../src/index.js";
import { bundle, key, model, profile } from "./reference.js";

const NAME = 'wälker-1 "歩" \\ 🚶';
const text = (data: Uint8Array) => Buffer.from(data).toString("base64");

/** Needs gaitauth's Python package; `PYTHON` names the interpreter that has it. */
function askPython(request: object) {
  const options = { input: JSON.stringify({ bundle, ...request }), encoding: "utf8" } as const;
  return JSON.parse(execFileSync(process.env.PYTHON ?? "python3", ["test/peer.py"], options));
}

for (const secret of [null, key]) {
  test(`${secret ? "sealed" : "plain"} profiles and snapshots go to Python and back`, async () => {
    const enrolled = new Profile(NAME, model.spaceId, profile("owner").prototypes);
    const taught = enrolled.taught(profile("partner").prototypes);
    const auth = new Authenticator(model, taught);
    await auth.confirm(NAME, 10);
    const [sent, snapshot] = [text(taught.toBytes(secret)), text(await auth.snapshot(secret))];
    const answer = askPython({ key: secret && text(secret), profile: sent, snapshot });

    assert.deepEqual(answer.seen, { name: NAME, lessons: 1, states: ["accepted", "unknown"] });
    assert.deepEqual(Profile.fromBytes(unpack(answer.profile), secret), taught);
    assert.deepEqual(Profile.fromBytes(unpack(answer.undone), secret), enrolled);
    assert.equal(answer.profile === sent, !secret, "plain bytes are the same; sealed ones differ in their nonce");
    await auth.restore(unpack(answer.snapshot), secret);
    assert.equal(auth.state, "rejected");
  });
}
