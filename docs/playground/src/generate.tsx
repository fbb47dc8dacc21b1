import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { lanes } from "./lane";
import { Failure } from "./problems";
import type { Point, Problem, Subject } from "./protocol";

const LONGEST_SIDE = 200;

interface Props {
  subject: Subject;
  /** That of the board which is shown. A new one gets it, unless the user has typed another. */
  size: Point | undefined;
  onMade: (input: string) => void;
}

export function Generate({ subject, size, onMade }: Props): JSX.Element {
  const [, rows = 8, cols = 8] = size ?? [];
  const [state, setState] = useState<"idle" | "busy" | Problem[]>("idle");
  const [sides, setSides] = useState({ rows: "", cols: "" });
  const cancel = useRef<() => void>();
  const stop = () => {
    cancel.current?.();
    setState("idle");
  };
  // A board for the old text must not replace the new one.
  useLayoutEffect(() => stop, [subject]);
  useLayoutEffect(() => {
    const side = (length: number) => String(Math.min(length, LONGEST_SIDE));
    setSides({ rows: side(rows), cols: side(cols) });
  }, [rows, cols]);

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    stop();
    setState("busy");
    const isHard = (event.submitter as HTMLButtonElement).name === "hard";
    const wish = {
      rows: Number(sides.rows),
      cols: Number(sides.cols),
      isHard,
      seed: Math.floor(Math.random() * 2 ** 32),
    };
    cancel.current = lanes.generator.ask("generate", { subject, wish }, ({ value, problems }) => {
      setState(problems ?? "idle");
      if (value !== undefined) onMade(value);
    });
  };
  const side = (name: keyof typeof sides, label: string) => (
    <input
      type="number"
      required
      min={1}
      max={LONGEST_SIDE}
      aria-label={label}
      title={label}
      value={sides[name]}
      onInput={(event) => setSides({ ...sides, [name]: event.currentTarget.value })}
    />
  );

  return (
    <form class="generate" aria-label="New board" aria-busy={state === "busy"} onSubmit={submit}>
      <span>
        {side("rows", "Rows")} × {side("cols", "Columns")}
      </span>
      <button class="small" name="random">
        Random board
      </button>
      <button class="small" name="hard">
        Hard board
      </button>
      {state === "busy" && (
        <button class="small" type="button" onClick={stop}>
          Working… Stop
        </button>
      )}
      {Array.isArray(state) && <Failure problems={state} />}
    </form>
  );
}
