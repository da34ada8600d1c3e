/** The built page in headless Chromium, at a phone's size. `SCREENSHOTS` names a folder for pictures of it. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { context } from "esbuild";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { type MotionEventLike, Profile, type Sample } from "../src/index.js";

const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const SCREEN = { width: 360, height: 700 };

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((each) => join(each, name)),
  );
  return process.env.CHROMIUM ?? paths.find(existsSync) ?? assert.fail("no Chromium on PATH: set CHROMIUM to its path");
}

const browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS });
const server = await context({});
export const origin = `http://127.0.0.1:${(await server.serve({ servedir: "dist/page", host: "127.0.0.1", port: 0 })).port}`;
after(() => Promise.all([browser.close(), server.dispose()]));

/** `samples` as DeviceMotion gives them: in steps of 0.1, with rotation in degrees. */
export function asEvents(samples: Sample[], sign = 1): MotionEventLike[] {
  return samples.map(({ timeS, acc, gyro }) => {
    const [x, y, z] = acc.map((value) => (sign * Math.round(10 * value)) / 10);
    const [alpha, beta, gamma] = (gyro ?? []).map((value) => Math.round((1800 * value) / Math.PI) / 10);
    return { timeStamp: 1000 * timeS, accelerationIncludingGravity: { x, y, z }, rotationRate: { alpha, beta, gamma } };
  });
}

/**
 * One tab. Its clock stands still unless a test runs it, and each step waits until the page has done all that it
 * queued, so a busy machine changes no result.
 */
export class Tab {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  /** Another tab of the same browser. */
  async another(): Promise<Tab> {
    const tab = new Tab(await this.page.context().newPage());
    await tab.page.goto(origin);
    await tab.isHome();
    return tab;
  }

  /** Close it as phones do, with no `beforeunload`, and open the page again. */
  async closeAndOpen(): Promise<Tab> {
    const browserContext = this.page.context();
    await this.page.close();
    const tab = new Tab(await browserContext.newPage());
    await tab.page.goto(origin);
    await tab.isHome();
    return tab;
  }

  async reload(): Promise<void> {
    if (await this.page.isVisible("#home")) await this.isHome(); // the page may still be stepping back in its history
    await this.page.reload();
    await this.isHome();
  }

  /** The page does everything under this lock, which is granted in the order of asking. */
  idle(): Promise<void> {
    return this.page.evaluate(() => navigator.locks.request("gaitauth", () => {}));
  }

  async isHome(): Promise<void> {
    await this.page.waitForSelector("#home");
    await this.page.waitForFunction(() => history.state === null);
    await this.idle();
  }

  async tap(id: string): Promise<void> {
    await this.page.tap(`#${id}`);
    await this.idle();
  }

  /** Tap a source's button, and wait until the page listens: samples that come sooner are lost. */
  async start(id: "sensors" | "replay" | "instead"): Promise<void> {
    await this.page.tap(`#${id}`);
    await this.shows("source", id === "sensors" ? /sensors|screen/ : "Replay");
    await this.idle();
  }

  async wait(seconds: number): Promise<void> {
    for (let second = 0; second < seconds; second++) {
      await this.page.clock.runFor(1000);
      await this.idle();
    }
  }

  /** Fire the events of `samples` from now on, a second's worth at a time. */
  async walk(samples: Sample[], sign = 1): Promise<void> {
    await this.page.evaluate(
      (json) => {
        const [events, startMs] = [
          JSON.parse(json) as (DeviceMotionEventInit & { timeStamp: number })[],
          performance.now() + 1,
        ];
        const timer = setInterval(() => {
          while (events.length && startMs + events[0].timeStamp <= performance.now()) {
            const [{ timeStamp, ...motion }] = events.splice(0, 1);
            const event = new DeviceMotionEvent("devicemotion", motion);
            dispatchEvent(Object.defineProperty(event, "timeStamp", { value: startMs + timeStamp }));
          }
          if (!events.length) clearInterval(timer);
        }, 1000);
      },
      JSON.stringify(asEvents(samples, sign)),
    );
    await this.wait(Math.ceil(samples[samples.length - 1].timeS + 0.001) + 1);
  }

  async setHidden(hidden: boolean): Promise<void> {
    await this.page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
    await this.idle();
  }

  async shows(id: string, text: string | RegExp): Promise<void> {
    await this.page
      .locator(`#${id}`, { hasText: text })
      .waitFor()
      .catch(async () => assert.fail(`#${id} does not show ${text}. The page says: ${await this.text()}`));
  }

