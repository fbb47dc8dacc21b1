import type { Texts } from "../protocol";
import { areSame, isTexts } from "../texts";
import { type Draft, Drafts } from "./drafts";
import { finalVersions, type History, isEdit, isHistory, isRevision, overwrites, shortened } from "./history";
import { load, save, type Store } from "./storage";

// Users' work lies under these keys, so later versions must still read them.
// In `sessionStorage` they hold what a reload shows, and in `localStorage` what a new tab shows.
const TEXTS_KEY = "gridrule.v1.texts";
const HISTORY_KEY = "gridrule.v1.history";

/** Typing after a pause this long is undone separately. */
const PAUSE_MS = 500;

interface StoredTexts extends Texts {
  /** All the work in these texts and their history is in stored drafts. A page that has no drafts leaves it out. */
  isInDrafts?: boolean;
}

function loadTexts(store: Store): StoredTexts | undefined {
  return load(store, TEXTS_KEY, isTexts);
}

function loadHistory(store: Store): History {
  return load(store, HISTORY_KEY, isHistory) ?? { past: [], future: [] };
}

/** A tab's two texts and their history. Each edit also goes into a draft, which outlasts both. */
export class Workspace {
  texts: Texts;
  history: History;
  readonly drafts = new Drafts();
  /** False if a reload, or closing the tab, would lose something. */
  isSaved = true;
  onChange: (() => void) | undefined;
  private lastGesture: unknown;
  private typing: { file: keyof Texts; time: number } | undefined;
  private lastImported: Texts | undefined;

  constructor(private readonly initial: Texts) {
    const store = loadTexts("sessionStorage") ? "sessionStorage" : "localStorage";
    const { rules, input } = loadTexts(store) ?? initial;
    this.texts = { rules, input };
    this.history = loadHistory(store);
    this.importDrafts("sessionStorage");
    this.importDrafts("localStorage");
    this.saveTo("sessionStorage", true);
    this.isSaved = this.drafts.areStored;
    addEventListener("beforeunload", (event) => {
      if (!this.drafts.areStored) event.preventDefault();
    });
  }

  /** Takes an editor's new text, and how many characters of the old one were removed to make it. */
  type(file: keyof Texts, text: string, removed: number): void {
    const time = Date.now();
    const isOverwritten = overwrites(this.texts[file], removed);
    if (!isOverwritten && this.typing?.file === file && time - this.typing.time < PAUSE_MS) this.typing.time = time;
    else this.typing = { file, time };
    this.change(isOverwritten ? "overwriting" : "typing", { [file]: text }, this.typing);
  }

  /** Changes that follow one another with the same `gesture` are undone together. */
  change(change: string, changed: Partial<Texts>, gesture: unknown = {}): void {
    // An editor has one kind of line break, and places in the text must agree with it.
    const next = (name: keyof Texts) => changed[name]?.replace(/\r\n?/g, "\n") ?? this.texts[name];
    const texts = { rules: next("rules"), input: next("input") };
    if (areSame(texts, this.texts)) return;
    if (isEdit(change)) this.drafts.record(this.texts, texts, !isRevision(change));
    const isNewStep = gesture !== this.lastGesture;
    this.lastGesture = gesture;
    this.commit(
      texts,
      isNewStep ? { past: shortened([...this.history.past, { ...this.texts, change }]), future: [] } : this.history,
    );
  }

  undo(): void {
    this.travel("past", "future");
  }

  redo(): void {
    this.travel("future", "past");
  }

  deleteDraft(draft: Draft): void {
    this.drafts.remove(draft);
    this.drafts.store();
    this.isSaved = this.saveTo("sessionStorage", false) && this.drafts.areStored;
    this.onChange?.();
  }

  private travel(from: keyof History, to: keyof History): void {
    const step = this.history[from].at(-1);
    if (!step) return;
    const { change, rules, input } = step;
    const texts = { rules, input };
    // The next change empties the future, so what was typed stays in a draft. One is enough for a series of undos.
    const undoesTyping = from === "past" && change === "typing" && this.history.future.at(-1)?.change !== "typing";
    if (isEdit(change)) this.drafts.record(this.texts, texts, undoesTyping || !isRevision(change));
    const history = { ...this.history };
    history[from] = history[from].slice(0, -1);
    history[to] = [...history[to], { ...this.texts, change }];
    this.lastGesture = undefined;
    this.commit(texts, history);
  }

  private commit(texts: Texts, history: History): void {
    const isHistoryNew = history !== this.history;
    this.texts = texts;
    this.history = history;
    this.importDrafts("localStorage");
    // A draft has a better claim to the room than the history that a new tab would start with.
    if (!this.drafts.areStored && loadTexts("localStorage")?.isInDrafts) save("localStorage", HISTORY_KEY, undefined);
    this.drafts.store();
    if (this.drafts.areStored) this.saveTo("localStorage", isHistoryNew);
    this.isSaved = this.saveTo("sessionStorage", isHistoryNew) && this.drafts.areStored;
    this.onChange?.();
  }

  /** Says whether it could save the texts. */
  private saveTo(store: Store, withHistory: boolean): boolean {
    const isSaved = save(store, TEXTS_KEY, { ...this.texts, isInDrafts: this.drafts.areStored } satisfies StoredTexts);
    if (isSaved && withHistory) save(store, HISTORY_KEY, this.history);
    return isSaved;
  }

  /** Makes drafts of the work that a store holds outside them, which must be done before it is overwritten. */
  private importDrafts(store: Store): void {
    const stored = loadTexts(store);
    if (!stored || stored.isInDrafts) return;
    // A full store cannot be marked, and a draft that is deleted to make room must not come back.
    if (store === "localStorage") {
      if (this.lastImported && areSame(stored, this.lastImported)) return;
      this.lastImported = stored;
    }
    const versions = [...finalVersions(stored, loadHistory(store)), stored];
    this.drafts.include(versions.filter((texts) => !areSame(texts, this.initial)));
    if (this.drafts.areStored) save(store, TEXTS_KEY, { ...stored, isInDrafts: true });
  }
}
