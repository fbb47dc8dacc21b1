import { expect, test } from "./fixture";
import { fragment, Playground } from "./playground";
import { HALL, MAZE } from "./samples";

test("the texts survive a reload, even after a link was opened", async ({ app, page }) => {
  await app.open(HALL);
  await app.write("Rules", `# mine\n${MAZE}`);
  await app.write("Input", "S.E");
  await page.reload();
  await app.expectText("Rules", `# mine\n${MAZE}`);
  await app.expectText("Input", "S.E");
  await expect(app.headline).toHaveText("Cost 2");
});

test("choosing a puzzle can be undone and redone, after a reload too @main", async ({ app, page }) => {
  await app.open(HALL);
  await app.choosePuzzle("knight");
  const knight = await app.text("Input");
  expect(knight).not.toBe(HALL.input);
  await page.reload();
  await app.button("Undo").click();
  await app.expectText("Rules", HALL.rules);
  await app.expectText("Input", HALL.input);
  await app.button("Redo").click();
  await app.expectText("Input", knight);
});

test("a new tab gets the latest text, and then each keeps its own", async ({ app, page }) => {
  await app.open(HALL);
  const other = await app.newTab();
  await other.expectText("Input", HALL.input);
  await other.write("Input", "SE");
  await expect(other.headline).toHaveText("Cost 1");
  await page.reload();
  await app.expectText("Input", HALL.input);
});

test("a shared link carries both texts to another browser, where it can be undone @main", async ({
  app,
  page,
  browser,
}) => {
  const texts = { rules: `# 迷路 🐴 %20 &\n${MAZE}`, input: HALL.input };
  await app.open(texts);
  await app.button("Share").click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  expect(link.split("#")[0]).toBe(app.url);

  const other = new Playground(await browser.newPage(), app.url);
  await other.open();
  await other.write("Input", "my own");
  await other.page.goto(link);
  await other.expectText("Rules", texts.rules);
  await other.expectText("Input", texts.input);
  await other.button("Undo").click();
  await other.expectText("Input", "my own");
  await other.page.close();
});

const BROKEN = {
  "cut short": fragment(HALL).slice(0, -20),
  "not base64": "#v1=%%%",
  "of another version": fragment(HALL).replace("v1", "v2"),
  "without an input": fragment({ rules: MAZE }),
  "with a number for a text": fragment({ rules: 1, input: "" }),
  "with an unknown field": fragment({ ...HALL, view: "play" }),
  "too large": fragment({ rules: MAZE, input: ".".repeat(3 << 20) }),
};

for (const [name, broken] of Object.entries(BROKEN)) {
  test(`a link ${name} gets a message, and changes nothing`, async ({ app, page }) => {
    await app.open({ rules: MAZE, input: "SE" });
    await page.goto(app.url + broken);
    await expect(page.getByText("Your text is unchanged.")).toBeVisible();
    expect(await app.text("Input")).toBe("SE");
  });
}

test("markup in a link stays text in every view and message", async ({ app, page }) => {
  const markup = "<img src=x onerror=alert(1)><b id=made>";
  const rules = MAZE.replace('"#"', '"<"').replace("orthogonal", `orthogonal { label "${markup}" }`);
  await app.open({ rules: `${rules}output "${markup}{route}"`, input: "S<\n.E\n" });
  await expect(app.output).toHaveText(markup.repeat(3));
  const made = page.locator("#made, img:not(.cm-widgetBuffer)");
  for (const view of ["Route", "Search", "Play"] as const) {
    await app.show(view);
    await expect(made).toHaveCount(0);
  }
  await app.write("Rules", `${MAZE}require false else "${markup}"`);
  await app.write("Input", "SE");
  await expect(app.problems).toContainText(markup);
  await app.editor("Input").locator(".cm-lintRange").first().hover();
  await expect(page.locator(".cm-tooltip-lint")).toContainText(markup);
  await expect(made).toHaveCount(0);
});
