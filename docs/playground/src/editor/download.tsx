import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { lanes } from "../lane";
import { Code } from "../problems";

/** Time for the browser to begin the download, before its text is freed. */
const KEPT_MS = 60_000;

function save(program: string): void {
  const href = URL.createObjectURL(new Blob([program], { type: "text/x-c++src" }));
  Object.assign(document.createElement("a"), { href, download: "solution.cpp" }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** Saves the rules as the C++ program of `gridrule emit`. */
export function Download({ rules }: { rules: string }): JSX.Element {
  const [refusal, setRefusal] = useState<{ rules: string; reason: string }>();
  const download = () =>
    lanes.editor.ask("emit", { rules }, ({ value, problems }) => {
      if (problems) setRefusal({ rules, reason: problems[0]?.message ?? "" });
      else save(value);
    });
  return (
    <>
      {refusal?.rules === rules && (
        <span class="failure" role="alert">
          No program: <Code text={refusal.reason} />.
        </span>
      )}
      <button class="small" title="A program that solves any input of these rules" onClick={download}>
        Download C++
      </button>
    </>
  );
}
