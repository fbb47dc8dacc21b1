import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { lanes } from "./lane";
import { Failure } from "./problems";
import type { Point, Problem, Reply, Subject } from "./protocol";

const LONGEST_SIDE = 200;

interface Props {
  subject: Subject;
  shownCase: number;
  /** That of the board which is shown. */
  size: Point | undefined;
  onResized: (input: string) => void;
  onMade: (input: string) => void;
}

/** The board's size, and the buttons that make a new board of that size. */
export function Generate({ subject, shownCase, size, onResized, onMade }: Props): JSX.Element {
  const [, rows = 8, cols = 8] = size ?? [];
  const [state, setState] = useState<"idle" | "resizing" | "making" | Problem[]>("idle");
  const form = useRef<HTMLFormElement>(null);
  const rowBox = useRef<HTMLInputElement>(null);
  const colBox = useRef<HTMLInputElement>(null);
  const cancel = useRef<() => void>();
  const stop = () => {
    cancel.current?.();
    setState("idle");
  };

  // A board for the old text must not replace the new one.
  useLayoutEffect(() => stop, [subject]);
  // Each box follows its own side only, since the other may be half typed.
  useLayoutEffect(() => show(rowBox, rows), [rowBox, rows]);
  useLayoutEffect(() => show(colBox, cols), [colBox, cols]);

  /** Ends the work under way, and gives the size in the boxes if that is valid. */
  const begin = (work: "resizing" | "making"): [number, number] | undefined => {
    stop();
    if (!form.current?.reportValidity()) return undefined;
    setState(work);
    return [Number(rowBox.current?.value), Number(colBox.current?.value)];
  };
  const finish =
    (onInput: (input: string) => void) =>
    ({ value, problems }: Reply<"generate" | "resize">) => {
      setState(problems ?? "idle");
      if (value !== undefined) onInput(value);
    };
  const resize = () => {
    const sides = size && begin("resizing");
    if (sides)
      cancel.current = lanes.action.ask(
        "resize",
        { subject: { ...subject, case: shownCase }, sides },
        finish(onResized),
      );
  };
  const make = (isHard: boolean) => {
    const sides = begin("making");
    if (!sides) return;
    const wish = { rows: sides[0], cols: sides[1], isHard, seed: Math.floor(Math.random() * 2 ** 32) };
    cancel.current = lanes.generator.ask("generate", { subject, wish }, finish(onMade));
  };

  const side = (box: RefObject<HTMLInputElement>, label: string) => (
    <input
      ref={box}
      type="number"
      required
      min={1}
      max={LONGEST_SIDE}
      aria-label={label}
      title={label}
      onChange={resize}
    />
  );
  return (
    <form
      ref={form}
      class="generate"
      aria-label="New board"
      aria-busy={state === "resizing" || state === "making"}
      onSubmit={(event) => event.preventDefault()}
    >
      <span>
        {side(rowBox, "Rows")} × {side(colBox, "Columns")}
      </span>
      <button class="small" type="button" onClick={() => make(false)}>
        Random board
      </button>
      <button class="small" type="button" onClick={() => make(true)}>
        Hard board
      </button>
      {state === "making" && (
        <button class="small" type="button" onClick={stop}>
          Working… Stop
        </button>
      )}
      {Array.isArray(state) && <Failure problems={state} />}
    </form>
  );
}

function show(box: RefObject<HTMLInputElement>, length: number): void {
  if (box.current) box.current.valueAsNumber = Math.min(length, LONGEST_SIDE);
}
