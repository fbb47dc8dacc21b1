import type { Texts } from "./protocol";

export const FILES = ["rules", "input"] as const;

export function isTexts(value: unknown): value is Texts {
  const { rules, input } = Object(value) as Partial<Record<keyof Texts, unknown>>;
  return typeof rules === "string" && typeof input === "string";
}

export function areSame(first: Texts, second: Texts): boolean {
  return first.rules === second.rules && first.input === second.input;
}

/** The part of `old` that must be replaced to make `text`. It leaves out the beginning and the end that both share. */
export function difference(old: string, text: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  while (head < shorter && old[head] === text[head]) head++;
  let tail = 0;
  while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
}
