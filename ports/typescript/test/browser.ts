/** The page, as a person with a phone would use it. */

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { unpack } from "../page/streams.js";
import { enroll, fromDeviceMotion, identify, type MotionEventLike, Profile, type Sample } from "../src/index.js";
import { origin, type Tab, visit } from "./chromium.js";
import { key, model, profile, strangersWalk, walk } from "./reference.js";

const IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Version/17.5 Mobile/15E148 Safari/604.1";

const ownersWalk = (seconds: number): Sample[] =>
  [0, 25, 50].flatMap((shiftS) => walk("owner", shiftS)).filter(({ timeS }) => timeS < seconds);
const sameBytes = (one: Profile, other: Profile) => assert.deepEqual(one.toBytes(), other.toBytes());
const percentIn = async (tab: Tab) => Number((await tab.text()).match(/(\d+)%/)?.[1]);

async function following(tab: Tab): Promise<void> {
  await tab.open(profile("owner"));
  await tab.start("sensors");
}

async function enrolling(tab: Tab, seconds = 14): Promise<number> {
  await tab.start("sensors");
  await tab.walk(ownersWalk(seconds));
  return percentIn(tab);
}

test("on an iPhone's events it enrols, resumes after the tab is closed, accepts the owner and rejects a thief", () =>
  visit(
    async (first) => {
      await first.look("home");
      await first.start("sensors");
      await first.shows("hint", "Start walking");
      await first.walk(ownersWalk(48), -1);
      await first.look("enrolling");
      const percent = await percentIn(first);
      assert.ok(percent > 70);
      await first.setHidden(true);
      const tab = await first.closeAndOpen();
      await tab.shows("kept-text", `Enrolment is paused at ${percent}%`);
      await tab.look("paused");
      await tab.start("sensors");
      await tab.walk(ownersWalk(24), -1);
      await tab.shows("kept-text", "The profile of owner");
      await tab.walk(ownersWalk(16), -1);
      await tab.shows("verdict", "Accepted: owner");
      assert.equal((await identify(model, await tab.savedProfile(), walk("owner"))).state, "accepted");
      await tab.look("following");
      await tab.walk(strangersWalk(30), -1);
      await tab.shows("verdict", "Someone else");
      await tab.look("rejected");
      const records = await tab.records();
      assert.equal(records.length, 2);
      assert.ok(records.every(({ extractable, text }) => !extractable && !/GAIT|owner/.test(text)));
    },
    { userAgent: IPHONE },
  ));

test("an enrolment too young to be kept says so, and one that is kept is dropped only after a question", () =>
  visit(async (tab) => {
    await enrolling(tab, 6);
    await tab.reload();
    await tab.shows("kept-text", "is not kept");
    const percent = await enrolling(tab);
    await tab.answer(false, () => tab.tap("restart"));
    await tab.page.goBack();
    await tab.shows("kept-text", `paused at ${percent}%`);
    assert.match(await tab.answer(false, () => tab.choose(profile("owner").toBytes())), /enrolment at \d+%/);
    await tab.answer(false, () => tab.tap("erase"));
    await tab.start("replay");
    await tab.comesToShow("notice", "Enrolled");
    await tab.tap("restart");
    await tab.reload();
    await tab.shows("kept-text", `paused at ${percent}%`);
    await tab.start("sensors");
    await tab.answer(true, () => tab.tap("restart"));
    await tab.reload();
    assert.ok(await tab.page.isHidden("#kept"));
  }));

test("an enrolment of two walkers says so, for as long as its profile is shown", () =>
  visit(async (tab) => {
    await tab.start("sensors");
    await tab.walk([...ownersWalk(30), ...strangersWalk(40, 31)]);
    await tab.shows("kept-text", /is ready.*two people/);
    await tab.tap("pin");
    await tab.shows("kept-text", "two people");
  }));

test("a walk outlives a hidden page and is learned once; after a reload the page says that it is lost", () =>
  visit(async (tab) => {
    await following(tab);
    await tab.walk(ownersWalk(20));
    await tab.reload();
    await tab.shows("notice", "Your last walk was not learned");
    await tab.start("sensors");
    await tab.tap("confirm");
    await tab.shows("notice", "nothing was learned");
    await tab.walk(ownersWalk(24));
    await tab.tap("pin");
    await tab.shows("kept-text", "is ready");
    await tab.walk(ownersWalk(24));
    await tab.setHidden(true);
    await tab.wait(5);
    await tab.setHidden(false);
    await tab.tap("confirm");
    await tab.shows("notice", "Learned that walk");
    await tab.tap("confirm");
    await tab.shows("notice", "learned already");
    await tab.reload();
    await tab.shows("kept-text", "learned 1 walk.");
    assert.doesNotMatch(await tab.text(), /not learned/);
    await tab.tap("undo");
    sameBytes(await tab.savedProfile(), profile("owner"));
  }));

