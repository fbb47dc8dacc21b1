import { expect, test } from "./fixture";
import type { Playground } from "./playground";
import { ENDLESS, HALL, SLOW } from "./samples";

async function limit(app: Playground, name: string, label: string): Promise<void> {
  await app.button("Limits").click();
  await app.page.getByLabel(name).selectOption({ label });
  await app.page.keyboard.press("Escape");
}

async function begin(app: Playground, { rules, input }: typeof HALL): Promise<void> {
  await app.write("Input", input);
  await app.write("Rules", rules);
}

test("a search stops at the time limit @main", async ({ app }) => {
  await app.open(HALL);
  await limit(app, "Time", "1 s");
  await begin(app, SLOW);
  await expect(app.verdict).toContainText("The time limit of 1 s ran out. Raise it under Limits.");
  await expect(app.problems).toHaveText(/^Error\s+the time limit of 1 s ran out\. Raise it under Limits\.$/);
  await app.problems.getByRole("button", { name: "Limits" }).click();
  await expect(app.page.getByLabel("Time")).toBeVisible();
});

test("a search stops at the memory limit, and the next one works", async ({ app }) => {
  await app.open(HALL);
  await limit(app, "Time", "60 s");
  await limit(app, "Memory", "16 MiB");
  await begin(app, ENDLESS);
  await expect(app.verdict).toContainText("16 MiB");
  await expect(app.problems).not.toContainText("--max-memory");
  await begin(app, HALL);
  await expect(app.headline).toHaveText("Cost 4");
});

test("the board is painted during a search, and a newer edit ends that search's worker", async ({ app, page }) => {
  await app.open(HALL);
  await limit(app, "Time", "60 s");
  await begin(app, SLOW);
  await expect(app.headline).toHaveText("Searching…");
  const ended = Promise.race(page.workers().map((worker) => new Promise((resolve) => worker.once("close", resolve))));
  await app.clickCell([2, 5], [1, 0]);
  await app.expectText("Input", "S..#E\n#..#.\n");
  await ended;
  await expect(app.headline).toHaveText("Searching…");
  await begin(app, HALL);
  await expect(app.headline).toHaveText("Cost 4");
  await expect(app.problems).toBeHidden();
});

test("a game goes on when the search for its outlook does not end", async ({ app }) => {
  await app.open(HALL);
  await limit(app, "Time", "1 s");
  await begin(app, SLOW);
  await app.show("Play");
  await app.board.press("ArrowRight");
  await expect(app.caption).toHaveText(/Whether the goal can be reached is not known.*under Limits\.\s*your cost 1/);
  await expect(app.button("Take back")).toBeInViewport({ ratio: 1 });
});

test("the limits outlast a reload", async ({ app, page }) => {
  await app.open(HALL);
  await limit(app, "Time", "60 s");
  await page.reload();
  await app.button("Limits").click();
  await expect(page.getByLabel("Time")).toHaveValue("60");
});
