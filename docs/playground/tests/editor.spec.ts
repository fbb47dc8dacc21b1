import { readFile } from "node:fs/promises";

import { expect, test } from "./fixture";
import { HALL, MAZE } from "./samples";

test("statements, names, texts, numbers and comments are highlighted", async ({ app }) => {
  await app.open({ ...HALL, rules: `${MAZE}tile mud "~" { cost 3 } # slow` });
  const line = app.editor("Rules").locator(".cm-line").last();
  const styles = { statement: "tile", name: "mud", text: '"~"', keyword: "cost", value: "3", comment: "# slow" };
  for (const [style, text] of Object.entries(styles)) await expect(line.locator(`.syntax-${style}`)).toHaveText(text);
  await expect(app.editor("Rules").locator(".syntax-text").nth(1)).toHaveText('"#"');
});

test("an error in the rules is underlined with its hint, until it is mended @main", async ({ app, page }) => {
  await app.open(HALL);
  // Before the error stand characters whose lengths differ in UTF-8 and UTF-16.
  await app.write("Rules", `# é 🐴\n${MAZE.replace("on exit", "on exot")}`);
  const underlined = app.editor("Rules").locator(".cm-lintRange-error");
  await expect(underlined).toHaveText("exot");
  await underlined.hover();
  await expect(page.locator(".cm-tooltip-lint")).toContainText(/Hint: .*exit/);
  await expect(app.headline).toHaveText("No answer");
  await expect(page.getByText("This is the last board that could be read.")).toBeVisible();

  await app.button("rules, line 8").click();
  await page.keyboard.type("exit");
  await expect(app.headline).toHaveText("Cost 4");
  await expect(underlined).toHaveCount(0);
  await expect(app.problems).toBeHidden();
});

test("a warning is underlined, and the answer is still given", async ({ app }) => {
  await app.open({ ...HALL, rules: `${MAZE}let spare = 3\n` });
  await expect(app.editor("Rules").locator(".cm-lintRange-warning")).toHaveText("spare");
  await expect(app.problems).toContainText("Warning");
  await expect(app.headline).toHaveText("Cost 4");
});

test("an error in the input is underlined there", async ({ app }) => {
  await app.open({ rules: `${MAZE}tile horse "🐴"`, input: "\ufeffS🐴🐴.E\n..?..\n" });
  await expect(app.editor("Input").locator(".cm-lintRange-error")).toHaveText("?");
  await expect(app.problems).toContainText("input, line 2");
  await expect(app.problems).toContainText("Hint:");
  await expect(app.editor("Rules").locator(".cm-lintRange")).toHaveCount(0);
});

test("an error that only the search meets points at its clause", async ({ app }) => {
  await app.open({ ...HALL, rules: MAZE.replace("orthogonal", "orthogonal { cost 6 / (3 - there.col) }") });
  await expect(app.verdict).toContainText("zero");
  await expect(app.editor("Rules").locator(".cm-lintRange-error").first()).toBeVisible();
});

test("rules can extend a bundled file, but no other", async ({ app }) => {
  await app.open({ rules: 'extends "maze"\nmove leap (0, 4)\n', input: HALL.input });
  await expect(app.headline).toHaveText("Cost 1");
  await app.write("Rules", 'extends "mine.rules"\n');
  await expect(app.editor("Rules").locator(".cm-lintRange-error")).toContainText("mine.rules");
});

test("empty texts and deep nesting get a message", async ({ app }) => {
  await app.open({ rules: "", input: "" });
  await expect(app.problems).toContainText("Error");
  const nested = (depth: number) => `${MAZE}limit ${"(1 + ".repeat(depth)}9${")".repeat(depth)}`;
  await app.open({ ...HALL, rules: nested(98) });
  await expect(app.headline).toHaveText("Cost 4");
  await app.open({ ...HALL, rules: nested(5000) });
  await expect(app.problems).toContainText("100");
});

test("a tooltip sets code apart, and offers the fix", async ({ app, page }) => {
  await app.open({ ...HALL, rules: MAZE.replace("on exit", "on exot") });
  await app.editor("Rules").locator(".cm-lintRange-error").hover();
  const tooltip = page.locator(".cm-tooltip-lint");
  await expect(tooltip.locator("code")).toHaveText(["exot", "exit"]);
  await expect(tooltip).not.toContainText("`");
  await tooltip.getByRole("button").click();
  await app.expectText("Rules", MAZE);
});

test("words are completed and explained, and the rules are formatted @main", async ({ app, page }) => {
  await app.open({ ...HALL, rules: `# é 🐴\n${MAZE}` });
  await app.append("Rules", "move  hop(0,2){when there is flo");
  await page.getByRole("option", { name: "floor" }).click();
  await page.keyboard.type("}");
  await app.button("Format").click();
  await expect.poll(() => app.text("Rules")).toContain("move hop (0, 2) { when there is floor }\n");

  await app.editor("Rules").getByText("step").hover();
  await expect(page.locator(".tip")).toContainText("A way in which the piece moves.");
  await expect(page.locator(".tip pre")).toBeVisible();
});

test("Ctrl-Z in an editor takes back the opening of a puzzle, in both texts @main", async ({ app }) => {
  await app.open(HALL);
  await app.choosePuzzle("knight");
  await app.editor("Rules").press("ControlOrMeta+z");
  await app.expectText("Rules", HALL.rules);
  await app.expectText("Input", HALL.input);
  await app.editor("Rules").press("ControlOrMeta+Shift+z");
  await expect.poll(() => app.text("Rules")).toContain("symmetric");
});

test("the rules are downloaded as a C++ program, or refused with a reason", async ({ app, page }) => {
  await app.open(HALL);
  const [download] = await Promise.all([page.waitForEvent("download"), app.button("Download C++").click()]);
  expect(download.suggestedFilename()).toBe("solution.cpp");
  expect(await readFile(await download.path(), "utf8")).toContain("void step(Cell here)");

  await app.append("Rules", '\ntile gem "é"');
  await app.button("Download C++").click();
  await expect(page.getByRole("alert").filter({ hasText: "a symbol beyond ASCII" })).toBeVisible();
});
