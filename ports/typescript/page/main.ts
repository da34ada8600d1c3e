/** Loads the model and wires the page's buttons. */

import * as ort from "onnxruntime-web/wasm";
import { MAX_BYTES } from "../src/envelope.js";
import { loadModel, type Model, Profile } from "../src/index.js";
import { Queue } from "../src/queue.js";
import { Session } from "./session.js";
import { phoneSensors, replayedWalk, type Source } from "./sources.js";
import { download, element, setText } from "./view.js";

const notify = (message: string) => setText("notice", message);
const report = (error: unknown) => notify(error instanceof Error ? error.message : String(error));
const starts = element<HTMLFieldSetElement>("starts");

function onTap(id: string, action: () => unknown): void {
  element(id).addEventListener("click", () => (async () => action())().catch(report));
}

async function fetchFile(name: string): Promise<ArrayBuffer> {
  const response = await fetch(`model/${name}`);
  if (!response.ok) throw new Error(`${name}: HTTP ${response.status}`);
  return response.arrayBuffer();
}

async function run(model: Model, opening: Promise<Source>, profile: Profile | null): Promise<void> {
  starts.disabled = true;
  const source = await opening.finally(() => {
    starts.disabled = false;
  });
  const [session, queue] = [new Session(model, source, profile), new Queue()];
  const inTurn = (task: () => unknown) => queue.run(task).catch(report);
  notify("");
  onTap("confirm", () => inTurn(() => session.confirm()));
  onTap("deny", () => inTurn(() => session.deny()));
  onTap("save", () => session.profile && download("profile.gait", session.profile.toBytes()));
  setInterval(() => inTurn(() => session.showLapse()), 1000);
  source.start({
    samples: (samples) => inTurn(() => session.push(samples)),
    interrupted: () => inTurn(() => session.resetClock()),
    describe: (text) => setText("source", text),
    notify,
  });
}

async function readProfile(model: Model, file: File): Promise<Profile> {
  const profile = Profile.fromBytes(new Uint8Array(await file.slice(0, MAX_BYTES + 1).arrayBuffer()));
  model.require(profile);
  return profile;
}

async function main(): Promise<void> {
  ort.env.wasm.numThreads = 1;
  const [model, chooser] = [await loadModel(ort, fetchFile), element<HTMLInputElement>("file")];
  let opened: Profile | null = null;
  chooser.addEventListener("change", async () => {
    const file = chooser.files?.[0];
    if (!file) return;
    opened = await readProfile(model, file).catch((error) => {
      notify(`${file.name}: ${error.message}`);
      return null;
    });
    if (opened) notify(`Opened the profile of ${opened.name}. Now use this phone's sensors.`);
  });
  onTap("sensors", () => run(model, phoneSensors(), opened));
  onTap("replay", () => run(model, replayedWalk(), null));
  onTap("open", () => chooser.click());
  onTap("restart", () => location.reload());
  starts.disabled = false;
  notify("");
}

main().catch(report);
