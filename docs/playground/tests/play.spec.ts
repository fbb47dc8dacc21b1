import { expect, test } from "./fixture";
import { HALL, MAZE } from "./samples";

test("the arrow keys play, and the cost is compared with the best", async ({ app, page }) => {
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

test("exactly the legal moves are marked, and a click makes one", async ({ app }) => {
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

test("a game outlasts a look at another view, but not an edit", async ({ app }) => {
  await app.open(HALL);
  await app.show("Play");
  await app.board.press("ArrowRight");
  await expect(app.caption).toContainText("your cost 1");
  await app.show("Route");
  await app.show("Play");
  await expect(app.caption).toContainText("your cost 1");
  await app.write("Input", "S.E\n");
  await expect(app.caption).toHaveText(/at cost 2, which is the best\.\s*your cost 0/);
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
