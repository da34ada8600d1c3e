/** The built page in headless Chromium, at a phone's size. `SCREENSHOTS` names a folder for pictures of it. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { context } from "esbuild";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { samplesOf, unpack } from "../page/streams.js";
import { fromDeviceMotion, type MotionEventLike, Profile, type Sample } from "../src/index.js";

const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Version/17.5 Mobile/15E148 Safari/604.1";

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((each) => join(each, name)),
  );
  return process.env.CHROMIUM ?? paths.find(existsSync) ?? assert.fail("no Chromium on PATH: set CHROMIUM to its path");
}

const vectors = JSON.parse(await readFile("../../models/mobile-1/vectors.json", "utf8"));
const walk = (name: string, shiftS: number) => samplesOf(vectors.streams[name], shiftS);
const browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS });
const server = await context({});
const origin = `http://127.0.0.1:${(await server.serve({ servedir: "dist/page", host: "127.0.0.1", port: 0 })).port}`;
after(() => Promise.all([browser.close(), server.dispose()]));

/** Run `story` on a fresh page, which must raise no error and fetch only its own files. */
async function visit(options: BrowserContextOptions, story: (page: Page) => Promise<void>): Promise<void> {
  const page = await browser.newPage({
    viewport: { width: 360, height: 700 },
    isMobile: true,
    hasTouch: true,
    ...options,
  });
  const faults: string[] = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => {
    if (request.method() !== "GET" || !request.url().includes(origin)) faults.push(request.url());
  });
  await page.goto(origin);
  await page.waitForSelector("#sensors:enabled");
  await story(page);
  assert.deepEqual(faults, []);
  await page.close();
}

async function look(page: Page, name: string): Promise<void> {
  const size = await page.evaluate(() => [document.body.scrollWidth, document.body.scrollHeight]);
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), animations: "disabled" });
  assert.deepEqual(size, [360, 700], `${name} must fit the screen`);
}

const shows = (page: Page, id: string, text: string) => page.locator(`#${id}`, { hasText: text }).waitFor();

/** Fire `samples` as DeviceMotion events, as a browser with this `sign` would but without the wait. */
function move(page: Page, samples: Sample[], sign: number): Promise<void> {
  const events = samples.map(({ timeS, acc, gyro }) => {
    const [x, y, z] = acc.map((value) => Math.round(10 * sign * value) / 10);
    const [alpha, beta, gamma] = (gyro ?? []).map((value) => Math.round((1800 * value) / Math.PI) / 10);
    return { timeStamp: 1000 * timeS, accelerationIncludingGravity: { x, y, z }, rotationRate: { alpha, beta, gamma } };
  });
  return page.evaluate((json) => {
    for (const { timeStamp, ...motion } of JSON.parse(json)) {
      dispatchEvent(
        Object.defineProperty(new DeviceMotionEvent("devicemotion", motion), "timeStamp", { value: timeStamp }),
      );
    }
  }, JSON.stringify(events));
}

async function savedProfile(page: Page): Promise<Profile> {
  await page.tap("summary");
  const [download] = await Promise.all([page.waitForEvent("download"), page.tap("#save")]);
  return Profile.fromBytes(await readFile(await download.path()));
}

test("on an iPhone's events: enrol, accept, reject a stranger, confirm, and save the profile", () =>
  visit({ userAgent: IPHONE }, async (page) => {
    await look(page, "home");
    await page.tap("#sensors");
    await shows(page, "hint", "Start walking");
    await move(page, walk("owner", 0), -1);
    await shows(page, "hint", "Keep walking");
    assert.ok(Number(await page.getAttribute("#ring", "aria-valuenow")) > 50);
    await look(page, "enrolling");
    await move(page, walk("owner", 25), -1);
    await shows(page, "verdict", "Accepted: owner");
    await look(page, "accepted");
    await move(page, walk("hand-over", 50), -1);
    await shows(page, "verdict", "Someone else");
    assert.ok((await page.locator("rect.accepted").count()) > 5);
    await look(page, "rejected");
    await page.tap("#confirm");
    await shows(page, "verdict", "Accepted: owner");

    // The same walk in Android's sign made the reference profile. A sign left unturned would not match it.
    const [saved, reference] = [await savedProfile(page), Profile.fromBytes(unpack(vectors.profiles.owner.data))];
    const [mine, theirs] = [saved, reference].map(({ prototypes }) => prototypes.vectors.gyro[0]);
    assert.ok(mine.reduce((total, value, axis) => total + value * theirs[axis], 0) > 0.99);
  }));

test("an opened profile is followed, its name stays text, and a hidden page loses its acceptance", () =>
  visit({}, async (page) => {
    const { spaceId, prototypes } = Profile.fromBytes(unpack(vectors.profiles.owner.data));
    const choose = (data: Uint8Array) =>
      page.setInputFiles("#file", { name: "a.gait", mimeType: "", buffer: Buffer.from(data) });
    await choose(new Uint8Array(100));
    await shows(page, "notice", "a.gait: not a gaitauth profile");
    await choose(new Profile("<i>walker-1</i>", spaceId, prototypes).toBytes());
    await shows(page, "notice", "Opened the profile of <i>walker-1</i>");
    await page.tap("#sensors");
    await shows(page, "notice", "No motion samples");
    await move(page, walk("owner", 0), 1);
    await shows(page, "verdict", "Accepted: <i>walker-1</i>");
    await page.evaluate(() =>
      Object.defineProperty(document, "hidden", { value: true }).dispatchEvent(new Event("visibilitychange")),
    );
    await shows(page, "verdict", "Not sure yet");
  }));

test("the replay enrols, accepts and rejects by itself", () =>
  visit({ colorScheme: "dark" }, async (page) => {
    await page.tap("#replay");
    await shows(page, "verdict", "Accepted: owner");
    await shows(page, "verdict", "Someone else");
    await shows(page, "source", "a stranger walks");
    await look(page, "replay");
  }));

test("Chromium's own events, from emulated sensors, come out of the adapter in SI units", () =>
  visit({}, async (page) => {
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
