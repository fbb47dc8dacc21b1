import { expect, test } from "./fixture";
import { HALL, MAZE } from "./samples";

test("the board and the answer follow each keystroke @main", async ({ app, page }) => {
  await app.open(HALL);
  const before = await app.pixels();
  await app.editor("Input").press("ControlOrMeta+Home");
  for (const key of ["ArrowRight", "Delete", "#"]) await page.keyboard.press(key);
  await expect(app.headline).toHaveText("Cost 6");
  expect(await app.pixels()).not.toBe(before);
});

test("a click paints a cell, and a drag is undone as one @main", async ({ app, page }) => {
  await app.open(HALL);
  await app.clickCell([2, 5], [0, 2]);
  await app.expectText("Input", "S.#.E\n.....\n");
  await expect(app.headline).toHaveText("Cost 6");

  await page.mouse.move(...(await app.locate([2, 5], [1, 0])));
  await page.mouse.down();
  await page.mouse.move(...(await app.locate([2, 5], [1, 3])));
  await page.mouse.up();
  await app.expectText("Input", "S.#.E\n####.\n");
  await expect(app.headline).toHaveText("No route");
  await app.button("Undo").click();
  await app.expectText("Input", "S.#.E\n.....\n");
});

test("painting the start moves it", async ({ app }) => {
  await app.open(HALL);
  await app.chooseTile("home");
  await app.clickCell([2, 5], [1, 4]);
  await app.expectText("Input", "....E\n....S\n");
  await expect(app.headline).toHaveText("Cost 1");
});

test("a start that was painted over can be painted again, on a board that has not moved", async ({ app }) => {
  await app.open(HALL);
  const box = await app.board.boundingBox();
  await app.clickCell([2, 5], [0, 0]);
  await expect(app.headline).toHaveText("No answer");
  expect(await app.board.boundingBox()).toEqual(box);
  await app.chooseTile("home");
  await app.clickCell([2, 5], [0, 1]);
  await expect(app.headline).toHaveText("Cost 3");
});

const NUMBERS = "tile floor 0\ntile wall 10 solid\nmove step orthogonal\nstart at (0, 0)\ngoal at (0, 2)\n";
const LAYOUTS = [
  ["spaced cells", MAZE, "S . E\n. . .\n", "S # E\n. . .\n"],
  ["a code fence", MAZE, "```\nS.E\n...\n```\n", "```\nS#E\n...\n```\n"],
  ["wide symbols", MAZE.replace('"#"', '"🧱"').replace('"S"', '"é"'), "é.E\n...\n", "é🧱E\n...\n"],
  ["one line", `input { read h, w; grid h, w }\n${MAZE}`, "2 3 S.E...", "2 3 S#E..."],
  ["a short row", MAZE.replace('"."', '" "'), "S\n  E\n", "S#\n  E\n"],
  ["numbers", `input { grid of numbers }\n${NUMBERS}`, "0, 0, 0\n0, 0, 0\n", "0, 10, 0\n0, 0, 0\n"],
  ["quoted numbers", `input { grid of numbers }\n${NUMBERS}`, '"0";"0";"0"\n0;0;0', '"0";"10";"0"\n0;0;0'],
  ["JSON numbers", `input { grid of json }\n${NUMBERS}`, "[[0,0,0],[0,0,0]]", "[[0,10,0],[0,0,0]]"],
  ["JSON rows", `input { grid of json }\n${MAZE}`, '["S.E", "..."]', '["S#E", "..."]'],
  ["JSON cells", `input { grid of json }\n${MAZE}`, '[["S",".","E"],[".",".","."]]', '[["S","#","E"],[".",".","."]]'],
  ["JSON digits in rows", `input { grid of json }\n${NUMBERS.replace("10", "1")}`, "['000', '000']", "['010', '000']"],
  ["a JSON escape", `input { grid of json }\n${MAZE.replace('"#"', '"\\\\"')}`, '["S.E", "..."]', '["S\\\\E", "..."]'],
] as const;

for (const [name, rules, input, painted] of LAYOUTS) {
  test(`painting keeps the layout of an input with ${name}`, async ({ app }) => {
    await app.open({ rules, input });
    await app.clickCell([2, 3], [0, 1]);
    await app.expectText("Input", painted);
  });
}

test("a symbol that no tile has is refused, and the input stays", async ({ app }) => {
  await app.open(HALL);
  await app.board.press("ArrowRight");
  await app.board.press("?");
  await expect(app.controls.getByRole("alert")).toContainText("?");
  expect(await app.text("Input")).toBe(HALL.input);
});

