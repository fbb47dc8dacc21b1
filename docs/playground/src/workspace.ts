import type { Texts } from "./protocol";

// Users' work lies under these keys, so later versions must still read them.
const TEXTS_KEY = "gridrule.v1.texts";
const HISTORY_KEY = "gridrule.v1.history";

/** The oldest steps of the history go once it is this long, but the newest always stays. */
const MOST_HISTORY_CHARACTERS = 1_000_000;

/** The texts on the other side of a change. */
export interface Step extends Texts {
  /** Such as "painting". */
  change: string;
}

interface History {
  past: Step[];
  future: Step[];
}

export function isTexts(value: unknown): value is Texts {
  const { rules, input } = Object(value) as Partial<Record<keyof Texts, unknown>>;
  return typeof rules === "string" && typeof input === "string";
}

function isHistory(value: unknown): value is History {
  const { past, future } = Object(value) as Partial<Record<keyof History, unknown>>;
  return [past, future].every((steps) => Array.isArray(steps) && steps.every(isTexts));
}

/** Each tab has its own copy, so that a reload never brings another tab's text. A new tab gets the latest. */
const STORES = ["sessionStorage", "localStorage"] as const;

function load<T>(key: string, isValid: (value: unknown) => value is T): T | undefined {
  for (const store of STORES) {
    try {
      const value: unknown = JSON.parse(window[store].getItem(key) ?? "null");
      if (isValid(value)) return value;
    } catch {
      // Storage is switched off, or holds something else.
    }
  }
  return undefined;
}

/** Says whether it could. */
function save(key: string, value: unknown): boolean {
  try {
    const json = JSON.stringify(value);
    for (const store of STORES) window[store].setItem(key, json);
    return true;
  } catch {
    return false;
  }
}

function newest(steps: Step[]): Step[] {
  let characters = 0;
  const lastDropped = steps.findLastIndex(
    (step) => (characters += step.rules.length + step.input.length) > MOST_HISTORY_CHARACTERS,
  );
  return steps.slice(Math.min(lastDropped + 1, steps.length - 1));
}

/** The two texts and their history, both of which survive a reload. */
export class Workspace {
  texts: Texts;
  history: History = load(HISTORY_KEY, isHistory) ?? { past: [], future: [] };
  isSaved = true;
  onChange: (() => void) | undefined;
  private lastGesture: unknown;

  constructor(initial: Texts) {
    this.texts = load(TEXTS_KEY, isTexts) ?? initial;
    // From here on, the tab keeps to its own copy.
    save(TEXTS_KEY, this.texts);
    save(HISTORY_KEY, this.history);
  }

  /** Changes that follow one another with the same `gesture` are undone together. */
  change(change: string, changed: Partial<Texts>, gesture: unknown = {}): void {
    // An editor has one kind of line break, and places in the text must agree with it.
    const next = (name: keyof Texts) => changed[name]?.replace(/\r\n?/g, "\n") ?? this.texts[name];
    const texts = { rules: next("rules"), input: next("input") };
    if (texts.rules === this.texts.rules && texts.input === this.texts.input) return;
    const isNewStep = gesture !== this.lastGesture;
    const history = isNewStep ? { past: newest([...this.history.past, { ...this.texts, change }]), future: [] } : null;
    this.lastGesture = gesture;
    this.commit(texts, history);
  }

  undo(): void {
    this.travel("past", "future");
  }

  redo(): void {
    this.travel("future", "past");
  }

  private travel(from: keyof History, to: keyof History): void {
    const step = this.history[from].at(-1);
    if (!step) return;
    const history = { ...this.history };
    history[from] = history[from].slice(0, -1);
    history[to] = [...history[to], { ...this.texts, change: step.change }];
    this.lastGesture = undefined;
    this.commit({ rules: step.rules, input: step.input }, history);
  }

  private commit(texts: Texts, history: History | null): void {
    this.texts = texts;
    this.isSaved = save(TEXTS_KEY, texts);
    if (history) {
      this.history = history;
      save(HISTORY_KEY, history);
    }
    this.onChange?.();
  }
}
