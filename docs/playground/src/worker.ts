// Runs the library. Its first message is the compiled module, and each later one a request.

import init, { type InitOutput, run } from "../generated/gridrule";
import type { Message } from "./protocol";

let library: InitOutput;

function post(message: Message): void {
  self.postMessage(message);
}

async function handle(data: WebAssembly.Module | string): Promise<void> {
  if (typeof data === "string") {
    const json = run(data, (part: string) => post({ kind: "part", json: part }));
    post({ kind: "reply", json, memoryBytes: library.memory.buffer.byteLength });
  } else {
    library = await init({ module_or_path: data });
    post({ kind: "ready" });
  }
}

self.onmessage = ({ data }: MessageEvent<WebAssembly.Module | string>) => {
  handle(data).catch((error: unknown) => post({ kind: "crash", reason: String(error) }));
};
