// Bundles the page, and holds it to its size.

import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

import { manual } from "./manual";
import { dist, playground } from "./paths";

const MOST_BYTES = 2_000_000;

rmSync(dist, { recursive: true, force: true });
await build({
  absWorkingDir: playground,
  entryPoints: ["index.html", "src/main.tsx", "src/worker.ts", "src/style.css", "generated/gridrule_bg.wasm"],
  entryNames: "[name]",
  loader: { ".html": "copy", ".wasm": "copy" },
  outdir: dist,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
});

writeFileSync(join(dist, "manual.json"), JSON.stringify(manual()));

const sizes = readdirSync(dist).map((name) => gzipSync(readFileSync(join(dist, name))).length);
const bytes = sizes.reduce((sum, size) => sum + size);
console.log(`The page is in ${dist}, and takes ${bytes} bytes with gzip.`);
if (bytes > MOST_BYTES) throw new Error(`the page must not take more than ${MOST_BYTES} bytes`);
