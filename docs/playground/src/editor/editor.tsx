import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Annotation, type ChangeSpec, Transaction } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import type { JSX, Ref } from "preact";
import { useImperativeHandle, useLayoutEffect, useRef } from "preact/hooks";

import type { Problem, Texts } from "../protocol";
import { language } from "./language";

export interface EditorHandle {
  select: (from: number, to: number) => void;
}

interface Props {
  file: keyof Texts;
  label: string;
  text: string;
  /** Those of this very text, of either file. Until they are known, the last ones stay. */
  problems: Problem[] | undefined;
  onType: (text: string) => void;
  handle: Ref<EditorHandle>;
}

/** Marks a change that the user did not type. */
const external = Annotation.define<true>();

/** Leaves alone the beginning and the end that both texts share, and so the cursor and the scrolling. */
function difference(old: string, text: string): ChangeSpec {
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  while (head < shorter && old[head] === text[head]) head++;
  let tail = 0;
  while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
}

function diagnostic({ severity, message, label, help }: Problem, [from, to]: [number, number]): Diagnostic {
  const lines = [label ? `${message} (${label})` : message, ...(help ? [`Hint: ${help}`] : [])];
  return { from, to, severity, message: lines.join("\n") };
}

export function Editor({ file, label, text, problems, onType, handle }: Props): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>();
  const typed = useRef(onType);
  typed.current = onType;

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        lineNumbers(),
        highlightSpecialChars(),
        history(),
        // Tab is not among these, so it moves on to the next control.
        keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
        file === "rules" ? [language, bracketMatching(), EditorView.lineWrapping] : [],
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of(({ transactions, state }) => {
          if (transactions.some((own) => own.docChanged && !own.annotation(external)))
            typed.current(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [file, label]);

  const isFilled = useRef(false);
  useLayoutEffect(() => {
    const old = view.current?.state.doc.toString() ?? "";
    // Ctrl-Z must not empty the editor.
    const annotations = [external.of(true), Transaction.addToHistory.of(isFilled.current)];
    if (old !== text) view.current?.dispatch({ changes: difference(old, text), annotations });
    isFilled.current = true;
  }, [text]);

  useLayoutEffect(() => {
    if (!problems || !view.current) return;
    const own = problems.flatMap((problem) =>
      problem.file === file && problem.range ? diagnostic(problem, problem.range) : [],
    );
    view.current.dispatch(setDiagnostics(view.current.state, own));
  }, [file, problems]);

  useImperativeHandle(handle, () => ({
    select(from, to) {
      const end = view.current?.state.doc.length ?? 0;
      view.current?.dispatch({
        selection: { anchor: Math.min(from, end), head: Math.min(to, end) },
        scrollIntoView: true,
      });
      view.current?.focus();
    },
  }));

  return <div class="editor" ref={parent} />;
}
