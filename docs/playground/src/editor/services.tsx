// Completion and hover, which come from the same functions of the library as the language server's.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";
import { render } from "preact";

import { lanes } from "../lane";
import { Code } from "../problems";

/** Paragraphs with code between backticks, and then lines that are shown as they are. */
export function tooltip(paragraphs: (string | null)[], lines: string[] = []): HTMLElement {
  const element = document.createElement("div");
  element.className = "tip";
  render(
    <>
      {paragraphs.map(
        (text, index) =>
          text && (
            <p key={index}>
              <Code text={text} />
            </p>
          ),
      )}
      {lines.length > 0 && <pre>{lines.join("\n")}</pre>}
    </>,
    element,
  );
  return element;
}

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  if (!context.explicit && !context.matchBefore(/[\p{L}_.]/u)) return null;
  const found = await lanes.editor.value("complete", { rules: context.state.doc.toString(), offset: context.pos });
  if (!found) return null;
  const options = found.items.map(({ word, kind, form, manual }) => ({
    label: word,
    type: kind,
    info: () => (form || manual ? tooltip([form && `\`${form}\``, manual]) : null),
  }));
  return { from: found.range[0], options, validFor: /^[\p{L}\d_]*$/u };
}

async function hover(view: EditorView, offset: number): Promise<Tooltip | null> {
  const found = await lanes.editor.value("hover", { rules: view.state.doc.toString(), offset });
  if (!found) return null;
  const { range, form, value, manual, diagram } = found;
  const dom = tooltip([`\`${form}\``, value && `It is ${value}.`, manual], diagram);
  return { pos: range[0], end: range[1], create: () => ({ dom }) };
}

// Nothing is chosen at first, so that Enter at the end of a line still begins a new one.
export const services: Extension = [autocompletion({ override: [complete], selectOnOpen: false }), hoverTooltip(hover)];
