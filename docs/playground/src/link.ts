// A link's fragment is `v1=` and then the JSON `{"rules": ..., "input": ...}`, deflated and in base64url.
// Links are shared, so this form must stay readable for good.

import type { Texts } from "./protocol";
import { isTexts } from "./texts";

const PREFIX = "#v1=";
/** A short link can inflate to gigabytes. */
const MOST_BYTES = 2 << 20;

export async function toFragment({ rules, input }: Texts): Promise<string> {
  const json = new Blob([JSON.stringify({ rules, input })]);
  if (json.size > MOST_BYTES) throw new Error("The text is too long for a link, which holds 2 MiB.");
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate-raw"))).arrayBuffer();
  const binary = Array.from(new Uint8Array(deflated), (byte) => String.fromCharCode(byte)).join("");
  return PREFIX + btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Gives nothing if the fragment is damaged, or holds too much. */
export async function fromFragment(fragment: string): Promise<Texts | undefined> {
  const encoded = fragment.slice(PREFIX.length);
  if (!fragment.startsWith(PREFIX) || /[^\w-]/.test(encoded)) return undefined;
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MOST_BYTES) controller.error(new RangeError());
      else controller.enqueue(chunk);
    },
  });
  try {
    const binary = atob(encoded.replaceAll("-", "+").replaceAll("_", "/"));
    const deflated = new Blob([Uint8Array.from(binary, (byte) => byte.charCodeAt(0))]).stream();
    const inflated = deflated.pipeThrough(new DecompressionStream("deflate-raw")).pipeThrough(bounded);
    const texts: unknown = JSON.parse(
      new TextDecoder("utf-8", { fatal: true }).decode(await new Response(inflated).arrayBuffer()),
    );
    return isTexts(texts) && Object.keys(texts).length === 2 ? texts : undefined;
  } catch {
    return undefined;
  }
}
