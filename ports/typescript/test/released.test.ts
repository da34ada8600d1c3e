/** What users stored with earlier releases must open whole. */

import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { Authenticator, identify, loadModel, Profile } from "../src/index.js";
import { engine, filesOf, key, model, read, readMobile1, walk } from "./reference.js";

const RELEASES = "../../tests/compatibility/releases";

const both = await loadModel(read, { engine, predecessors: [readMobile1] });

for (const release of await readdir(RELEASES)) {
  const stored = filesOf(join(RELEASES, release, "stored"));

  test(`profiles and snapshots of ${release}`, async () => {
    const profile = Profile.fromBytes(await stored("sealed.gait"), key);
    assert.deepEqual(profile.toBytes(), Uint8Array.from(await stored("owner.gait")));
    assert.deepEqual([profile.lessons, profile.undo().lessons], [1, 0]);
    assert.equal((await identify(both, profile, walk("owner"))).state, "accepted");
    const auth = new Authenticator(both, profile);
    await auth.restore(await stored("accepted.snapshot"));
    assert.equal(auth.state, "unknown");
    await auth.restore(await stored("rejected.snapshot"), key);
    assert.equal(auth.state, "rejected");
  });

  test(`a user's own bundle of ${release}`, async () => {
    const own = await loadModel(await engine(), (name) => stored(join("bundle", name)));
    const profile = Profile.fromBytes(await stored("own-model.gait"));
    own.require(profile);
    assert.ok((await new Authenticator(own, profile).push(walk("owner"))).length > 10);
    assert.throws(() => model.require(profile), /another model/);
  });
}
