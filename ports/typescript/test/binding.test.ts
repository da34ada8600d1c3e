/** What the binding itself does: order, arguments, errors, sealing, clocks and the host's engine. */

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import * as gaitauth from "../src/index.js";
import {
  Authenticator,
  enroll,
  InputError,
  identify,
  loadModel,
  ModelError,
  Profile,
  ProfileError,
} from "../src/index.js";
import { core } from "../src/memory.js";
import {
  engine,
  key,
  model,
  profile,
  read,
  readMobile1,
  strangersWalk,
  tableEngine,
  vectors,
  walk,
} from "./reference.js";

const owner = profile("owner");
const fresh = (on = model) => new Authenticator(on, owner);
const hosted = await loadModel(tableEngine(), read);

for (const [where, on] of Object.entries({ "the core's network": model, "the host's network": hosted })) {
  test(`on ${where}, chunking changes no decision, whether or not each push is awaited`, async () => {
    const [samples, reference] = [walk("hand-over"), fresh(on)];
    const whole = await reference.push(samples);
    assert.ok(whole.length > 40);
    const streams = [3, 370].map(async (size) => {
      const [auth, pushes] = [fresh(on), [] as Promise<gaitauth.Decision[]>[]];
      for (let at = 0; at < samples.length; at += size) pushes.push(auth.push(samples.slice(at, at + size)));
      assert.deepEqual((await Promise.all(pushes)).flat(), whole);
      assert.equal(auth.inferences, reference.inferences);
    });
    await Promise.all(streams);
  });

  test(`on ${where}, calls take effect in order, and a reused buffer is safe`, async () => {
    const [auth, samples] = [fresh(on), walk("owner")];
    const [, before, , after] = [
      auth.deny(),
      auth.push(samples.splice(0, 600)),
      auth.confirm("owner"),
      auth.push(samples),
    ];
    samples.length = 0;
    assert.deepEqual(new Set((await before).map(({ state }) => state)), new Set(["rejected"]));
    assert.deepEqual(new Set((await after).map(({ state }) => state)), new Set(["accepted"]));
  });
}

test("an engine runs each window once, and if it fails, the cause is given and an acceptance ends", async () => {
  const [{ InferenceSession, Tensor }, calls] = [tableEngine(), { runs: 0, broken: false }];
  const create = async (graph: Uint8Array) => {
    const { outputNames, run } = await InferenceSession.create(graph, {});
    return {
      outputNames,
      run: (inputs: object) => (++calls.runs && calls.broken ? Promise.reject("no memory") : run(inputs)),
    };
  };
  const auth = fresh(await loadModel({ InferenceSession: { create }, Tensor }, read));
  await auth.push(walk("owner"));
  assert.deepEqual([auth.state, calls.runs], ["accepted", auth.inferences]);
  calls.broken = true;
  await assert.rejects(auth.push(walk("owner", 24)), { name: "ModelError", message: /no memory/ });
  assert.equal(auth.state, "unknown");
});

test("a refused chunk names its sample and changes nothing", async () => {
  const [auth, samples] = [fresh(), walk("owner")];
  for (const flaw of [
    { acc: [0, Number.NaN, 0] },
    { acc: [0, 0] },
    { acc: null },
    { gyro: ["1", 2, 3] },
    { timeS: -1 },
  ]) {
    const chunk = [...samples.slice(0, 300), { ...samples[300], ...flaw }] as gaitauth.Sample[];
    await assert.rejects(auth.push(chunk), (error) => error instanceof InputError && /sample 300/.test(error.message));
    await assert.rejects(enroll(model, [samples, chunk]), /recording 2, sample 300/);
  }
  await assert.rejects(auth.push([{ ...samples[0], timeS: Date.now() }]), /in seconds/);
  assert.deepEqual(await auth.push(samples), await fresh().push(samples));
  await assert.rejects(auth.push(samples), gaitauth.ClockError);
});

