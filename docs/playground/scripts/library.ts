// Compiles the library to WebAssembly, and writes its bindings.

import { spawnSync } from "node:child_process";
import { join } from "node:path";

import { generated, repository } from "./paths";

const TARGET = "wasm32-unknown-unknown";
/** Expressions recurse. The command's threads have as much. */
const STACK_BYTES = 8 << 20;
const folder = join(repository, "target", "web");

/** A command that fails has said why, so nothing is added. */
function run(command: string, ...args: string[]): void {
  const { error, status } = spawnSync(command, args, { cwd: repository, stdio: "inherit" });
  if (error) console.error(`${command} could not be run: ${error.message}`);
  if (status !== 0) process.exit(1);
}

run(
  "cargo",
  ...["rustc", "--locked", "--lib", "--crate-type", "cdylib", "--target", TARGET, "--target-dir", folder],
  ...["--profile", "playground", "--no-default-features", "--features", "playground"],
  ...["--", `-Clink-arg=-zstack-size=${STACK_BYTES}`],
);

run(
  "cargo",
  ...["run", "--locked", "--bin", "playground-bindings", "--target-dir", folder],
  ...["--no-default-features", "--features", "playground-bindings", "--config", "profile.dev.opt-level=0"],
  ...["--", join(folder, TARGET, "playground", "gridrule.wasm"), generated],
);
