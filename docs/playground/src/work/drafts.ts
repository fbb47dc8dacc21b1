import type { Texts } from "../protocol";
import { areSame, difference, isTexts } from "../texts";
import { keys, load, save } from "./storage";

// Users' work lies under keys with this prefix, so later versions must still read them.
const DRAFT_PREFIX = "gridrule.v1.draft.";
const WRITABLE_KEY = "gridrule.v1.writable";
const LONGEST_EXCERPT = 100;

export interface Draft extends Texts {
  key: string;
  /** Of its last change, in milliseconds since 1970. */
  time: number;
  /** The line that was changed last, by which similar drafts are told apart. */
  excerpt: string;
}

function isDraft(value: unknown): value is Draft {
  const { key, time, excerpt } = Object(value) as Partial<Record<keyof Draft, unknown>>;
  return isTexts(value) && typeof key === "string" && typeof time === "number" && typeof excerpt === "string";
}

function newKey(): string {
  return DRAFT_PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");
}

function changedLine(before: Texts, after: Texts): string {
  const file = before.rules === after.rules ? "input" : "rules";
  const { from, insert } = difference(before[file], after[file]);
  const head = after[file].slice(0, from + insert.length).trimEnd();
  const start = head.lastIndexOf("\n") + 1;
  return after[file].slice(start, start + LONGEST_EXCERPT).split("\n")[0] ?? "";
}

/**
 * The work of all tabs. Each draft has a key to itself and is rewritten only by the tab that began it, so tabs
 * need no lock. Only the user deletes one.
 */
export class Drafts {
  /** The keys of the drafts that this tab began. */
  private readonly writable = new Set<string>(load("sessionStorage", WRITABLE_KEY, Array.isArray));
  /** Those that the browser has refused so far. */
  private readonly unstored = new Map<string, Draft>();

  constructor() {
    // A duplicated tab gets a copy of `sessionStorage`, so the keys lie there only between a page and its reload.
    addEventListener("pagehide", () => save("sessionStorage", WRITABLE_KEY, [...this.writable]));
    addEventListener("pageshow", () => save("sessionStorage", WRITABLE_KEY, undefined));
  }

  get areStored(): boolean {
    return this.unstored.size === 0;
  }

  /** Newest first. */
  list(): Draft[] {
    const stored = keys("localStorage").filter((key) => key.startsWith(DRAFT_PREFIX));
    return this.read(new Set([...stored, ...this.unstored.keys()])).sort((first, second) => second.time - first.time);
  }

  /** Puts an edit into this tab's draft of `before`, or into a new one if there is none or that one must stay. */
  record(before: Texts, after: Texts, keepsBefore: boolean): void {
    const drafts = this.read(this.writable);
    const revised = keepsBefore ? undefined : drafts.find((draft) => areSame(draft, before));
    const equal = drafts.find((draft) => areSame(draft, after));
    if (revised && equal) this.remove(revised);
    const key = (equal ?? revised)?.key ?? newKey();
    this.writable.add(key);
    this.unstored.set(key, { ...after, key, time: Date.now(), excerpt: changedLine(before, after) });
    this.store();
  }

  /** Adds a draft of each version that has none. */
  include(versions: Texts[]): void {
    const known: Texts[] = this.list();
    for (const { rules, input } of versions) {
      const draft = { rules, input, key: newKey(), time: Date.now(), excerpt: "" };
      if (known.some((other) => areSame(other, draft))) continue;
      known.push(draft);
      this.unstored.set(draft.key, draft);
    }
    this.store();
  }

  /** Leaves the draft if another tab has changed it since it was listed. */
  remove(draft: Draft): void {
    if (!this.read([draft.key]).every((current) => areSame(current, draft))) return;
    this.unstored.delete(draft.key);
    save("localStorage", draft.key, undefined);
  }

  /** Offers the browser each draft that it does not have yet. */
  store(): void {
    for (const [key, draft] of this.unstored) if (save("localStorage", key, draft)) this.unstored.delete(key);
  }

  private read(wanted: Iterable<string>): Draft[] {
    return [...wanted].flatMap((key) => this.unstored.get(key) ?? load("localStorage", key, isDraft) ?? []);
  }
}