test("tabs share one profile and one state, and what one erases stays erased", () =>
  visit(async (a) => {
    // A frozen tab hears nothing from the others, so it must find their changes before it acts.
    await a.page.addInitScript("BroadcastChannel.prototype.addEventListener = () => {}");
    await a.reload();
    const b = await a.another();
    await b.open(profile("partner"));
    await a.start("replay");
    await a.shows("notice", "tried against the profile of partner");
    await a.comesToShow("verdict", "Someone else");
    await a.tap("confirm");
    await a.shows("notice", /never taught|not learned/);
    await a.tap("restart");
    await a.isHome();
    await b.reload();
    sameBytes(await b.savedProfile(), profile("partner"));
    assert.doesNotMatch(await b.text(), /is rejected/, "the replay's verdict is its own");

    await a.start("sensors");
    await a.tap("deny");
    await b.shows("kept-text", "The phone is rejected");
    await a.walk(walk("partner"));
    await b.answer(true, () => b.tap("erase"));
    await a.tap("confirm");
    await a.shows("notice", "another tab");
    assert.deepEqual(await a.records(), []);
    assert.ok(await a.page.isHidden("#kept"));
  }));

test("a rejection outlives a reload and a reopened file, and goes in the ways that the page names", () =>
  visit(async (tab) => {
    await following(tab);
    await tab.tap("deny");
    await tab.shows("detail", "until you tap “It's me” or “PIN”, or erase the profile");
    const saved = (await tab.savedProfile()).toBytes();
    await tab.tap("restart");
    await tab.isHome();
    await tab.answer(true, () => tab.choose(saved));
    await tab.reload();
    await tab.shows("kept-text", "The phone is rejected");
    await tab.start("sensors");
    for (const proof of ["confirm", "pin"]) {
      await tab.shows("verdict", "Someone else");
      await tab.tap(proof);
      await tab.shows("verdict", "Accepted");
      await tab.tap("deny");
    }
    assert.match(await tab.answer(true, () => tab.tap("erase")), /also clears the rejection/);
    await following(tab);
    await tab.shows("verdict", "Not sure yet");
  }));

test("without sensors the replay is offered; its theft comes whatever is tapped, and its thief is never learned", () =>
  visit(
    async (tab) => {
      await tab.start("sensors");
      await tab.comesToShow("silent", "No motion samples");
      await tab.look("silent");
      await tab.start("instead");
      assert.doesNotMatch(await tab.text(), /No motion samples/);
      await tab.comesToShow("verdict", "Accepted: made-up owner");
      await tab.tap("confirm");
      await tab.comesToShow("source", "a stranger walks");
      await tab.tap("confirm");
      await tab.shows("notice", "cannot give the owner's fingerprint");
      await tab.comesToShow("verdict", "Someone else");
      await tab.look("replay");
      const before = await tab.savedProfile();
      for (const message of ["has the phone back", "nothing was learned"]) {
        await tab.tap("confirm");
        await tab.shows("notice", message);
      }
      sameBytes(await tab.savedProfile(), before);
      await tab.comesToShow("notice", "The replay is over");
      await tab.tap("confirm");
      await tab.shows("notice", "Learned that walk");
      assert.equal((await identify(model, await tab.savedProfile(), strangersWalk(40))).state, "rejected");
      await tab.tap("undo");
      assert.deepEqual({ ...(await tab.savedProfile()) }, { ...before, canUndo: false });
      await tab.tap("restart");
      await tab.start("sensors");
      await tab.shows("percent", /^0%/);
    },
    { colorScheme: "dark" },
  ));

test("a still phone with rounded readings is at rest, and an acceptance lapses once samples stop", () =>
  visit(async (tab) => {
    await following(tab);
    const still = (_: unknown, row: number): Sample => ({ timeS: row / 60, acc: [0.1, 0.2, 9.8], gyro: [0, 0, 0] });
    await tab.walk(Array.from({ length: 600 }, still));
    await tab.shows("detail", "at rest");
    await tab.walk(ownersWalk(16));
    await tab.shows("detail", "Trust");
    await tab.comesToShow("detail", "Samples have stopped. This lapses");
    await tab.look("stopped");
    await tab.page.clock.fastForward(60_000);
    await tab.shows("verdict", "Not sure yet");
  }));

