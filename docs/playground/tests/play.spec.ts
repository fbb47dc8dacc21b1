import { expect, test } from "./fixture";
import { HALL, MAZE } from "./samples";

test("the arrow keys play, and the cost is compared with the best @main", async ({ app, page }) => {
  await app.open(HALL);
  await app.show("Play");
  await expect(app.caption).toContainText("You can still reach the goal at cost 4, which is the best.");
  // There is no move upwards.
  await app.board.press("ArrowUp");
  await app.board.press("ArrowDown");
  await expect(app.caption).toHaveText(/at cost 6, 2 more than the best of 4\.\s*your cost 1/);
  for (const key of ["Right", "Right", "Right", "Right", "Up"]) await page.keyboard.press(`Arrow${key}`);
  await expect(app.caption).toContainText("You reached the goal at cost 6, 2 more than the best of 4.");
  await expect(app.moves).toHaveCount(0);
  await page.keyboard.press("z");
  await expect(app.caption).toContainText("your cost 5");
  await page.keyboard.press("r");
  await expect(app.caption).toContainText("your cost 0");
});

test("exactly the legal moves are marked, and a click makes one @main", async ({ app }) => {
  await app.open({ rules: MAZE.replace("step orthogonal", "jump (2, 1) symmetric"), input: "S...\n..E.\n.#..\n" });
  await app.show("Play");
  await expect(app.board.getByRole("button")).toHaveCount(1);
  await app.clickCell([3, 4], [1, 2]);
  await expect(app.caption).toContainText("You reached the goal at cost 1, which is the best.");
});

test("a move that loses is named as such, and can be taken back", async ({ app }) => {
  await app.open({ rules: 'extends "sokoban"', input: "######\n#.$@ #\n# $ .#\n#    #\n######\n" });
  await app.show("Play");
  await app.board.press("ArrowDown");
  await expect(app.caption).toContainText("You can still reach the goal");
  await app.board.press("ArrowLeft");
  await expect(app.caption).toContainText("The goal can no longer be reached.");
  await app.button("Take back").click();
  await expect(app.caption).toHaveText(/You can still reach the goal.*your cost 1/);
});

test("one of several starts is chosen first", async ({ app }) => {
  await app.open({ rules: MAZE.replace("on home", "on any home"), input: "S..ES\n" });
  await app.show("Play");
  await expect(app.caption).toContainText("Choose where to start.");
  await app.clickCell([1, 5], [0, 0]);
  await expect(app.caption).toContainText("at cost 3, 2 more than the best of 1.");
});

test("a piece is chosen by Space or a click, and then moved", async ({ app }) => {
  await app.open({ rules: 'extends "rush-hour"', input: "AA..\n....\nXX..\n" });
  await app.show("Play");
  await expect(app.moves).toContainText(["A slide → ", "A slide →2"]);
  await app.board.press(" ");
  await expect(app.moves).toContainText(["X slide → ", "X slide →2"]);
  await app.clickCell([3, 4], [0, 1]);
  await expect(app.moves.first()).toContainText("A slide");
  await app.clickCell([3, 4], [2, 0]);
  await expect(app.moves.first()).toContainText("X slide");
  await app.clickCell([3, 4], [2, 3]);
  await expect(app.caption).toContainText("You reached the goal at cost 1");
});

test("a move is offered once, though two mirror images of it are legal", async ({ app }) => {
  await app.open({ rules: 'extends "bloxorz"', input: "S..E\n" });
  await app.show("Play");
  await expect(app.moves).toHaveCount(1);
});

test("a game outlasts another view, a reload and a comment, but not an edit @main", async ({ app, page }) => {
  await app.open(HALL);
  await app.show("Play");
  await page.keyboard.press("ArrowRight");
  await expect(app.caption).toContainText("your cost 1");
  await app.show("Route");
  await page.reload();
  await app.append("Rules", "# a remark");
  await app.show("Play");
  await expect(app.caption).toContainText("your cost 1");
  await app.write("Input", "S.E\n");
  await expect(app.caption).toHaveText(/at cost 2, which is the best\.\s*your cost 0/);
});

