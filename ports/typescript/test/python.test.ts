/** The port against the reference. It needs gaitauth's Python package; `PYTHON` names the interpreter that has it. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { unpack } from "../page/streams.js";
import { Authenticator, enroll, learn, Profile, type Sample } from "../src/index.js";
import { bundle, key, model, walk } from "./reference.js";

const NAME = '\ufeffwälker-1 "歩" \\ 🚶';
const text = (data: Uint8Array) => Buffer.from(data).toString("base64");

function askPython(request: object) {
  const options = { input: JSON.stringify({ bundle, ...request }), encoding: "utf8", maxBuffer: 2 ** 26 } as const;
  return JSON.parse(
    execFileSync(process.env.PYTHON ?? "python3", ["-W", "ignore::UserWarning", "test/peer.py"], options),
  );
}

for (const secret of [null, key]) {
  test(`${secret ? "sealed" : "plain"} profiles and snapshots go to Python and back`, async () => {
    const enrolled = await enroll(model, [walk("owner")], NAME);
    const taught = await learn(model, enrolled, [walk("partner")]);
    const auth = new Authenticator(model, taught);
    await auth.confirm(NAME, 10);
    const [sent, snapshot] = [text(taught.toBytes(secret)), text(await auth.snapshot(secret))];
    const answer = askPython({ call: "exchange", key: secret && text(secret), profile: sent, snapshot });

    assert.deepEqual(answer.seen, { name: NAME, lessons: 1, state: "unknown" });
    assert.deepEqual(Profile.fromBytes(unpack(answer.profile), secret).toBytes(), taught.toBytes());
    assert.deepEqual(Profile.fromBytes(unpack(answer.undone), secret).toBytes(), enrolled.toBytes());
    assert.equal(answer.profile === sent, !secret, "plain bytes are the same; sealed ones differ in their nonce");
    await auth.restore(unpack(answer.snapshot), secret);
    assert.equal(auth.state, "rejected");
  });
}

const skip = !existsSync(process.env.GAITAUTH_TEST_DATA ?? "") && "set GAITAUTH_TEST_DATA to the real recordings";

test("on a real hand-over the owner is accepted and the thief rejected, as in Python", { skip }, async () => {
  const { walks, states } = askPython({ call: "hand_over", owner: "3", thief: "15" });
  const asSample = ([timeS, ...values]: number[]) => ({ timeS, acc: values.slice(0, 3), gyro: values.slice(3) });
  const [enrolment, owners, thiefs]: Sample[][] = walks.map((rows: number[][]) => rows.map(asSample));
  const auth = new Authenticator(model, await enroll(model, [enrolment], "owner", { onWarning() {} }));
  const [before, after] = [await auth.push(owners), await auth.push(thiefs)];
  assert.deepEqual([before.at(-1)?.state, after.at(-1)?.state], ["accepted", "rejected"]);
  // The two engines round differently, so each change of state may come a window apart.
  const differing = [...before, ...after].filter(({ state }, index) => state !== states[index]);
  assert.ok(
    states.length === before.length + after.length && differing.length <= 3,
    `${differing.length} states differ`,
  );
});
