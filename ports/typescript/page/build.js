/** Builds the page into dist/page: `node page/build.js [--model BUNDLE] [--serve [--port 8080]]`. */

import { copyFile, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { context } from "esbuild";

const BUSY = "that port is in use. Stop what uses it, or choose another: npm run page -- --port 8081";
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const options = { model: { type: "string" }, serve: { type: "boolean" }, port: { type: "string", default: "8080" } };

// A mistake in the command gets one line, not a stack trace.
process.on("uncaughtException", ({ message }) => {
  const advice = /address already in use|EADDRINUSE|Only one usage/i.test(message) ? BUSY : message;
  console.error(`error: ${advice}`);
  process.exit(1);
});

const { values, tokens } = parseArgs({ options, tokens: true });
const repeated = tokens.find(({ name }, index) => tokens.findIndex((each) => each.name === name) < index);
if (repeated) throw new Error(`--${repeated.name} is given twice`);
const [shipped, outdir] = [here("../../../models"), here("../dist/page")];
const wanted = values.model ?? process.env.GAITAUTH_BUNDLE ?? "mobile-2";
const bundle = /^mobile-[12]$/.test(wanted) ? join(shipped, wanted) : resolve(wanted);
const engine = fileURLToPath(import.meta.resolve("onnxruntime-web/ort-wasm-simd-threaded.wasm"));

const manifestOf = async (folder) => JSON.parse(await readFile(join(folder, "bundle.json"), "utf8"));

/** The page fetches model.onnx only if the pack is absent or has no weights. */
async function copyBundle(from, to) {
  const { files, optional = {} } = await manifestOf(from);
  const names = ["bundle.json", ...Object.keys(files), ...(optional["model.pack"] ? ["model.pack"] : [])];
  await mkdir(to, { recursive: true });
  for (const name of names) await copyFile(join(from, name), join(to, name));
}

const { predecessors = [] } = await manifestOf(bundle);
await rm(outdir, { recursive: true, force: true });
await copyBundle(bundle, join(outdir, "model"));
for (const entry of await readdir(shipped, { withFileTypes: true })) {
  const { space_id } = entry.isDirectory() ? await manifestOf(join(shipped, entry.name)) : {};
  if (predecessors.includes(space_id)) await copyBundle(join(shipped, entry.name), join(outdir, "model", space_id));
}
await mkdir(join(outdir, "engine"));
await copyFile(engine, join(outdir, "engine", basename(engine)));
for (const name of ["index.html", "style.css"]) await copyFile(here(name), join(outdir, name));

const { streams } = JSON.parse(await readFile(join(shipped, "mobile-2", "vectors.json"), "utf8"));
const walks = [streams.owner, streams["hand-over"]].map(({ time_us, acc, gyro }) => ({ time_us, acc, gyro }));
await writeFile(join(outdir, "walks.json"), JSON.stringify(walks));

const build = await context({
  entryPoints: [here("main.ts")],
  outdir,
  bundle: true,
  minify: true,
  splitting: true,
  chunkNames: "engine/[name]-[hash]",
  format: "esm",
  target: "es2022",
});
await build.rebuild();
if (values.serve) {
  const { port } = await build.serve({ servedir: outdir, host: "127.0.0.1", port: Number(values.port) });
  console.log(`Open http://localhost:${port}`);
} else {
  await build.dispose();
}