test("advice can be followed on the page, for files and for sensors", () =>
  visit(async (tab) => {
    const plain = profile("owner").toBytes();
    for (const [data, words] of [
      [profile("owner").toBytes(key), "opens only unsealed files"],
      [new Uint8Array(100), "a.gait is not a gaitauth profile"],
      [plain.map((byte, index) => (index === 50 ? ~byte : byte)), "is damaged"],
      [await readFile("../../tests/compatibility/releases/0.1.0/stored/own-model.gait"), "another model"],
    ] as const) {
      await tab.choose(data);
      await tab.shows("notice", words);
    }
    await tab.start("sensors");
    await tab.walk(walk("at 5 Hz"));
    await tab.shows("advice", "Turn off battery saving");
    await tab.look("fault");
    await tab.tap("restart");
    await following(tab);
    await tab.walk(walk("no gravity"));
    await tab.shows("detail", "Try another browser or phone");
  }));

test("damaged storage gets a message and a way on, and an intact profile stays", () =>
  visit(async (tab) => {
    await tab.open(profile("owner"));
    for (const snapshot of ["damaged", "deleted"]) {
      await tab.putRecords({ snapshot });
      await tab.reload();
      await tab.shows("kept-text", /was damaged, but the profile is whole.*is rejected/);
      await tab.look("damaged");
      await tab.start("sensors");
      await tab.tap("confirm");
      await tab.shows("verdict", "Accepted");
      sameBytes(await tab.savedProfile(), profile("owner"));
    }
    await tab.putRecords({ profile: "damaged" });
    await tab.reload();
    await tab.shows("kept-text", "cannot be used");
    await tab.answer(false, () => tab.page.tap("#sensors"));
    assert.equal((await tab.records()).length, 2);
    await tab.answer(true, () => tab.page.tap("#sensors"));
    await tab.shows("percent", /^0%/);
  }));

test("a browser that stores nothing says so, and asks before the page is left", () =>
  visit(async (tab) => {
    await tab.page.addInitScript("indexedDB.open = () => { throw new DOMException('blocked', 'SecurityError') }");
    await tab.reload();
    await following(tab);
    await tab.shows("kept-text", "will not keep it");
    assert.equal(await tab.answer(false, () => tab.page.evaluate(() => location.reload())), "beforeunload");
  }));

test("a rejection that a full disk cannot take is not forgotten", () =>
  visit(async (tab) => {
    await following(tab);
    await tab.page.evaluate(
      "IDBObjectStore.prototype.put = () => { throw new DOMException('full', 'QuotaExceededError') }; 0",
    );
    await tab.tap("deny");
    await (await tab.closeAndOpen()).shows("kept-text", "The phone is rejected");
  }));

test("what the page of release 0.1.0 stored opens whole", async () => {
  const released: Record<string, Record<string, string>> = JSON.parse(await readFile("test/page-0.1.0.json", "utf8"));
  for (const [moment, records] of Object.entries(released)) {
    await visit(async (tab) => {
      await tab.putRecords(records);
      await tab.reload();
      const [stored, found] = [Profile.fromBytes(unpack(records.profile)), await tab.savedProfile()];
      assert.deepEqual({ ...found }, { ...stored });
      assert.deepEqual(await identify(model, found, walk("owner")), await identify(model, stored, walk("owner")));
      assert.doesNotMatch(await tab.text(), /damaged/);
      await tab.start("sensors");
      await tab.shows("verdict", moment === "rejected" ? "Someone else" : "Not sure yet");
    });
  }
});

/** The paths that `tab` fetches from now on, starting with a reload. */
async function fetchesOf(tab: Tab): Promise<string[]> {
  const paths: string[] = [];
  tab.page.on("request", (request) => paths.push(new URL(request.url()).pathname.replace(/\/$/, "/index.html")));
  await tab.reload();
  return paths;
}

const hasEngine = (paths: string[]) => paths.some((path) => path.endsWith(".wasm"));

test("the page with its model is under 760 kB, and fetches an engine only for a profile of mobile-1", (context) =>
  visit(async (tab) => {
    const fetched = await fetchesOf(tab);
    const { length } = Buffer.concat(await Promise.all(fetched.map((path) => readFile(`dist/page${path}`))));
    context.diagnostic(`${length} bytes`);
    assert.ok(fetched.includes("/model/model.pack") && length < 760_000, `${length} bytes in ${fetched}`);
    await tab.start("replay");
    await tab.comesToShow("notice", "Enrolled");
    assert.ok(!hasEngine(fetched));
    await tab.tap("restart");
    await tab.open(profile("older"));
    assert.ok(hasEngine(fetched));
    await tab.reload();
    await tab.start("sensors");
    await tab.walk(ownersWalk(24));
    await tab.shows("verdict", "Accepted: older");
  }));

