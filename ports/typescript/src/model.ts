/** A bundle, opened in the core. */

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { call, explained } from "./core.js";
import { InputError, ModelError } from "./errors.js";
import { keep } from "./memory.js";
import { type Engine, type Network, openNetwork, type Shape } from "./network.js";
import { bytesOf, type Profile } from "./profile.js";

const [MANIFEST, PACK, GRAPH, COHORT] = ["bundle.json", "model.pack", "model.onnx", "cohort.int8"];

/** Gives the bytes of one of the bundle's files, from wherever the host keeps them. */
export type ReadFile = (name: string) => Promise<Uint8Array | ArrayBuffer>;
type Hashes = Readonly<Record<string, string>>;
/** A bundle's `bundle.json`. `predecessors` are the spaces of the models whose profiles it takes. */
type Manifest = Shape & Readonly<{ files: Hashes; optional?: Hashes; predecessors?: string[]; checksum: string }>;

export interface LoadOptions {
  /** Give the files of earlier bundles, so that their profiles keep working: mobile-1's, under mobile-2. */
  readonly predecessors?: readonly ReadFile[];
  /** Called only for a bundle whose network the core cannot run: `() => import("onnxruntime-web/wasm")`. */
  readonly engine?: () => Promise<Engine>;
}

/** Made by `loadModel`. */
export class Model {
  readonly manifest: Manifest;
  /** Names the embedding space. */
  readonly spaceId: string;
  /** The earlier models whose profiles it takes. */
  readonly predecessors: Model[] = [];
  /** @internal */
  readonly address: number;
  /** @internal Those that an engine runs, of this model and its predecessors. */
  readonly networks = new Map<number, Network>();

  /** @internal The core reads the files in place, so their copies live as long as the model. */
  constructor(manifest: Manifest, files: { pack: Uint8Array } | { text: Uint8Array; cohort: Uint8Array }) {
    const { data, size } = keep(this, call("model_size"));
    this.address =
      "pack" in files
        ? call("model_open", data, size, keep(this, files.pack), "best")
        : call("model_open_bundle", data, size, { manifest: keep(this, files.text), cohort: keep(this, files.cohort) });
    [this.manifest, this.spaceId] = [manifest, call("model_describe", this.address).spaceId as string];
  }

  /** Throw unless this model takes `profile`. */
  require(profile: Profile): void {
    const bytes = bytesOf(profile);
    const describe = () => call("profile_describe", this.address, bytes);
    explained(describe, ({ message }) => `the profile of "${profile.name}": ${message}`);
  }
}

export function addressOf(model: Model): number {
  if (!(model instanceof Model)) throw new InputError(`expected a Model, not ${typeof model}: await loadModel()`);
  return model.address;
}

/** Whatever `task` throws becomes a ModelError that names the file. */
const about = <T>(name: string, task: () => Promise<T>): Promise<T> =>
  task().catch((cause) => Promise.reject(new ModelError(`${name}: ${cause?.message ?? cause}`, { cause })));

async function openModel(read: ReadFile, engine: LoadOptions["engine"], usePack: boolean): Promise<Model> {
  const text = await about(MANIFEST, async () => new Uint8Array(await read(MANIFEST)));
  const manifest: Manifest = await about(MANIFEST, async () => JSON.parse(new TextDecoder().decode(text)) ?? {});
  const hashes = { ...manifest.optional, ...manifest.files };
  const member = (name: string) =>
    about(name, async () => {
      const data = new Uint8Array(await read(name));
      if (bytesToHex(sha256(data)) === hashes[name]) return data;
      throw new Error("damaged (its hash differs); copy or export the bundle again");
    });
  const cohort = manifest.files?.[COHORT] ? await member(COHORT) : new Uint8Array();
  const hosted = await about(MANIFEST, async () => new Model(manifest, { text, cohort }));
  const pack = usePack && hashes[PACK] ? await member(PACK) : null;
  const packed = pack && (await about(PACK, async () => new Model(manifest, { pack })));
  if (packed && call("model_describe", packed.address).hasWeights) return packed;
  if (!engine) throw new ModelError("the core cannot run this bundle's network: call loadModel(ort, read)");
  const graph = await member(GRAPH);
  hosted.networks.set(hosted.address, await about(GRAPH, async () => openNetwork(await engine(), graph, manifest)));
  call("model_use_encoder", hosted.address, call("host_encoder"), hosted.address);
  return hosted;
}

/** Load the bundle whose files `read` gives, checking each against its manifest. The core runs its `model.pack`. */
export function loadModel(read: ReadFile, options?: LoadOptions): Promise<Model>;
/** The same, but `engine` runs the bundle's `model.onnx`. */
export function loadModel(engine: Engine, read: ReadFile, options?: LoadOptions): Promise<Model>;
export async function loadModel(first: Engine | ReadFile, second?: ReadFile | LoadOptions, third?: LoadOptions) {
  const usePack = typeof first === "function";
  const options = usePack ? (second as LoadOptions | undefined) : { ...third, engine: async () => first };
  const model = await openModel(usePack ? first : (second as ReadFile), options?.engine, usePack);
  for (const read of options?.predecessors ?? []) {
    const earlier = await openModel(read, options?.engine, usePack);
    const adopt = async () => call("model_use_predecessor", model.address, earlier.address);
    await about(`the model ${earlier.spaceId} cannot be a predecessor of ${model.spaceId}`, adopt);
    model.predecessors.push(earlier);
    for (const [address, network] of earlier.networks) model.networks.set(address, network);
  }
  return model;
}
