/** Compiles ports/c to WebAssembly, as the module `#core` in dist/core. It does nothing if no source has changed. */

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { declarationsOf, enumsIn, layoutsIn, signaturesIn } from "./interface.js";

const FLAGS = ["-Os", "-msimd128", "-Iinclude", "-Isrc", "-nostartfiles"];
const LINK_FLAGS = ["--no-entry", "--strip-all", "--stack-first", "-zstack-size=262144"];

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The compiler's virtual file system cannot follow `..`, so includes are made relative to src/. */
function treeOf(folder) {
  const contentOf = (entry, path) =>
    entry.isDirectory() ? treeOf(path) : readFileSync(path, "utf8").replaceAll('#include "../', '#include "');
  const entries = readdirSync(folder, { withFileTypes: true });
  return Object.fromEntries(entries.map((entry) => [entry.name, contentOf(entry, join(folder, entry.name))]));
}

const sourcesIn = (tree, prefix = "") =>
  Object.entries(tree).flatMap(([name, content]) => {
    if (typeof content !== "string") return sourcesIn(content, `${prefix}${name}/`);
    return name.endsWith(".c") ? [prefix + name] : [];
  });

/** Gives the files that clang wrote, and what it printed. */
async function clang(args, files) {
  // Clang is itself WebAssembly, and optimising it takes longer than this whole build.
  setFlagsFromString("--no-wasm-dynamic-tiering");
  setFlagsFromString("--no-wasm-tier-up");
  const { runClang } = await import("@yowasp/clang");
  await runClang(null, {}, { fetchProgress() {} });
  const chunks = [];
  const stdout = (bytes) => bytes && chunks.push(Buffer.from(bytes));
  const written = await runClang(["clang", ...args], files, { stdout }).catch(() => {
    throw new Error("ports/c did not compile");
  });
  return { written, printed: Buffer.concat(chunks).toString() };
}

async function compile(files) {
  const signatures = signaturesIn(header + files["callbacks.c"]);
  const exported = ["calloc", "free", ...Object.keys(signatures).map((name) => `gaitauth_${name}`)];
  const link = `-Wl,${[...LINK_FLAGS, ...exported.map((name) => `--export=${name}`)]}`;
  const dump = ["-Iinclude", "-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete", "callbacks.c"];
  const layouts = layoutsIn((await clang(dump, files)).printed);
  const wasm = (await clang([...FLAGS, link, ...sourcesIn(files)], files)).written["a.out"];
  const { instance } = await WebAssembly.instantiate(wasm, { env: { encode() {}, listen() {} } });
  return { wasm: Buffer.from(wasm).toString("base64"), signatures, layouts, enums: enumsIn(header, instance.exports) };
}

const textOf = (name) => readFileSync(here(name), "utf8");
const files = {
  include: treeOf(here("../../c/include")),
  src: treeOf(here("../../c/src")),
  "callbacks.c": textOf("callbacks.c"),
};
const header = files.include["gaitauth.h"];
const inputs = JSON.stringify([files, textOf("build.js"), textOf("interface.js"), textOf("../package-lock.json")]);
const stamp = `// Compiled from sources with the SHA-256 ${createHash("sha256").update(inputs).digest("hex")}\n`;
const target = here("../dist/core/index.js");

if (!(existsSync(target) && readFileSync(target, "utf8").startsWith(stamp))) {
  console.error("Compiling the C core to WebAssembly…");
  const core = await compile(files);
  const constants = Object.entries(core).map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};\n`);
  mkdirSync(here("../dist/core"), { recursive: true });
  writeFileSync(here("../dist/core/index.d.ts"), declarationsOf(core, header));
  writeFileSync(target, stamp + constants.join(""));
}