test("a load that fails or hangs is explained in plain words, and leaves a way on", () =>
  visit(async (tab) => {
    await tab.page.route("**/model.pack", (route) => route.fulfill({ status: 503 }), { times: 1 });
    await tab.page.reload();
    await tab.shows("loading-title", "could not be loaded");
    assert.doesNotMatch(await tab.text(), /HTTP|Error|pack/);
    await tab.look("failed");
    await tab.page.tap("#retry");
    await tab.isHome();
    await tab.page.route("**/walks.json", () => {}, { times: 2 });
    await tab.tap("replay");
    await tab.shows("notice", "Fetching");
    await tab.comesToShow("notice", "Check your connection");
    await tab.tap("replay");
    await tab.start("sensors");
    await tab.wait(16);
    assert.doesNotMatch(await tab.text(), /Fetching|connection/, "the sensors were asked for last");
  }));

test("Back leaves the page after Start over or a reload, each screen opens at its top, and a long name stays small", () =>
  visit(
    async (tab) => {
      await tab.open(await enroll(model, [walk("owner")], `<i>${"W".repeat(190)}</i>`));
      await tab.page.evaluate(() => scrollTo(0, 1000));
      await tab.start("sensors");
      assert.equal(await tab.page.evaluate(() => scrollY), 0);
      await tab.tap("pin");
      await tab.shows("verdict", "Accepted: <i>WWW");
      await tab.look("long-name");
      assert.ok(((await tab.page.locator("#verdict").boundingBox())?.height ?? Infinity) < 40);
      await tab.tap("restart");
      await tab.isHome();
      assert.equal(await tab.page.evaluate(() => scrollY), 0);
      await tab.start("sensors");
      await tab.reload();
      await tab.page.goBack();
      assert.equal(tab.page.url(), "about:blank");
    },
    { viewport: { width: 360, height: 480 } },
  ));

test("a busy port gets one line of advice", () => {
  const { status, stderr } = spawnSync("node", ["page/build.js", "--serve", "--port", new URL(origin).port], {
    timeout: 120_000,
  });
  assert.equal(status, 1);
  assert.match(stderr.toString(), /^error: that port is in use.*--port 8081\n$/);
});

test("Chromium's own events, from emulated sensors, come out of the adapter in SI units", () =>
  visit(async ({ page }) => {
    const devtools = await page.context().newCDPSession(page);
    const sensors = { accelerometer: [1, 2, 9.5], "linear-acceleration": [0, 0, 0], gyroscope: [0.5, -1, 2] };
    for (const [name, [x, y, z]] of Object.entries(sensors)) {
      const type = name as keyof typeof sensors;
      await devtools.send("Emulation.setSensorOverrideEnabled", { enabled: true, type });
      await devtools.send("Emulation.setSensorOverrideReadings", { type, reading: { xyz: { x, y, z } } });
    }
    const event = await page.evaluate(async (): Promise<MotionEventLike> => {
      const heard = await new Promise<DeviceMotionEvent>((resolve) => addEventListener("devicemotion", resolve));
      const { x = null, y = null, z = null } = heard.accelerationIncludingGravity ?? {};
      const { alpha = null, beta = null, gamma = null } = heard.rotationRate ?? {};
      return {
        timeStamp: heard.timeStamp,
        accelerationIncludingGravity: { x, y, z },
        rotationRate: { alpha, beta, gamma },
      };
    });
    const { acc, gyro } = fromDeviceMotion(event, "android") ?? assert.fail("the event had no acceleration");
    const rounded = [...acc, ...(gyro ?? [])].map((value) => Math.round(100 * value) / 100);
    assert.deepEqual(rounded, [...sensors.accelerometer, ...sensors.gyroscope]);
  }));

// Last, since it builds other pages in place of the one that the tests above visit.
test("a team's fine-tune runs on the core, and its own network on the engine", async (context) => {
  const folder = await mkdtemp(join(tmpdir(), "gaitauth-"));
  context.after(() => execFileSync("node", ["page/build.js"]) && rm(folder, { recursive: true }));
  execFileSync(process.env.PYTHON ?? "python3", ["-m", "tests.bundles", folder, "--no-vectors"], {
    cwd: "../..",
    stdio: "pipe",
  });
  for (const name of ["fine-tuned", "own"]) {
    execFileSync("node", ["page/build.js", "--model", join(folder, name)]);
    await visit(async (tab) => {
      assert.equal(hasEngine(await fetchesOf(tab)), name === "own");
      await tab.start("replay");
      await tab.comesToShow("verdict", "Accepted: made-up owner");
      await tab.comesToShow("source", "Replay over");
      await tab.shows("verdict", /Not sure yet|Someone else/); // a few steps of training may not be enough to reject
    });
  }
});
