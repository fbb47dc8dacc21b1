import { expect, test } from "./fixture";
import { HALL, MAZE } from "./samples";

test("the slider steps through the route's frames, with their costs and states @main", async ({ app, page }) => {
  const rules = `${MAZE}state coins: 0..9 = 0\ntile coin "$" { cost 5; set coins = min(9, coins + 1) }`;
  await app.open({ rules, input: "S$E\n" });
  await app.show("Route");
  const frames = new Set([await app.pixels()]);
  await expect(app.caption).toHaveText(/Turn 0 of 2: start\s*cost 0\s*coins = 0/);
  await page.getByRole("slider").press("ArrowRight");
  await expect(app.caption).toHaveText(/Turn 1 of 2: step to row 0, col 1\s*cost 5\s*coins = 1/);
  frames.add(await app.pixels());
  await app.button("Run").click();
  await expect(app.caption).toHaveText(/Turn 2 of 2: step to row 0, col 2\s*cost 6/);
  frames.add(await app.pixels());
  expect(frames.size).toBe(3);
});

test("the search spreads cost by cost @main", async ({ app, page }) => {
  await app.open(HALL);
  await app.show("Search");
  const slider = page.getByRole("slider");
  await slider.press("Home");
  const frames = new Set<string>();
  let reached = 0;
  for (const [cost, cells] of [1, 2, 2, 2, 2, 1].entries()) {
    reached += cells;
    await expect(app.caption).toContainText(`Cost ${cost}: ${cells} new cell`);
    await expect(app.caption).toContainText(`${reached} of 10 reached`);
    await expect(app.caption.getByText("the goal is reached")).toHaveCount(cost >= 4 ? 1 : 0);
    frames.add(await app.pixels());
    await slider.press("ArrowRight");
  }
  expect(frames.size).toBe(6);
});

test("without a start, the search spreads from the cell that is clicked", async ({ app, page }) => {
  await app.open({ rules: 'extends "gardens"', input: "AAB\nBBB\n" });
  await app.show("Search");
  await expect(app.caption).toContainText("of 2 reached");
  await app.clickCell([2, 3], [1, 1]);
  await expect(app.caption).toContainText("of 4 reached");
  await expect(page.getByRole("slider")).toHaveAttribute("max", "2");
});

test("one of several cases is picked, shown and painted", async ({ app, page }) => {
  const rules = `input { cases until eof { read h, w; grid h, w } }\n${MAZE}`;
  await app.open({ rules, input: "1 2\nSE\n2 3\nS.E\n...\n1 3\nS#E\n" });
  await expect(app.output).toHaveText("1\n2\n-1");
  await expect(app.headline).toHaveText("Cost 1");
  await app.button("Next case").click();
  await expect(app.headline).toHaveText("Cost 2");
  await app.clickCell([2, 3], [0, 1]);
  await app.expectText("Input", "1 2\nSE\n2 3\nS#E\n...\n1 3\nS#E\n");
  await expect(app.output).toHaveText("1\n4\n-1");
  await page.getByRole("spinbutton", { name: "Case" }).fill("3");
  await page.keyboard.press("Enter");
  await expect(app.headline).toHaveText("No route");
});

test("one of several goals is picked", async ({ app }) => {
  await app.open({ rules: MAZE.replace("goal on exit", "goal each exit"), input: "ES..E\n" });
  await expect(app.verdict).toHaveText(/Cost 1.*row 0, col 0/);
  await app.button("Next goal").click();
  await expect(app.verdict).toHaveText(/Cost 3.*row 0, col 4/);
});

test("costs and cells beyond 32 bits are exact", async ({ app }) => {
  await app.open({ ...HALL, rules: MAZE.replace("orthogonal", "orthogonal { cost 1000000000000000001 }") });
  await expect(app.headline).toHaveText("Cost 4000000000000000004");
  await app.open({ ...HALL, rules: MAZE.replace("goal on exit", "goal at (0, 4294967297)") });
  await expect(app.headline).toHaveText("No answer");
});

test("a case that is broken keeps its last board, and the picker keeps to the cases", async ({ app, page }) => {
  const rules = `input { cases until eof { read h, w; grid h, w } }\n${MAZE}`;
  await app.open({ rules, input: "1 2\nSE\n2 3\nS.E\n..." });
  const picker = page.getByRole("spinbutton", { name: "Case" });
  for (let count = 0; count < 2; count++) {
    await picker.fill("9");
    await picker.press("Enter");
    await expect(picker).toHaveValue("2");
  }
  await expect(app.headline).toHaveText("Cost 2");
  const board = await app.pixels();
  await app.editor("Input").press("ControlOrMeta+End");
  await page.keyboard.press("Backspace");
  await expect(page.getByText("This is the last board that could be read.")).toBeVisible();
  await expect(app.verdict).toContainText("Row 1 has 2 cells");
  await expect(app.output).toHaveText("1");
  await expect(picker).toHaveValue("2");
  expect(await app.pixels()).toBe(board);
});

test("costs are shown in the output's units", async ({ app }) => {
  await app.open();
  await app.choosePuzzle("movingai");
  await expect(app.headline).toHaveText("Cost 2");
  await app.button("Next case").click();
  await expect(app.headline).toHaveText("Cost 5.41421356");
});

test("the search has a colour scale, colours only what it reached, and ends with a word on the goal", async ({
  app,
  page,
}) => {
  await app.open({ rules: 'extends "terrain"', input: "S==T=E\n" });
  await app.show("Search");
  await page.getByRole("slider").press("Home");
  await expect(page.getByRole("img", { name: "The colours run from cost 0 to 9" })).toBeVisible();
  expect(await app.colorOf([1, 6], [0, 3])).toBe(await app.colorOf([1, 6], [0, 4]));

  await app.open({ rules: 'extends "collect"', input: "S.*\n" });
  await page.getByRole("slider").press("End");
  await expect(app.caption).toContainText("the goal is reached at cost 4");
  await app.open({ rules: MAZE, input: "S.#E\n" });
  await expect(app.caption).toContainText("the goal is never reached");
});
