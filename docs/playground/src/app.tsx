import type { JSX } from "preact";
import { useCallback, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { Answer } from "./answer";
import { Download } from "./editor/download";
import { Editor, type EditorHandle } from "./editor/editor";
import { Format } from "./editor/format";
import { Generate } from "./generate";
import { Header } from "./header";
import { lanes } from "./lane";
import { useLimits } from "./limits";
import { Problems, Reasons } from "./problems";
import type { Explanation, Problem, Subject, Texts } from "./protocol";
import { useAnalysis } from "./use-analysis";
import { useReply } from "./use-reply";
import { forgetGame } from "./views/game";
import { Views } from "./views/views";
import type { Workspace } from "./work/workspace";

const FIRST = { case: 0, answer: 0 };

/** The reasons, as notes at their clauses. */
function notes(explanation: Explanation | undefined): Problem[] {
  const note = { severity: "info", label: null, help: null, file: "rules", fix: null, isLimit: false } as const;
  return (
    explanation?.reasons.flatMap(({ text, clauses }) =>
      clauses.map(({ range }) => ({ ...note, message: text, range })),
    ) ?? []
  );
}

export function App({ workspace }: { workspace: Workspace }): JSX.Element {
  const [{ texts }, setShown] = useState({ texts: workspace.texts });
  useLayoutEffect(() => {
    // The new object redraws the page even if only the history or `isSaved` has changed.
    workspace.onChange = () => setShown({ texts: workspace.texts });
  }, [workspace]);
  const [limits, setLimits] = useLimits();
  const [chosen, setChosen] = useState(FIRST);
  const subject = useMemo<Subject>(() => ({ ...texts, ...limits, ...chosen }), [texts, limits, chosen]);
  const { analysis, drawn } = useAnalysis(subject);
  const isCurrent = analysis?.subject === subject;

  const isLost = isCurrent && analysis.reading?.seeksRoute && analysis.finding?.cost === null;
  const question = useMemo(
    () => (isLost ? { subject: { ...subject, case: analysis.reading?.case ?? 0 } } : undefined),
    [isLost, subject, analysis?.reading?.case],
  );
  const explanation = useReply(lanes.reasons, "why", question).reply?.value;
  const underlined = useMemo(
    () => (isCurrent ? [...analysis.problems, ...notes(explanation)] : undefined),
    [isCurrent, analysis?.problems, explanation],
  );

  const editors = { rules: useRef<EditorHandle>(null), input: useRef<EditorHandle>(null) };
  const editor = (file: keyof Texts, label: string) => (
    <Editor
      file={file}
      label={label}
      text={texts[file]}
      problems={underlined}
      onType={(text, removed) => workspace.type(file, text, removed)}
      handle={editors[file]}
    />
  );
  const reveal = ({ file, range }: Problem) => {
    if (range && (file === "rules" || file === "input")) editors[file].current?.select(...range);
  };
  const replace = useCallback(
    (change: string, changed: Partial<Texts>) => {
      workspace.change(change, changed);
      setChosen(FIRST);
      forgetGame();
    },
    [workspace],
  );

  return (
    <>
      <Header workspace={workspace} limits={limits} onLimits={setLimits} onReplace={replace} />
      {!workspace.isSaved && (
        <p class="notice unsaved" role="alert">
          The browser will not store this text, so copy it before you leave. If its storage is full, delete some drafts.
        </p>
      )}
      <main>
        <section class="stage card" aria-label="Board">
          <Answer analysis={analysis} isCurrent={isCurrent} onChoose={setChosen} />
          <Views workspace={workspace} analysis={analysis} drawn={drawn} explanation={explanation} />
        </section>
        <div class="texts">
          <section class="rules card">
            <div class="heading">
              <h2>Rules</h2>
              <Format workspace={workspace} />
              <Download rules={workspace.texts.rules} />
            </div>
            {editor("rules", "Rules")}
          </section>
          <Problems problems={analysis?.problems ?? []} texts={analysis?.subject ?? texts} onReveal={reveal} />
          {explanation && (
            <Reasons explanation={explanation} onReveal={(range) => editors.rules.current?.select(...range)} />
          )}
          <section class="input card">
            <div class="heading">
              <h2>Input</h2>
              {(analysis?.reading ?? drawn?.reading)?.examples.slice(0, 9).map((input, index) => (
                <button
                  key={index}
                  class="small"
                  aria-pressed={input === texts.input}
                  onClick={() => replace("choosing an example", { input })}
                >
                  Example {index + 1}
                </button>
              ))}
            </div>
            {editor("input", "Input")}
            <Generate
              subject={subject}
              shownCase={analysis?.reading?.case ?? 0}
              onResized={(input) => workspace.change("resizing", { input })}
              size={analysis?.reading?.size ?? drawn?.reading.size}
              onMade={(input) => replace("making a board", { input })}
            />
          </section>
        </div>
      </main>
    </>
  );
}
