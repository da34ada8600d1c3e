/** The page's model. An engine and the earlier models are large, so they are fetched only when they are needed. */

import { loadModel, type Model, type Profile } from "../src/index.js";
import { Advice, notify } from "./view.js";

const filesOf = (folder: string) => async (name: string) => {
  const response = await fetch(`${folder}/${name}`);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.arrayBuffer();
};

async function engine() {
  const ort = await import("onnxruntime-web/wasm");
  ort.env.wasm.numThreads = 1;
  return ort;
}

export const fetchModel = (earlierSpaces: readonly string[] = []): Promise<Model> =>
  loadModel(filesOf("model"), { engine, predecessors: earlierSpaces.map((space) => filesOf(`model/${space}`)) });

/** `model`, or if `profile` was made with a predecessor that it has not loaded, one that has. */
export async function modelFor(model: Model, profile: Profile): Promise<Model> {
  const spaces = model.manifest.predecessors ?? [];
  if (model.predecessors.length || !spaces.includes(profile.spaceId)) return model;
  notify("Fetching the earlier model that this profile needs. If that stalls, reload the page.", { lasting: true });
  const completed = await fetchModel(spaces).catch((cause) => {
    throw new Advice("This profile needs an earlier model, which could not be fetched. Reload to try again.", {
      cause,
    });
  });
  notify("");
  return completed;
}
