import type { Texts } from "../src/protocol";

export const MAZE = `tile floor "."
tile wall "#" solid
tile home "S"
tile exit "E"
move step orthogonal
start on home
goal on exit
`;

/** Two rows of five cells. The cheapest route runs along the first. */
export const HALL: Texts = { rules: MAZE, input: "S...E\n.....\n" };

/** Each move leads to a new state, and the goal is walled off. */
export const ENDLESS: Texts = {
  rules: `state n: 0..4000000000000 = 0
${MAZE.replace("orthogonal", "orthogonal { set n = (n * 3 + there.col + 1) % 4000000000000 }")}`.replace(
    "goal on exit",
    "goal on exit when n == 5",
  ),
  input: "S..#E\n...#.\n",
};

/** It takes hours, and little memory. */
export const SLOW: Texts = {
  rules: `state n: 0..4000000000 = 0
${MAZE.replace("orthogonal", "orthogonal { when sum(i in 0..999999: (i + n) % 7) > 0; set n = n + 1 }")}`.replace(
    "goal on exit",
    "goal on exit when n == 5",
  ),
  input: ENDLESS.input,
};
