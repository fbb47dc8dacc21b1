import { fileURLToPath } from "node:url";

const relative = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export const repository = relative("../../..");
export const playground = relative("..");
/** The library as WebAssembly, with its JavaScript bindings. */
export const generated = relative("../generated");
/** The finished page. */
export const dist = relative("../dist");
