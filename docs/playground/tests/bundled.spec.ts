import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";

import { repository } from "../scripts/paths";
import { expect, test } from "./fixture";
import type { Playground } from "./playground";

const COMMAND = process.env.GRIDRULE ?? join(repository, "target", "debug", "gridrule");
const FOLDER = join(repository, "rules");
const NAMES = readdirSync(FOLDER).flatMap((file) => (file.endsWith(".rules") ? parse(file).name : []));

/** Follows the hints to the end of the game. */
async function playBest(app: Playground): Promise<void> {
  await app.show("Play");
  while (!(await app.caption.textContent())?.includes("You reached")) {
    await app.button("Hint").click();
    await app.moves.filter({ hasText: "★" }).click();
    await app.settled();
  }
}

test("the menu holds every bundled puzzle", async ({ app, page }) => {
  await app.open();
  await app.button("Puzzles").click();
  await expect(page.locator(".puzzles b")).toHaveText(NAMES.toSorted());
});

for (const name of NAMES) {
  test(`${name} answers each example as the command does, and works in each view`, async ({ app }) => {
    await app.open();
    await app.choosePuzzle(name);
    const examples = app.button(/^Example \d+$/);
    const rules = readFileSync(join(FOLDER, `${name}.rules`), "utf8");
    const count = rules.match(/^example /gm)?.length ?? 0;
    await expect(examples).toHaveCount(count);
    for (const example of (await examples.all()).reverse()) {
      await example.click();
      await expect(example).toHaveAttribute("aria-pressed", "true");
      await app.settled();
      const printed = execFileSync(COMMAND, ["solve", name], { input: await app.text("Input"), encoding: "utf8" });
      expect(await app.output.textContent()).toBe(printed);
      await expect(app.problems).toBeHidden();
    }

    for (const view of ["Route", "Search", "Play"] as const) {
      // That view needs a piece, and visits all the positions that an estimate would spare.
      if (view === "Search" && /^(start with board|estimate)/m.test(rules)) continue;
      await app.show(view);
      await expect(app.board).toBeVisible();
      await expect(app.controls.getByRole("alert")).toHaveCount(0);
    }
    const cost = (await app.headline.textContent())?.match(/^Cost ([\d.]+)$/)?.[1];
    if (cost === undefined) return;
    await playBest(app);
    await expect(app.caption).toContainText(`You reached the goal at cost ${cost}, which is the best.`);
  });
}
