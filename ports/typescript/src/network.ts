/** The network on the host's engine, which is asynchronous, behind the core's callback, which is not. */

import { ModelError } from "./errors.js";
import { type Block, callbacks, memory, write } from "./memory.js";
import { Queue } from "./queue.js";

const CHANNELS = 6;

/** The module `onnxruntime-web` or `onnxruntime-node`. */
export interface Engine {
  readonly InferenceSession: { create(graph: Uint8Array, options: object): Promise<EngineSession> };
  readonly Tensor: new (type: "float32", data: Float32Array, dims: number[]) => object;
}
type EngineSession = {
  outputNames: readonly string[];
  run(inputs: object): Promise<Record<string, { data: unknown }>>;
};

/** The sizes and outputs that a bundle's manifest promises. */
export type Shape = { readonly window: number; readonly embedding_size: number; readonly outputs?: readonly string[] };
type Outputs = Record<string, Float32Array>;
export type Network = { readonly inputs: number; run(window: Float32Array): Promise<Outputs> };

export async function openNetwork(engine: Engine, graph: Uint8Array, shape: Shape): Promise<Network> {
  // onnxruntime-node reports to Microsoft unless this is set before its first session. A host's own setting stays.
  const { process } = globalThis as { process?: { env?: Record<string, string | undefined> } };
  if (process?.env) process.env.ORT_DISABLE_TELEMETRY ??= "1";
  // One thread on the CPU: at this size more threads only add waiting.
  const session = await engine.InferenceSession.create(graph, { intraOpNumThreads: 1, logSeverityLevel: 3 });
  const names = shape.outputs ?? ["embedding", "walking"];
  const missing = names.find((name) => !session.outputNames.includes(name));
  if (missing) throw new ModelError(`the graph does not give ${missing}`);
  const run = async (window: Float32Array) => {
    const tensors = await session.run({ windows: new engine.Tensor("float32", window, [1, shape.window, CHANNELS]) });
    const outputs = Object.fromEntries(names.map((name) => [name, Float32Array.from(tensors[name].data as number[])]));
    if (outputs.embedding.length !== shape.embedding_size) throw new RangeError("the embedding has another size");
    return outputs;
  };
  const queue = new Queue(); // some engines refuse a run while another is under way
  return { inputs: shape.window * CHANNELS, run: (window) => queue.run(() => run(window)) };
}

/**
 * Run `task`, a call to the core, with the host's `networks`, which are keyed by the address of their model.
 *
 * The callback refuses a window that has no answer yet, and notes it. The handle's `state`, which is all that a call
 * can change, is then put back, the engine runs the noted windows, and the call is repeated until none is new.
 */
export async function withNetworks<T>(
  networks: ReadonlyMap<number, Network>,
  task: () => T,
  state?: Block,
): Promise<T> {
  if (!networks.size) return task();
  const answers = new Map<string, Outputs | Error>();
  for (;;) {
    const [noted, before] = [
      new Map<string, () => Promise<Outputs>>(),
      state && memory(state.data, state.size).slice(),
    ];
    let failure: Error | undefined;
    callbacks.encode = (model, windowAt, embeddingAt, outputsAt) => {
      const network = networks.get(model) as Network;
      const window = memory(windowAt, 4 * network.inputs).slice().buffer;
      const key = `${model} ${String.fromCharCode(...new Uint16Array(window))}`;
      const answer = answers.get(key);
      if (!answer) noted.set(key, () => network.run(new Float32Array(window)));
      if (answer instanceof Error) failure = answer;
      if (!answer || answer instanceof Error) return false;
      const { embedding, walking, running, stairs, carry } = answer;
      const outputs = { walking: walking[0], running: running?.[0], stairs: stairs?.[0], carry };
      memory(embeddingAt).set(new Uint8Array(embedding.buffer));
      write("outputs", outputsAt, outputs, (_type, value) => Number(value ?? 0));
      return true;
    };
    try {
      const result = task();
      if (!noted.size) return result;
    } catch (error) {
      if (!noted.size) throw failure ?? error;
    }
    if (state && before) memory(state.data).set(before);
    const failed = (cause: unknown) => new ModelError(`the engine failed: ${cause}`, { cause });
    for (const [key, run] of noted) answers.set(key, await run().catch(failed));
  }
}