  /** Run the clock until `id` shows `text`. */
  async comesToShow(id: string, text: string): Promise<void> {
    const shown = this.page.locator(`#${id}`, { hasText: text });
    for (let second = 0; second < 60 && !(await shown.isVisible()); second++) await this.wait(1);
    await this.shows(id, text);
  }

  /** All that can be seen. */
  text(): Promise<string> {
    return this.page.innerText("body");
  }

  async look(name: string): Promise<void> {
    const folder = process.env.SCREENSHOTS;
    if (folder)
      await this.page.screenshot({ path: join(folder, `${name}.png`), animations: "disabled", fullPage: true });
    assert.equal(
      await this.page.evaluate(() => document.documentElement.scrollWidth),
      SCREEN.width,
      `${name} must fit`,
    );
  }

  async savedProfile(): Promise<Profile> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.page.tap("#save")]);
    return Profile.fromBytes(await readFile(await download.path()));
  }

  choose(data: Uint8Array, name = "a.gait"): Promise<void> {
    return this.page.setInputFiles("#file", { name, mimeType: "", buffer: Buffer.from(data) });
  }

  async open(profile: Profile): Promise<void> {
    await this.choose(profile.toBytes());
    await this.shows("notice", "Opened the profile");
    await this.idle();
  }

  /** Answer the question that `action` raises, and give its words, or its kind if it has none. */
  async answer(yes: boolean, action: () => Promise<unknown>): Promise<string> {
    const asked = this.page.waitForEvent("dialog").then(async (dialog) => {
      await (yes ? dialog.accept() : dialog.dismiss());
      return dialog.message() || dialog.type();
    });
    const [question] = await Promise.all([asked, action()]);
    await this.idle();
    return question;
  }

  /** What IndexedDB holds, as any script of the page's origin could read it. */
  records(): Promise<{ extractable: boolean; text: string }[]> {
    return this.page.evaluate(async () => {
      const result = <T>(request: IDBRequest<T>) =>
        new Promise<T>((resolve) => request.addEventListener("success", () => resolve(request.result)));
      const database = await result(indexedDB.open("gaitauth"));
      const records = await result(database.transaction("vault").objectStore("vault").getAll());
      return records.map(({ key, data }) => ({ extractable: key.extractable, text: new TextDecoder().decode(data) }));
    });
  }

  /** Store base64 `contents` as release 0.1.0 did, or as a record that is "damaged" or "deleted". */
  async putRecords(contents: Record<string, string>): Promise<void> {
    await this.page.evaluate(async (entries) => {
      const result = <T>(request: IDBRequest<T>) =>
        new Promise<T>((resolve) => request.addEventListener("success", () => resolve(request.result)));
      const database = await result(indexedDB.open("gaitauth"));
      for (const [name, content] of entries) {
        const key = await crypto.subtle.generateKey({ name: "AES-GCM", length: 256 }, false, ["encrypt", "decrypt"]);
        const iv = crypto.getRandomValues(new Uint8Array(12));
        const plain = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
        const data =
          content === "damaged" ? plain.buffer : await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, plain);
        const vault = database.transaction("vault", "readwrite").objectStore("vault");
        await (content === "deleted" ? result(vault.delete(name)) : result(vault.put({ key, iv, data }, name)));
      }
    }, Object.entries(contents));
  }
}

/** Run `story` in a fresh browser, whose tabs must raise no error and fetch only the page's own files. */
export async function visit(story: (tab: Tab) => Promise<void>, options: BrowserContextOptions = {}): Promise<void> {
  const phone = await browser.newContext({ viewport: SCREEN, isMobile: true, hasTouch: true, ...options });
  const faults: string[] = [];
  phone.setDefaultTimeout(90_000);
  phone.on("weberror", (error) => faults.push(error.error().message));
  phone.on("console", (message) => {
    if (message.type() === "error" && !message.text().includes("status of 503")) faults.push(message.text());
  });
  phone.on("request", (request) => {
    if (request.method() !== "GET" || !request.url().includes(origin)) faults.push(request.url());
  });
  try {
    await phone.clock.install({ time: 0 });
    await phone.clock.pauseAt(3_600_000);
    await phone.addInitScript('if (isSecureContext) DeviceMotionEvent.requestPermission = async () => "granted"');
    const tab = new Tab(await phone.newPage());
    await tab.page.goto(origin);
    await tab.isHome();
    await story(tab);
    assert.deepEqual(faults, []);
  } finally {
    await phone.close();
  }
}
