// The moves of this tab's game, which outlast a reload.

import { useLayoutEffect, useState } from "preact/hooks";

import type { Subject } from "../protocol";
import { load, save } from "../work/storage";

const KEY = "gridrule.v1.game";
/** A quoted text, which is kept, or else a comment or white space. */
const LAYOUT = /("""[^]*?"""|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])')|#.*|\s/gu;

interface Stored {
  puzzle: number;
  made: number[];
}

const NONE: Stored = { puzzle: 0, made: [] };
let onForget: (() => void) | undefined;

function isStored(value: unknown): value is Stored {
  const { made } = Object(value) as Partial<Stored>;
  return Array.isArray(made) && made.every(Number.isInteger);
}

/** A hash of all that the moves depend on, so not of comments, spacing or limits. */
export function fingerprint({ rules, input, case: shown, answer }: Subject): number {
  const text = JSON.stringify([rules.replace(LAYOUT, "$1"), input, shown, answer]);
  let hash = 1;
  for (let index = 0; index < text.length; index++) hash = (hash * 65_599 + text.charCodeAt(index)) % 68_719_476_731;
  return hash;
}

export function forgetGame(): void {
  save("sessionStorage", KEY, undefined);
  onForget?.();
}

/** The choices made so far in the puzzle of this fingerprint. */
export function useGame(puzzle: number): [made: number[], (made: number[]) => void] {
  const [stored, setStored] = useState(() => load("sessionStorage", KEY, isStored) ?? NONE);
  useLayoutEffect(() => void (onForget = () => setStored(NONE)), []);
  const store = (made: number[]) => {
    save("sessionStorage", KEY, { puzzle, made });
    setStored({ puzzle, made });
  };
  return [(stored.puzzle === puzzle ? stored : NONE).made, store];
}
