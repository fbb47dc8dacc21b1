import type { Texts } from "../protocol";
import { difference, FILES, isTexts } from "../texts";

/** The newest steps are all kept, up to this length. */
const MOST_CHARACTERS = 1_000_000;
/** Beyond those, there is this much room for the steps that replaced a text, such as opening a puzzle. */
const MOST_OLDER_CHARACTERS = 250_000;

/** The texts on the other side of a change. */
export interface Step extends Texts {
  /** Such as "painting". */
  change: string;
}

export interface History {
  past: Step[];
  future: Step[];
}

export function isHistory(value: unknown): value is History {
  const { past, future } = Object(value) as Partial<Record<keyof History, unknown>>;
  return [past, future].every((steps) => Array.isArray(steps) && steps.every(isTexts));
}

/** A change that revises the texts. Any other replaces one. */
export function isRevision(change: string): boolean {
  return ["typing", "painting", "resizing", "formatting"].includes(change);
}

/** A change whose result is the user's work. Any other brings in a text from elsewhere. */
export function isEdit(change: string): boolean {
  return isRevision(change) || change === "overwriting";
}

/** Whether typing that removes so many characters at once, as a paste over a selection can, overwrites a text. */
export function overwrites(text: string, removed: number): boolean {
  return removed > Math.max(1, text.length / 2);
}

/** A step holds whole texts, so leaving one out joins it to the step before. The newest always stays. */
export function shortened(past: Step[]): Step[] {
  const kept: Step[] = [];
  let characters = 0;
  for (const step of past.toReversed()) {
    const total = characters + step.rules.length + step.input.length;
    const most = MOST_CHARACTERS + (isRevision(step.change) ? 0 : MOST_OLDER_CHARACTERS);
    if (total > most && kept.length > 0) continue;
    kept.push(step);
    characters = total;
  }
  return kept.reverse();
}

/** The last version of each text that a history shows to have been worked on, oldest first. */
export function finalVersions(present: Texts, { past, future }: History): Texts[] {
  const later = future.toReversed();
  const versions = [...past, present, ...later];
  const changes = [...past, ...later].map(({ change }) => change);
  return versions.filter((texts, index) => {
    // What made the oldest version is not known.
    const [made = "typing", change, next] = [changes[index - 1], changes[index], versions[index + 1]];
    if (!isEdit(made)) return false;
    if (!change || !next || !isRevision(change)) return true;
    // Older pages stored overwriting as typing.
    return (
      change === "typing" &&
      FILES.some((file) => {
        const { from, to } = difference(texts[file], next[file]);
        return overwrites(texts[file], to - from);
      })
    );
  });
}
