/** The built page in headless Chromium, at a phone's size. `SCREENSHOTS` names a folder for pictures of it. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { context } from "esbuild";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { Authenticator, Enroller, fromDeviceMotion, type MotionEventLike, Profile, type Sample } from "../src/index.js";
import { model, profile, vectors, walk } from "./reference.js";

const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Version/17.5 Mobile/15E148 Safari/604.1";

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((each) => join(each, name)),
  );
  return process.env.CHROMIUM ?? paths.find(existsSync) ?? assert.fail("no Chromium on PATH: set CHROMIUM to its path");
}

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
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), animations: "disabled" });
  assert.equal(width, 360, `${name} must fit the screen`);
}

const shows = (page: Page, id: string, text: string) => page.locator(`#${id}`, { hasText: text }).waitFor();

/** `samples` as DeviceMotion gives them: in steps of 0.1, with rotation in degrees. */
function asEvents(samples: Sample[], sign = 1): MotionEventLike[] {
  return samples.map(({ timeS, acc, gyro }) => {
    const [x, y, z] = acc.map((value) => (sign * Math.round(10 * value)) / 10);
    const [alpha, beta, gamma] = (gyro ?? []).map((value) => Math.round((1800 * value) / Math.PI) / 10);
    return { timeStamp: 1000 * timeS, accelerationIncludingGravity: { x, y, z }, rotationRate: { alpha, beta, gamma } };
  });
}

/** Fire events as the browser would, but without the wait between them. */
const move = (page: Page, events: MotionEventLike[]) =>
  page.evaluate((json) => {
    for (const { timeStamp, ...motion } of JSON.parse(json)) {
      dispatchEvent(
        Object.defineProperty(new DeviceMotionEvent("devicemotion", motion), "timeStamp", { value: timeStamp }),
      );
    }
  }, JSON.stringify(events));

/** What the runtime makes of `samples` outside the page, in Android's sign. */
async function withoutThePage(samples: Sample[]) {
  const rest = asEvents(samples).flatMap((event) => fromDeviceMotion(event, "android") ?? []);
  const enroller = new Enroller(model, "owner", { targetS: 30 });
  while (rest.length && !enroller.progress.done) await enroller.push(rest.splice(0, 1));
  const enrolled = await enroller.finish();
  return { enrolled, decisions: await new Authenticator(model, enrolled).push(rest) };
}

async function savedProfile(page: Page): Promise<Profile> {
  await page.tap("summary");
  const [download] = await Promise.all([page.waitForEvent("download"), page.tap("#save")]);
  return Profile.fromBytes(await readFile(await download.path()));
}

test("on an iPhone's events, the page enrols and decides as the runtime does on Android's", () =>
  visit({ userAgent: IPHONE }, async (page) => {
    const walks = [walk("owner"), walk("owner", 25), walk("hand-over", 50)];
    const { enrolled, decisions } = await withoutThePage(walks.flat());
    await look(page, "home");
    await page.tap("#sensors");
    await shows(page, "hint", "Start walking");
    await move(page, asEvents(walks[0], -1));
    await page.waitForSelector("#ring:not([aria-valuenow='0'])");
    await look(page, "enrolling");
    await move(page, asEvents(walks.slice(1).flat(), -1));
    await page.waitForSelector("#following");
    assert.deepEqual(await savedProfile(page), enrolled);
    const bars = await page.$$eval("rect", (all) => all.map((bar) => bar.classList[0]));
    assert.deepEqual(
      bars.slice(-55),
      decisions.slice(-55).map(({ state }) => state),
    );
    await look(page, "following");
    await page.tap("#deny");
    await shows(page, "verdict", "Someone else");
    await page.tap("#confirm");
    await shows(page, "verdict", "Accepted: owner");
  }));

test("an opened profile is followed, its name stays text, and a hidden page loses its acceptance", () =>
  visit({}, async (page) => {
    const { spaceId, prototypes } = profile("owner");
    const choose = (data: Uint8Array) =>
      page.setInputFiles("#file", { name: "a.gait", mimeType: "", buffer: Buffer.from(data) });
    await choose(new Uint8Array(100));
    await shows(page, "notice", "a.gait: not a gaitauth profile");
    await choose(new Profile("<i>walker-1</i>", spaceId, prototypes).toBytes());
    await shows(page, "notice", "Opened the profile of <i>walker-1</i>");
    await page.tap("#sensors");
    await shows(page, "notice", "No motion samples");
    await page.tap("#confirm");
    await shows(page, "verdict", "Accepted: <i>walker-1</i>");
    await page.evaluate(() =>
      Object.defineProperty(document, "hidden", { value: true }).dispatchEvent(new Event("visibilitychange")),
    );
    await shows(page, "verdict", "Not sure yet");
  }));

test("the replay enrols by itself, and ends as the reference hand-over does", () =>
  visit({ colorScheme: "dark" }, async (page) => {
    const { decisions } = vectors.cases["a hand-over, balanced"][1].firm as { decisions: { state: string[] } };
    await page.tap("#replay");
    await shows(page, "source", "the owner walks");
    await shows(page, "notice", "The replay is over");
    assert.ok(await page.isVisible("#timeline"));
    assert.ok([await page.getAttribute("#card", "class"), "?"].includes(decisions.state.at(-1) ?? ""));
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