test("unusable arguments are refused", async () => {
  const presets = [{ accept: 3, ceiling: 2, reject: -1, bias: 0 }, { accept: 1, ceiling: 2, reject: -1 }, null, "x", 7];
  const policies = [{ unfamiliar: "ignore" }, { runing: "reject" }, "unknown"];
  const misuses = [...presets.map((preset) => ({ preset })), ...policies.map((policy) => ({ policy }))];
  for (const options of [{ power: "off" }, { lapseS: 0 }, { lapseS: 1 }, { lapseS: "9" }, ...misuses]) {
    assert.throws(() => new Authenticator(model, owner, options as gaitauth.Options), InputError);
    assert.throws(() => new gaitauth.Session(model, options as gaitauth.Options), InputError);
  }
  assert.throws(() => new Authenticator(model, []), /at least one profile/);
  assert.throws(() => new Authenticator(model, [owner, owner]), /names must differ/);
  assert.throws(() => new Authenticator(loadModel(read) as never, owner), /await loadModel/);
  assert.throws(() => new Authenticator(model, owner.toBytes() as never), /expected a Profile/);
  await assert.rejects(identify(model, owner, walk("owner"), { threshold: Number.NaN }), /threshold/);
  for (const name of ["nobody", "owner\0", 5, undefined])
    await assert.rejects(fresh().confirm(name as string), InputError);
  await assert.rejects(fresh().confirm("owner", Number.NaN), /timeS/);
  await assert.rejects(fresh().pushEvidence(0, Number.NaN), /llr/);
  for (const name of [" ", "\ud800"]) await assert.rejects(enroll(model, [walk("owner")], name), InputError);
});

test("an enrolment says why it is refused, and warns of two walkers", async () => {
  await assert.rejects(enroll(model, [walk("rest")]), { name: "NotEnoughWalkingError", message: /found 0.0 s/ });
  await assert.rejects(enroll(model, [walk("in g")]), /not in g/);
  await assert.rejects(new gaitauth.Enroller(model).finish(), gaitauth.NotEnoughWalkingError);
  const warnings: string[] = [];
  const onWarning = (message: string) => warnings.push(message);
  await enroll(model, [walk("owner")], "owner", { onWarning });
  assert.deepEqual(warnings, []);
  await enroll(model, [walk("owner"), walk("partner")], "owner", { onWarning });
  assert.match(warnings.join(), /two people/);
});

/** Stops the host's clocks, and gives the means to move each. */
function stoppedClocks({ mock }: TestContext) {
  const nowMs = { steady: 1000, wall: 1.8e12 };
  mock.method(performance, "now", () => nowMs.steady);
  mock.method(Date, "now", () => nowMs.wall);
  return nowMs;
}

for (const clock of ["steady", "wall"] as const) {
  test(`once samples stop, \`state\` lapses by the ${clock} clock, and the samples' clock is left alone`, async (context) => {
    const [nowMs, auth, samples] = [stoppedClocks(context), fresh(), walk("owner")];
    await auth.push(samples);
    nowMs[clock] += 59_000;
    await auth.push([]);
    await auth.push(samples.slice(-1));
    await auth.pushGyroscope([{ timeS: 25, xyz: [0, 0, 0] }]);
    assert.equal(auth.state, "accepted");
    nowMs[clock] += 2000;
    assert.deepEqual([auth.state, auth.stateAt(25)], ["unknown", "accepted"]);
    assert.equal(await auth.confirm("owner", undefined, { learn: true }), null, "that walk is over a minute old");
    assert.equal(auth.state, "accepted");
    nowMs[clock] += 61_000;
    assert.equal(auth.state, "unknown");
  });
}

test("only `learn: true` teaches, and deny gives back the profile without what was provisional", async () => {
  for (const learn of [undefined, "yes", true]) {
    const auth = fresh();
    await auth.push(strangersWalk(30));
    const taught = await auth.confirm("owner", undefined, { learn } as { learn: boolean });
    assert.equal((taught?.provisionalS ?? 0) > 0, learn === true);
    assert.deepEqual(
      (await auth.deny()).map(({ provisionalS }) => provisionalS),
      learn === true ? [0] : [],
    );
  }
});

