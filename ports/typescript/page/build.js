/** Builds the page into dist/page: `node page/build.js [--model BUNDLE] [--serve]`. */

import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { context } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const { values } = parseArgs({ options: { model: { type: "string" }, serve: { type: "boolean" } } });
const [bundle, outdir] = [resolve(values.model ?? here("../../../models/mobile-1")), here("../dist/page")];
const engine = fileURLToPath(import.meta.resolve("onnxruntime-web/ort-wasm-simd-threaded.wasm"));

await mkdir(join(outdir, "model"), { recursive: true });
for (const name of ["bundle.json", "cohort.int8", "model.onnx"]) {
  await copyFile(join(bundle, name), join(outdir, "model", name));
}
for (const file of [engine, here("index.html"), here("style.css")]) await copyFile(file, join(outdir, basename(file)));

const { streams } = JSON.parse(await readFile(join(bundle, "vectors.json"), "utf8"));
const walks = [streams.owner, streams["hand-over"]].map(({ time_us, acc, gyro }) => ({ time_us, acc, gyro }));
await writeFile(join(outdir, "walks.json"), JSON.stringify(walks));

const build = await context({
  entryPoints: [here("main.ts")],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
});
await build.rebuild();
if (values.serve) {
  const { port } = await build.serve({ servedir: outdir, host: "127.0.0.1", port: 8080 });
  console.log(`Open http://localhost:${port}`);
} else {
  await build.dispose();
}