test("a computed board is drawn, and says why it cannot be painted", async ({ app }) => {
  await app.open();
  await app.choosePuzzle("sieve");
  await expect(app.board).toBeVisible();
  await expect(app.controls).toContainText("does not draw this board");
});

test("a board that is too large to draw is still solved", async ({ app, page }) => {
  const rules = 'input { read n; fill n, n with floor }\ntile floor "."\nmove step orthogonal\n';
  await app.open({ rules: `${rules}start at (0, 0)\ngoal at (n - 1, n - 1)`, input: "2000" });
  await expect(app.headline).toHaveText("Cost 3998");
  await expect(page.getByText("This board is too large to draw.")).toBeVisible();
});

test("random and hard boards have the size asked for and a route, and can be undone @main", async ({ app }) => {
  await app.open(HALL);
  await app.typeSize("Rows", 9);
  await app.typeSize("Columns", 12);
  const costs = [];
  for (const name of ["Random board", "Hard board"]) {
    const before = await app.text("Input");
    await app.button(name).click();
    await expect.poll(() => app.text("Input")).not.toBe(before);
    await app.settled();
    expect(await app.text("Input")).toMatch(/^([.#SE]{12}\n){9}$/);
    costs.push(Number(await app.output.textContent()));
  }
  expect(costs[0]).toBeGreaterThan(0);
  // Opposite corners are 19 steps apart, so this takes detours.
  expect(costs[1]).toBeGreaterThan(25);
  while ((await app.button("Undo").getAttribute("title")) !== "Undo opening a link") await app.button("Undo").click();
  await app.expectText("Input", HALL.input);
});

test("a board that cannot be made gets a message", async ({ app, page }) => {
  await app.open(HALL);
  await app.typeSize("Rows", 1);
  await app.typeSize("Columns", 1);
  await app.button("Random board").click();
  await expect(page.getByRole("form", { name: "New board" }).getByRole("alert")).toContainText("another size");
  expect(await app.text("Input")).toMatch(/^S.*E\n/);
});

const SIZED = `input { read h, w; grid h, w }\n${MAZE}`;
for (const [name, rules, input, wider, shorter] of [
  ["a header", SIZED, "2 3\nS#.\n..E\n", "2 4\nS#..\n..E.\n", "1 4\nS#E.\n"],
  [
    "numbers",
    `input { grid of numbers }\n${NUMBERS}`,
    "0, 10, 0\n0, 0, 0\n",
    "0, 10, 0, 0\n0, 0, 0, 0\n",
    "0, 10, 0, 0\n",
  ],
  ["staggered rows", 'extends "hex"', "S . E\n # . .\n", "S . E .\n # . . .\n", "S . E .\n"],
] as const) {
  test(`the size boxes resize a board with ${name} @main`, async ({ app, page }) => {
    await app.open({ rules, input });
    await app.typeSize("Columns", 4);
    await page.keyboard.press("Enter");
    await app.expectText("Input", wider);
    await app.settled();
    await page.getByLabel("Rows").press("ArrowDown");
    await app.expectText("Input", shorter);
  });
}

test("a keeper that is painted onto a target and off again leaves the target", async ({ app }) => {
  const input = "######\n#@$ .#\n######\n";
  await app.open({ rules: 'extends "sokoban"', input });
  await app.button("@ keeper").click();
  await app.clickCell([3, 6], [1, 4]);
  await app.expectText("Input", "######\n# $ +#\n######\n");
  await app.settled();
  await app.clickCell([3, 6], [1, 1]);
  await app.expectText("Input", input);
});

test("hexagons are painted where they are drawn", async ({ app, page }) => {
  await app.open({ rules: 'extends "hex"', input: "S . E\n . . .\n" });
  const [x, y] = await app.locate([2, 3], [1, 0], true);
  await page.mouse.click(x + 30, y);
  await app.expectText("Input", "S . E\n # . .\n");
});

test("boards for rush-hour have something to solve", async ({ app, page }) => {
  await app.open({ rules: 'extends "rush-hour"', input: `......\n......\nXX....\n${"......\n".repeat(3)}` });
  // Its promises refuse a car that is no bar, so that there would be no cost.
  for (const [name, least] of [
    ["Random board", 1],
    ["Hard board", 5],
  ] as const) {
    const before = await app.text("Input");
    await app.button(name).click();
    await expect.poll(() => app.text("Input")).not.toBe(before);
    await app.settled();
    await expect(page.getByLabel("Rows")).toHaveValue("6");
    expect(Number(await app.output.textContent())).toBeGreaterThanOrEqual(least);
  }
});
