import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { lanes } from "../lane";
import type { Workspace } from "../work/workspace";

/** Rewrites the rules as `gridrule fmt` does. */
export function Format({ workspace }: { workspace: Workspace }): JSX.Element {
  const [refused, setRefused] = useState<string>();
  const format = async () => {
    const { rules } = workspace.texts;
    const formatted = await lanes.editor.value("format", { rules });
    if (formatted === undefined) setRefused(rules);
    // What was typed meanwhile must stand.
    else if (workspace.texts.rules === rules) workspace.change("formatting", { rules: formatted });
  };
  return (
    <>
      {refused === workspace.texts.rules && (
        <span class="failure" role="alert">
          Mend the syntax errors first.
        </span>
      )}
      <button class="small" onClick={() => void format()}>
        Format
      </button>
    </>
  );
}
