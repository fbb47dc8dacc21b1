import type { JSX, TargetedKeyboardEvent } from "preact";
import { useState } from "preact/hooks";

import type { Explanation } from "../protocol";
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
  explanation: Explanation | undefined;
}

export function Views({ workspace, analysis, drawn, explanation }: Props): JSX.Element {
  const [open, setOpen] = useState<(typeof NAMES)[number]>("Paint");
  const isOutOfDate = drawn !== analysis;

  // The arrows only move among the tabs, since in Play they must make a move at once.
  const onKeyDown = ({ key, target, currentTarget }: TargetedKeyboardEvent<HTMLElement>) => {
    const step = { ArrowLeft: NAMES.length - 1, ArrowRight: 1 }[key];
    const tabs = [...currentTarget.querySelectorAll("button")];
    if (step) tabs[(tabs.indexOf(target as HTMLButtonElement) + step) % NAMES.length]?.focus();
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
            onClick={({ currentTarget }) => {
              setOpen(name);
              if (name === "Play") currentTarget.blur();
            }}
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
            <PaintView drawn={drawn} isOpen={open === "Paint"} workspace={workspace} explanation={explanation} />
            <RouteView drawn={drawn} isOpen={open === "Route"} explanation={explanation} />
            <SpreadView drawn={drawn} isOpen={open === "Search"} />
            <PlayView drawn={drawn} isOpen={open === "Play"} isFrozen={isOutOfDate} />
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