test("a snapshot that cannot be opened, for whatever reason, leaves the phone rejected", async () => {
  const sealed = await fresh().snapshot(key);
  for (const [data, secret] of [
    [sealed],
    [sealed, new Uint8Array(32)],
    [sealed.subarray(1), key],
    [null],
    [owner.toBytes()],
  ]) {
    const auth = fresh();
    await assert.rejects(auth.restore(data as Uint8Array, secret), ProfileError);
    assert.equal(auth.state, "rejected");
  }
});

test("a damaged, cut or wrongly keyed profile is refused", () => {
  const [plain, sealed] = [owner.toBytes(), owner.toBytes(key)];
  for (let at = 0; at < plain.length; at += 23) {
    assert.throws(() => Profile.fromBytes(plain.map((byte, index) => (index === at ? byte ^ 1 : byte))), ProfileError);
    assert.throws(() => Profile.fromBytes(plain.subarray(0, at)), ProfileError);
  }
  assert.throws(() => Profile.fromBytes(sealed), /is sealed/);
  assert.throws(() => Profile.fromBytes(sealed, new Uint8Array(32)), /wrong key/);
  assert.throws(() => Profile.fromBytes(plain, key), /not sealed/);
  for (const short of [key.subarray(16), ""] as Uint8Array[])
    assert.throws(() => owner.toBytes(short), /32 random bytes/);
  assert.notDeepEqual(owner.toBytes(key), sealed, "each sealing needs its own nonce");
});

test("a damaged or missing file of a bundle is named", async () => {
  for (const damaged of ["bundle.json", "model.pack", "model.onnx"]) {
    const spoil = async (name: string) => Buffer.concat([await read(name), Buffer.from(name === damaged ? " " : "")]);
    const loading = damaged === "model.onnx" ? loadModel(tableEngine(), spoil) : loadModel(spoil);
    await assert.rejects(loading, (error) => error instanceof ModelError && error.message.startsWith(damaged));
  }
  const absent = (name: string) => read(`absent/${name}`);
  await assert.rejects(loadModel(absent), { name: "ModelError", message: /bundle\.json/ });
});

test("an engine is asked for only by a bundle that needs one", async (context) => {
  if (!vectors.predecessor) return context.skip("this bundle has no predecessor");
  const asked = context.mock.fn(engine);
  const alone = await loadModel(read, { engine: asked });
  assert.equal(asked.mock.callCount(), 0);
  assert.throws(() => new Authenticator(alone, profile("older")), /predecessor/);
  await assert.rejects(loadModel(readMobile1), /loadModel\(ort, read\)/);
});

test("the engine's telemetry is turned off before its first session, unless the host has chosen", async () => {
  const seen: unknown[] = [];
  const create = async () => Promise.reject(seen.push(process.env.ORT_DISABLE_TELEMETRY));
  const spy = { ...tableEngine(), InferenceSession: { create } };
  process.env.ORT_DISABLE_TELEMETRY = "0";
  await assert.rejects(loadModel(spy, read), ModelError);
  delete process.env.ORT_DISABLE_TELEMETRY;
  await assert.rejects(loadModel(spy, read), ModelError);
  assert.deepEqual(seen, ["0", "1"]);
});

test("the memory of calls, and of objects that are garbage, is used again", async () => {
  setFlagsFromString("--expose-gc");
  const [collect, sizes] = [runInNewContext("gc"), [] as number[]];
  for (let round = 0; round < 12; round++) {
    for (let each = 0; each < 10; each++) await fresh().snapshot(key);
    collect();
    await delay(1);
    sizes.push(core().memory.buffer.byteLength);
  }
  assert.ok(sizes[11] < sizes[2] + 10e6, `the core's memory keeps growing: ${sizes}`);
});
