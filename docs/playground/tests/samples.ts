import { readFileSync } from "node:fs";
import { join } from "node:path";

import { repository } from "../scripts/paths";
import type { Texts } from "../src/protocol";

export const PHONE = { width: 360, height: 740 };

/** The statements of the bundled maze, one a line. */
export const MAZE = readFileSync(join(repository, "rules", "maze.rules"), "utf8")
  .replace(/^example.*/ms, "")
  .replace(/^(#.*)?\n/gm, "");

/** Two rows of five cells. The cheapest route runs along the first. */
export const HALL: Texts = { rules: MAZE, input: "S...E\n.....\n" };

/** A maze whose goal is walled off, and whose moves have these clauses for a state `n`. */
function hopeless(clauses: string): Texts {
  const rules = MAZE.replace("orthogonal", `orthogonal { ${clauses} }`).replace("on exit", "on exit when n == 5");
  return { rules: `state n: 0..4000000000000 = 0\n${rules}`, input: "S..#E\n...#.\n" };
}

/** Each move leads to a new state. */
export const ENDLESS = hopeless("set n = (n * 3 + there.col + 1) % 4000000000000");

/** Each move takes long, so time runs out before memory. */
export const SLOW = hopeless("when sum(i in 0..99999: (i + n) % 7) > 0; set n = n + 1");
