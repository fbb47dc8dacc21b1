import type { Texts } from "./protocol";

/** What a first visit shows. */
export const welcome: Texts = {
  rules: `# A maze with mud and a door. Change anything: the route follows.
# Let mud cost 9, or try a knight: \`move step (2, 1) symmetric\`.
# Point at a word to see what it means. The Manual has the rest.

tile floor "."
tile wall  "#" solid
tile home  "S"
tile exit  "E"
tile mud   "~" { cost 3 }

# The door opens only for someone who has the key.
state has_key: bool = false
tile key  "k" { set has_key = true }
tile door "D" { when has_key }

move step orthogonal

start on home
goal on exit
`,
  input: `S.###...E
#..#.#...
.#~~.#D##
.#..#..#.
..~#...##
#.~~.#...
k....#.##
`,
};
