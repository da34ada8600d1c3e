import assert from "node:assert/strict";
import { test } from "node:test";
import { type Sample, Session, type Stored } from "../src/index.js";
import { key, model, profile, strangersWalk, walk } from "./reference.js";

/** A host with a clock of its own, which stores what it is given, sealed. */
class App {
  nowS = 100;
  stored: Stored = {};
  diskIsFull = false;
  session = this.restart();

  restart(): Session {
    const store = async (changed: Stored) => {
      if (this.diskIsFull) throw new Error("the disk is full");
      this.stored = { ...this.stored, ...changed };
    };
    const clock = () => ({ steadyS: this.nowS, wallS: this.nowS });
    this.session = new Session(model, { stored: this.stored, store, key, clock });
    return this.session;
  }

  /** `samples` begin at 0, and are given from now on, a second at a time. */
  async walk(samples: Sample[]): Promise<void> {
    const later = samples.map((sample) => ({ ...sample, timeS: sample.timeS + this.nowS + 0.001 }));
    while (later.length) {
      this.nowS++;
      await this.session.push(later.splice(0, later.filter(({ timeS }) => timeS <= this.nowS).length));
    }
  }
}

async function enrolled(): Promise<App> {
  const app = new App();
  await app.session.importProfile(profile("owner"));
  return app;
}

test("a session enrols over a restart, accepts, learns from an unlock, and stores all of it sealed", async () => {
  const app = new App();
  await app.session.enroll("ann", { targetS: 35 });
  await app.walk(walk("owner"));
  await app.session.save();
  assert.equal(app.session.status.progress.walkingS, app.restart().status.progress.walkingS);
  await app.walk(walk("owner"));
  await app.walk(walk("owner"));
  assert.deepEqual([app.session.status.state, app.session.status.name], ["accepted", "ann"]);
  assert.deepEqual([await app.session.confirm(), app.session.profile?.lessons], [false, 0]);
  await app.walk(walk("owner"));
  assert.equal(await app.session.confirm({ learn: true }), true);
  assert.deepEqual([app.restart().profile?.lessons, app.session.status.state], [1, "unknown"]);
  assert.deepEqual([app.session.counters.unlocks, app.session.counters.lessons], [{ accepted: 2 }, 1]);
  assert.ok(Object.values(app.stored).every((data) => data && !Buffer.from(data).includes("ann")));
  await app.session.undo();
  assert.equal(app.restart().profile?.lessons, 0);
  await app.session.erase();
  assert.deepEqual(app.stored, { state: null, profile: null });
});

test("a walk is taught on purpose only after a strong proof, and can be cut short or dropped", async () => {
  const app = await enrolled();
  await assert.rejects(app.session.teach(), { code: "needs proof" });
  await app.session.confirm({ learn: true });
  await app.session.teach();
  await app.session.cancel();
  assert.equal(app.session.status.enrolling, false);
  await app.session.teach({ targetS: 60 });
  await app.walk(walk("owner"));
  await app.session.finish();
  assert.equal(app.restart().profile?.lessons, 1);
});

test("a thief who kills the app every 5 s is rejected", async () => {
  const app = await enrolled();
  for (let fromS = 0; fromS < 45; fromS += 5) {
    await app.walk(strangersWalk(fromS + 5, -fromS).filter(({ timeS }) => timeS >= 0));
    app.restart();
  }
  assert.equal(app.session.status.state, "rejected");
  assert.deepEqual(app.session.counters.rejections, { mismatch: 1 });
});

test("running just after use is a snatch, and an acceptance lapses without samples", async () => {
  const app = await enrolled();
  await app.session.confirm();
  app.nowS += 61;
  assert.equal(app.session.status.state, "unknown");
  await app.session.reportUse();
  await app.walk(walk("run"));
  assert.deepEqual([app.session.status.state, app.session.status.reason], ["rejected", "snatched"]);
});

test("a failed store is reported and tried again, and what cannot be unsealed rejects", async () => {
  const app = await enrolled();
  app.diskIsFull = true;
  await assert.rejects(app.session.deny(), /disk is full/);
  app.diskIsFull = false;
  await app.session.push([]);
  assert.equal(app.restart().status.state, "rejected");
  await app.session.confirm();
  const whole = app.stored;
  for (const part of ["state", "profile"] as const) {
    app.stored = { ...whole, [part]: profile("owner").toBytes() };
    assert.deepEqual([app.restart().status.state, app.session.status.problem], ["rejected", `${part} lost`]);
  }
});
