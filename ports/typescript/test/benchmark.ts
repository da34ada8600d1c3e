/** The CPU time for a window, on the core and on onnxruntime-web. The two take turns, and each one's fastest round counts. */

import { embed, loadModel } from "../src/index.js";
import { engine, read, walk } from "./reference.js";

const [ROUNDS, LEAST_RATIO] = [41, 3];

const [ort, samples] = [await engine(), walk("hand-over")];
const [core, hosted] = [await loadModel(read), await loadModel(ort, read)];
const windows = (await embed(core, samples)).timeS.length;
const graph = await ort.InferenceSession.create(await read("model.onnx"), { intraOpNumThreads: 1 });
const { window } = core.manifest;
const readings = Float32Array.from(samples.slice(0, window).flatMap(({ acc, gyro }) => [...acc, ...(gyro ?? [])]));

const contenders = {
  "the core, from samples to embeddings": () => embed(core, samples),
  "the same, with onnxruntime-web as its network": () => embed(hosted, samples),
  "onnxruntime-web, the graph alone": async () => {
    for (let run = 0; run < windows; run++) await graph.run({ windows: new ort.Tensor(readings, [1, window, 6]) });
  },
};

const timesUs = Object.values(contenders).map((): number[] => []);
for (let round = 0; round < ROUNDS; round++) {
  for (const [index, run] of Object.values(contenders).entries()) {
    const start = process.cpuUsage();
    await run();
    const { user, system } = process.cpuUsage(start);
    timesUs[index].push((user + system) / windows);
  }
}

const bestUs = timesUs.map((times) => Math.min(...times));
for (const [index, name] of Object.keys(contenders).entries()) {
  console.log(`${bestUs[index].toFixed().padStart(5)} µs  ${(bestUs[index] / bestUs[0]).toFixed(1)}x  ${name}`);
}
if (bestUs[2] < LEAST_RATIO * bestUs[0]) throw new Error(`the core is under ${LEAST_RATIO}x as fast as the graph`);
