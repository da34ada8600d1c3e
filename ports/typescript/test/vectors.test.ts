/**
 * The reference vectors' cases, through the binding. Those of the session are left to ports/c's tests, since they use
 * late samples and several profiles, which a browser's session does not offer.
 */

import assert from "node:assert/strict";
import { test } from "node:test";
import { unpack } from "../page/streams.js";
import { loadModel } from "../src/index.js";
import { assertMatches, play } from "./player.js";
import { engine, key, profile, read, readMobile1, tableEngine, vectors } from "./reference.js";

const { tolerances } = vectors;
const predecessors = vectors.predecessor ? [readMobile1] : [];
const runs = [
  ["the stored embeddings", "expect", await loadModel(tableEngine(), read, { predecessors })],
  ["the core's network", "firm", await loadModel(read, { engine, predecessors })],
  ["onnxruntime-web", "firm", await loadModel(await engine(), read, { predecessors })],
] as const;

test("the vectors belong to this bundle", () => assert.equal(vectors.bundle_checksum, runs[0][2].manifest.checksum));

for (const [name, steps] of Object.entries(vectors.cases)) {
  if (steps.some(({ call }) => call === "session")) continue;
  for (const [network, part, model] of runs) {
    test(`${name}, on ${network}`, async () => {
      const expected = steps.map((step) => step[part]);
      assertMatches(await play(model, steps), expected, tolerances[part]);
    });
  }
}

test("every stored profile is written back as the bytes that Python wrote", () => {
  for (const [name, { data, sealed }] of Object.entries(vectors.profiles)) {
    if (sealed) assert.equal(profile(name).toBytes(key).length, unpack(data).length);
    else assert.deepEqual(profile(name).toBytes(), unpack(data), name);
  }
});

test("the comparison fails on a wrong state, number, length or missing key", () => {
  const expected = { state: ["?", "accepted"], trust: [0.5], profile: null };
  assertMatches({ ...expected, state: ["rejected", "accepted"], trust: [0.501] }, expected, tolerances.expect);
  for (const wrong of [
    { state: ["unknown", "unknown"] },
    { trust: [0.6] },
    { trust: [Number.NaN] },
    { trust: [] },
    { profile: undefined },
  ]) {
    assert.throws(() => assertMatches({ ...expected, ...wrong }, expected, tolerances.expect));
  }
});
