import { defaultKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import type { JSX, Ref } from "preact";
import { useImperativeHandle, useLayoutEffect, useRef } from "preact/hooks";

import type { Problem, Range, Texts } from "../protocol";
import { difference } from "../texts";
import { language } from "./language";
import { services, tooltip } from "./services";

export interface EditorHandle {
  select: (from: number, to: number) => void;
}

interface Props {
  file: keyof Texts;
  label: string;
  text: string;
  /** Those of this very text, of either file. Until they are known, the last ones stay. */
  problems: Problem[] | undefined;
  /** `removed` counts the characters of the old text that were deleted or typed over. */
  onType: (text: string, removed: number) => void;
  handle: Ref<EditorHandle>;
}

/** Marks a change that the user did not type. */
const external = Annotation.define<true>();

function diagnostic({ severity, message, label, help, fix }: Problem, [from, to]: Range): Diagnostic {
  const lines = [label ? `${message} (${label})` : message, ...(help ? [`Hint: ${help}`] : [])];
  const action = ([[start, end], insert]: [Range, string]) => ({
    name: `Write ${insert.trim()}`,
    // The text may have been edited since, and the underline has moved along with it.
    apply: (view: EditorView, now: number) =>
      view.dispatch({ changes: { from: start + now - from, to: end + now - from, insert } }),
  });
  return {
    from,
    to,
    severity,
    message: lines.join("\n"),
    renderMessage: () => tooltip(lines),
    actions: fix ? [action(fix)] : [],
  };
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

        // Tab is not among these, so it moves on to the next control.
        keymap.of([...defaultKeymap, ...lintKeymap]),
        file === "rules" ? [language, services, bracketMatching(), EditorView.lineWrapping] : [],
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of(({ transactions, changes, state }) => {
          if (!transactions.some((transaction) => transaction.docChanged && !transaction.annotation(external))) return;
          let removed = 0;
          changes.iterChangedRanges((from, to) => (removed += to - from));
          typed.current(state.doc.toString(), removed);
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [file, label]);

  useLayoutEffect(() => {
    const old = view.current?.state.doc.toString() ?? "";
    if (old === text) return;
    // Replacing only the difference leaves the scrolling alone. After Ctrl-Z, the cursor shows what changed.
    const changes = difference(old, text);
    const cursor = view.current?.hasFocus && {
      selection: { anchor: changes.from + changes.insert.length },
      scrollIntoView: true,
    };
    view.current?.dispatch({ changes, annotations: external.of(true), ...cursor });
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
