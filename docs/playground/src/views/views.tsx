import type { JSX, TargetedKeyboardEvent } from "preact";
import { useState } from "preact/hooks";

import type { Analysis, Drawn } from "../use-analysis";
import type { Workspace } from "../work/workspace";
import { PaintView } from "./paint";
import { PlayView } from "./play";
import { RouteView } from "./route";
import { SpreadView } from "./spread";

const NAMES = ["Paint", "Route", "Search", "Play"] as const;

interface Props {
  workspace: Workspace;
  analysis: Analysis | undefined;
  drawn: Drawn | undefined;
}

export function Views({ workspace, analysis, drawn }: Props): JSX.Element {
  const [open, setOpen] = useState<(typeof NAMES)[number]>("Paint");
  const isOutOfDate = drawn !== analysis;

  const onKeyDown = (event: TargetedKeyboardEvent<HTMLElement>) => {
    const step = { ArrowLeft: NAMES.length - 1, ArrowRight: 1 }[event.key];
    if (step === undefined) return;
    const next = (NAMES.indexOf(open) + step) % NAMES.length;
    setOpen(NAMES[next] ?? open);
    (event.currentTarget.children[next] as HTMLElement).focus();
  };

  return (
    <>
      <div role="tablist" aria-label="Views" onKeyDown={onKeyDown}>
        {NAMES.map((name) => (
          <button
            key={name}
            role="tab"
            aria-selected={name === open}
            tabIndex={name === open ? 0 : -1}
            onClick={() => setOpen(name)}
          >
            {name}
          </button>
        ))}
      </div>
      <div class="panel" role="tabpanel" aria-label={open}>
        {drawn && isOutOfDate && <p class="banner">This is the last board that could be read.</p>}
        {drawn ? (
          // A view that is not open draws nothing, but keeps its state.
          <div class="view" inert={isOutOfDate}>
            <PaintView drawn={drawn} isOpen={open === "Paint"} workspace={workspace} />
            <RouteView drawn={drawn} isOpen={open === "Route"} />
            <SpreadView drawn={drawn} isOpen={open === "Search"} />
            <PlayView drawn={drawn} isOpen={open === "Play"} />
          </div>
        ) : (
          <p class="empty">
            {analysis?.reading?.size
              ? "This board is too large to draw."
              : analysis && "There is no board yet. Type one as the input, or make a random one."}
          </p>
        )}
      </div>
    </>
  );
}