test("a win has a banner, and is forgotten when its puzzle is opened again", async ({ app, page }) => {
  await app.open({ rules: MAZE, input: "SE\n" });
  await app.show("Play");
  await expect(page.getByText("Solved in")).toBeHidden();
  await page.keyboard.press("ArrowRight");
  await expect(page.getByText("Solved in 1 move")).toBeVisible();
  await app.open({ rules: MAZE, input: "SE\n" });
  await expect(app.caption).toContainText("your cost 0");
});

test("a click only ever chooses a piece, and a drag moves it @main", async ({ app, page }) => {
  await app.open({ rules: 'extends "rush-hour"', input: "..A\nXXA\n...\n...\n" });
  await app.show("Play");
  await app.clickCell([4, 3], [1, 0]);
  await expect(app.controls).toContainText("X has no legal move.");
  await app.clickCell([4, 3], [0, 2]);
  await expect(app.moves).toHaveCount(2);
  await expect(app.caption).toContainText("your cost 0");
  await page.mouse.down();
  await page.mouse.move(...(await app.locate([4, 3], [2, 2])));
  await page.mouse.up();
  await expect(app.caption).toHaveText(/which is the best\.\s*your cost 1/);
});

test("a chip's number moves that chip", async ({ app, page }) => {
  await app.open({ rules: 'extends "eight-puzzle"', input: "1 0 2\n4 5 3\n7 8 6\n" });
  await app.show("Play");
  await expect(page.getByRole("list", { name: "Legend" })).toContainText("where that piece must end");
  for (const key of ["2", "ArrowUp", "6"]) await page.keyboard.press(key);
  await expect(app.caption).toContainText("You reached the goal at cost 3");
});

test("the cells of a `goal when` are marked, and the goal is stated", async ({ app, page }) => {
  await app.open({ rules: MAZE.replace("on exit", "when here.col == 2"), input: "S..\n" });
  await app.show("Play");
  await expect(page.getByRole("list", { name: "Legend" })).toContainText("goal");
  await expect(page.getByRole("tabpanel")).toContainText("To win: goal when here.col == 2");
});

test("a move names what it destroys", async ({ app }) => {
  await app.open({ rules: 'extends "tank"', input: "1 3\nYBT\n" });
  await app.show("Play");
  await expect(app.moves).toContainText(["shoot, then drive → (+2)"]);
});

test("a refused click, a refused key and a passed limit are explained", async ({ app, page }) => {
  await app.open({ rules: 'extends "keys"\nlimit 1', input: "#.\nSA\nE.\n" });
  await app.show("Play");
  await app.clickCell([3, 2], [1, 1]);
  await expect(app.controls).toContainText("step is refused: there.value in keys is false");
  await page.keyboard.press("ArrowUp");
  await expect(app.controls).toContainText("wall is solid");
  await app.write("Input", "..SE");
  await app.show("Play");
  await page.keyboard.press("ArrowLeft");
  await expect(app.caption).toContainText("can no longer be reached within the limit of 1");
  await page.keyboard.press("ArrowLeft");
  await expect(app.caption).toContainText("You are past the rules' limit of 1");
});

test("a key that is collected leaves the board, and is named by its symbol", async ({ app, page }) => {
  await app.open({ rules: 'extends "keys"', input: "Sab.AE\n" });
  await app.show("Play");
  const floor = await app.colorOf([1, 6], [0, 3]);
  expect(await app.colorOf([1, 6], [0, 1])).not.toBe(floor);
  for (let count = 0; count < 2; count++) await page.keyboard.press("ArrowRight");
  await expect(app.caption).toContainText("keys = {a, b}");
  expect(await app.colorOf([1, 6], [0, 1])).toBe(floor);
});

test("a puzzle with no piece is played by the arrows, or by a click on a cell", async ({ app }) => {
  await app.open({ rules: 'extends "tilt"', input: "G.\n.O\n" });
  await app.show("Play");
  await app.board.press("ArrowRight");
  await expect(app.caption).toContainText("your cost 1");
  await app.board.press("ArrowDown");
  await expect(app.caption).toContainText("You reached the goal at cost 2, which is the best.");

  await app.open({ rules: 'extends "lights-out"', input: "oo.\n" });
  await app.show("Play");
  await app.clickCell([1, 3], [0, 0]);
  await expect(app.caption).toContainText("You reached the goal at cost 1, which is the best.");
  await app.show("Search");
  await expect(app.controls.getByRole("alert")).toContainText("These rules have no piece");
});
