// Highlighting. Its words are those of the TextMate grammar, which a test holds to the parser's.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

import grammar from "../../../../grammar/gridrule.tmLanguage.json";

const { keywords, expression, declaration } = grammar.repository;

const STYLES_BY_SCOPE = [
  ["keyword.other.statement", "definitionKeyword"],
  ["keyword", "keyword"],
  ["storage", "keyword"],
  ["constant.language", "atom"],
  ["variable.language", "atom"],
] as const;

const WORDS = new Map<string, string>();
for (const { name, match } of [...expression.patterns, ...keywords.patterns]) {
  const style = STYLES_BY_SCOPE.find(([scope]) => name?.startsWith(scope))?.[1];
  const words = match?.match(/^\\b\((.*)\)\\b$/)?.[1]?.split("|");
  if (style) for (const word of words ?? []) WORDS.set(word, style);
}
const DECLARATION = new RegExp(`^${declaration.match}$`, "u");

interface State {
  isInLongText: boolean;
  lastWord: string;
}

function token(stream: StringStream, state: State): string | null {
  if (state.isInLongText || stream.match('"""')) {
    state.isInLongText = !stream.match(/^.*?"""/);
    if (state.isInLongText) stream.skipToEnd();
    return "string";
  }
  if (stream.sol()) state.lastWord = "";
  if (stream.eatSpace()) return null;
  const { lastWord } = state;
  state.lastWord = "";
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(/^"(\\.|[^"])*"?|^'(\\.|[^'])'/u)) return "string";
  if (stream.match(/^\d+/)) return "number";
  if (stream.match("..") || stream.match(/^\.[\p{L}_]+/u)) return null;
  if (stream.match(/^[\p{L}_][\p{L}\d_]*/u)) {
    state.lastWord = stream.current();
    if (DECLARATION.test(`${lastWord} ${state.lastWord}`)) return "variableName.definition";
    return WORDS.get(state.lastWord) ?? null;
  }
  stream.next();
  return null;
}

export const language: Extension = [
  StreamLanguage.define<State>({
    token,
    startState: () => ({ isInLongText: false, lastWord: "" }),
    languageData: { commentTokens: { line: "#" } },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.comment, class: "syntax-comment" },
      { tag: tags.string, class: "syntax-text" },
      { tag: [tags.number, tags.atom], class: "syntax-value" },
      { tag: tags.definitionKeyword, class: "syntax-statement" },
      { tag: tags.keyword, class: "syntax-keyword" },
      { tag: tags.definition(tags.variableName), class: "syntax-name" },
    ]),
  ),
];
