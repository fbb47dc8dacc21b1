// Compiles the library to WebAssembly, and writes its bindings.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { generated, repository } from "./paths";

const TARGET = "wasm32-unknown-unknown";
/** Expressions recurse. The command's threads have as much. */
const STACK_BYTES = 8 << 20;
const folder = join(repository, "target", "web");

function run(command: string, ...args: string[]): void {
  execFileSync(command, args, { cwd: repository, stdio: "inherit" });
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
const tools = join(repository, "target", "wasm-bindgen");
run("cargo", "install", "--locked", "--debug", `wasm-bindgen-cli@${version}`, "--bin", "wasm-bindgen", "--root", tools);

const compiled = join(folder, TARGET, "playground", "gridrule.wasm");
run(
  join(tools, "bin", "wasm-bindgen"),
  compiled,
  "--target",
  "web",
  "--omit-default-module-path",
  "--remove-name-section",
  "--out-dir",
  generated,
);
