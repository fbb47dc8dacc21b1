// Compiles the library to WebAssembly, and writes its bindings.

import { execFileSync, spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";

import { generated, repository } from "./paths";

const TARGET = "wasm32-unknown-unknown";
/** Expressions recurse. The command's threads have as much. */
const STACK_BYTES = 8 << 20;
const folder = join(repository, "target", "web");
const tools = join(repository, "target", "wasm-bindgen");
const env = { ...process.env, PATH: [join(tools, "bin"), process.env.PATH].join(delimiter) };

/** A command that fails has said why, so nothing is added. */
function run(command: string, ...args: string[]): void {
  const { error, status } = spawnSync(command, args, { cwd: repository, env, stdio: "inherit" });
  if (error) console.error(`${command} could not be run: ${error.message}`);
  if (status !== 0) process.exit(1);
}

run(
  "cargo",
  ...["rustc", "--locked", "--lib", "--crate-type", "cdylib", "--target", TARGET, "--target-dir", folder],
  ...["--profile", "playground", "--no-default-features", "--features", "playground"],
  ...["--", `-Clink-arg=-zstack-size=${STACK_BYTES}`],
);

// The command must have the version of the crate. Cargo does nothing if it is there already.
const id = execFileSync("cargo", ["pkgid", "wasm-bindgen"], { cwd: repository, encoding: "utf8" });
const version = id.slice(id.lastIndexOf("@") + 1).trim();
run("cargo", "install", "--debug", `wasm-bindgen-cli@${version}`, "--bin", "wasm-bindgen", "--root", tools);

const compiled = join(folder, TARGET, "playground", "gridrule.wasm");
const options = ["--target", "web", "--omit-default-module-path", "--remove-name-section"];
run("wasm-bindgen", compiled, ...options, "--out-dir", generated);
