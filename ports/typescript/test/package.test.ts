/** The tarball, installed outside the checkout, and the README's examples run against it. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { after, test } from "node:test";
import { bundle, key, profile, strangersWalk, walk } from "./reference.js";

const app = mkdtempSync(join(tmpdir(), "gaitauth-"));
after(() => rmSync(app, { recursive: true }));

const run = (command: string, ...args: string[]) => execFileSync(command, args, { cwd: app, encoding: "utf8" });
const [{ filename }] = JSON.parse(run("npm", "pack", "--json", resolve(".")));
const installed = join(app, "node_modules", "gaitauth");
mkdirSync(installed, { recursive: true });
run("tar", "-xzf", filename, "-C", installed, "--strip-components=1");
for (const name of Object.keys(JSON.parse(readFileSync(join(installed, "package.json"), "utf8")).dependencies)) {
  mkdirSync(dirname(join(app, "node_modules", name)), { recursive: true });
  cpSync(join("node_modules", name), join(app, "node_modules", name), { recursive: true });
}
writeFileSync(join(app, "package.json"), '{ "type": "module" }');
writeFileSync(join(app, "walks.json"), JSON.stringify({ owner: walk("owner"), thief: strangersWalk(40) }));

/** What the examples take from a browser and from the app around them. `carry` gives a walk as motion events. */
const SURROUNDINGS = `
import { readFileSync } from "node:fs";
const folders = ${JSON.stringify({ "mobile-2": bundle, "mobile-1": resolve("../../models/mobile-1") })};
const [realFetch, walks, listeners] = [fetch, JSON.parse(readFileSync("walks.json", "utf8")), []];
const key = Uint8Array.of(${key}), saved = Uint8Array.of(${profile("owner").toBytes(key)});
let nowMs = 0, stored = {}, asked = 0;
const [load, save] = [async () => stored, async (changed) => { stored = { ...stored, ...changed }; }];
const askForBiometric = async () => !++asked;
Object.defineProperty(globalThis, "navigator", { value: { userAgent: "Android", maxTouchPoints: 5 } });
Object.assign(globalThis, {
  fetch: async (url) => {
    const [folder, name] = String(url).split("/");
    return folder in folders ? new Response(readFileSync(folders[folder] + "/" + name)) : realFetch(url);
  },
  addEventListener: (_type, listener) => listeners.push(listener),
  document: { addEventListener() {} },
});
[performance.now, Date.now] = [() => nowMs, () => nowMs];
async function carry(walker) {
  const startMs = nowMs + 20;
  for (const { timeS, acc: [x, y, z], gyro } of walks[walker]) {
    const [alpha, beta, gamma] = gyro.map((value) => (180 * value) / Math.PI);
    nowMs = startMs + 1000 * timeS;
    const event = { timeStamp: nowMs, accelerationIncludingGravity: { x, y, z }, rotationRate: { alpha, beta, gamma } };
    for (const listener of listeners) await listener(event);
  }
}
`;

const examples = Array.from(readFileSync("README.md", "utf8").matchAll(/```ts\n(.*?)```/gs), ([, code]) => code);

/** What the code prints. The examples have no type annotations, so Node runs them as they are. */
function printedBy(...parts: string[]): string {
  writeFileSync(join(app, "example.js"), [SURROUNDINGS, ...parts].join("\n"));
  return run("node", "example.js").trim();
}

test("the README's session enrols, accepts the owner and questions a thief, with no engine installed", () => {
  const story = `
    for (let walk = 0; walk < 4; walk++) await carry("owner");
    await checkWalker();
    console.log(session.status.state, asked, Object.keys(stored).sort().join());
    await carry("thief");
    await checkWalker();
    console.log(session.status.state, asked);`;
  assert.equal(examples.length, 2);
  assert.equal(printedBy(examples[0], story), "accepted 0 profile,state\nrejected 1");
});

test("the tarball's types compile without any other package's", () => {
  writeFileSync(
    join(app, "typed.ts"),
    'import type { Session } from "gaitauth";\nexport const state = (session: Session): "accepted" | "rejected" | "unknown" => session.status.state;',
  );
  run(resolve("node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "typed.ts");
});

test("the README's engine and predecessor load, and its authenticator follows a hand-over", () => {
  symlinkSync(resolve("node_modules/onnxruntime-web"), join(app, "node_modules", "onnxruntime-web"));
  const filesIn = examples[0].match(/^const filesIn.*$/m)?.[0] ?? "";
  const story = `
    await auth.push(walks.thief.map((sample) => ({ ...sample, timeS: sample.timeS + 25 })));
    console.log(decisions.at(-1).state, auth.state, model.predecessors.length);`;
  assert.equal(printedBy(filesIn, "const samples = walks.owner;", examples[1], story), "accepted rejected 1");
});
