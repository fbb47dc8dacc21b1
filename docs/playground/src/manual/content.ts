// The manual as `scripts/manual.ts` writes it. It holds no markup, so nothing in it can become an element but by `tag`.

export type Content =
  | string
  | { tag: string; children: Content[]; slug?: string }
  /** To a page of the manual or a heading there, as in "language.md#input". */
  | { link: string; children: Content[] }
  | { puzzle: string; children: Content[] }
  /** `rules` has what `code` extends written out. Without an `input`, that of their first example is taken. */
  | { code: string; rules: string; input?: string };

export const PAGES = {
  "tutorial.md": "Tutorial",
  "recipes.md": "Recipes",
  "language.md": "Reference",
  "words.md": "Every word",
};

export type Pages = Record<string, Content[]>;
