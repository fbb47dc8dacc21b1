import type { Page } from "@playwright/test";

import type { Texts } from "../src/protocol";
import { expect, test } from "./fixture";
import { fragment, Playground } from "./playground";
import { HALL, MAZE } from "./samples";
// Tab A's stores and link, as the page of that commit left them. Tab B wrote `localStorage` last.
import earlier from "./stored-by-47cfba3.json" with { type: "json" };

const UNSAVED = "The browser will not store this text";

const titled = (title: string) => `# ${title}\n${MAZE}`;

/** Holds the page's clock still. Each call of the result moves it on by a second. */
async function stopClock(page: Page): Promise<() => Promise<void>> {
  let time = Date.now();
  const pause = () => page.clock.setFixedTime((time += 1000));
  await pause();
  return pause;
}

async function expectTitles(app: Playground, titles: string[]): Promise<void> {
  const drafts = await app.listDrafts();
  await expect.poll(async () => (await drafts.locator("b").allTextContents()).sort()).toEqual(titles.toSorted());
  await app.page.keyboard.press("Escape");
}

test("a closed tab's work outlasts a reload of another tab, and edits in it", async ({ app, page }) => {
  await app.open(HALL);
  await app.write("Rules", titled("A"));
  const second = await app.newTab();
  await second.write("Rules", titled("B"));
  await second.page.close();
  await page.reload();
  await app.expectText("Rules", titled("A"));
  const third = await app.newTab();
  await third.expectText("Rules", titled("B"));

  await app.append("Rules", "# more");
  await expectTitles(third, ["A", "B"]);
  await app.openDraft("B");
  await app.expectText("Rules", titled("B"));
  await third.openDraft("# more");
  await third.expectText("Rules", `${titled("A")}# more`);
});

test("a duplicated tab does not write to the draft of the first", async ({ app, page, context }) => {
  await app.open(HALL);
  await app.append("Rules", "# both");
  await page.reload();
  await app.settled();
  // A window that a page opens gets a copy of its `sessionStorage`, as a duplicate does.
  const [opened] = await Promise.all([context.waitForEvent("page"), page.evaluate(() => void open(location.href))]);
  await new Playground(opened, app.url).append("Rules", " second");
  await opened.close();
  await expect((await app.listDrafts()).locator("code")).toHaveText(["# both second", "# both"]);
});

test("Undo takes back the typing since the last pause, and a click on the board does not lose it", async ({ app }) => {
  const pause = await stopClock(app.page);
  await app.open(HALL);
  for (const line of ["# one\n", "# two\n", "# three\n"]) {
    await app.append("Rules", line);
    await pause();
  }
  await app.button("Undo").click();
  await app.expectText("Rules", `${MAZE}# one\n# two\n`);
  await app.button("Undo").click();
  await app.expectText("Rules", `${MAZE}# one\n`);
  await app.settled();
  await app.clickCell([2, 5], [0, 2]);
  await app.expectText("Input", "S.#.E\n.....\n");

  const other = await app.newTab();
  await expect((await other.listDrafts()).locator("code")).toHaveText(["S.#.E", "# three"]);
  await other.page.keyboard.press("Escape");
  await other.openDraft("# three");
  await other.expectText("Rules", `${MAZE}# one\n# two\n# three\n`);
});

test("rules outlast a puzzle and long painting, in the history and as a draft", async ({ app, page }) => {
  await app.open(HALL);
  await app.write("Rules", titled("Mine"));
  await app.choosePuzzle("maze");
  // The long comment fills the history as a large board does, but is quicker to draw.
  await app.open({ rules: `# Large\n${MAZE}${"# padding\n".repeat(5000)}`, input: `S${".".repeat(25)}E\n` });
  await app.chooseTile("wall");
  for (let col = 1; col <= 25; col++) await app.clickCell([1, 27], [0, col]);
  await app.expectText("Input", `S${"#".repeat(25)}E\n`);
  await page.reload();

  const other = await app.newTab();
  await other.openDraft("Mine");
  await other.expectText("Rules", titled("Mine"));
  await other.page.close();

  let strokes = 0;
  for (; (await app.button("Undo").getAttribute("title")) === "Undo painting"; strokes++)
    await app.button("Undo").press("Enter");
  expect(strokes).toBeLessThan(25);
  await app.button("Undo").click();
  await app.button("Undo").click();
  await app.expectText("Rules", titled("Mine"));
});

test("a text that is replaced stays as a draft, and one that is only opened makes none", async ({ app }) => {
  await app.open(HALL);
  await app.write("Rules", titled("Before a link"));
  await app.open(HALL);
  await app.write("Rules", "# Before a paste");
  await app.write("Rules", titled("Before a random board"));
  await app.settled();
  await app.button("Random board").click();
  await expect(app.button("Undo")).toHaveAttribute("title", "Undo making a board");
  await app.choosePuzzle("knight");
  await expectTitles(await app.newTab(), ["Before a link", "Before a paste", "Before a random board"]);
});

test("undoing a paste and the typing before it keeps both", async ({ app }) => {
  const pause = await stopClock(app.page);
  await app.open(HALL);
  await app.append("Rules", "# typed");
  await pause();
  await app.write("Rules", "# Pasted");
  await app.button("Undo").click();
  await app.button("Undo").click();
  await app.expectText("Rules", MAZE);
  await app.openDraft("Last edit: # typed");
  await app.expectText("Rules", `${MAZE}# typed`);
  await app.openDraft("Pasted");
  await app.expectText("Rules", "# Pasted");
});

test("a full storage is reported until a draft is deleted, and nothing is dropped", async ({ app, page }) => {
  await app.open(HALL);
  await app.write("Rules", titled("Old") + "# padding\n".repeat(500));
  const other = await app.newTab(HALL);
  await page.evaluate(() => {
    localStorage.removeItem("gridrule.v1.history");
    for (let size = 1 << 23; size >= 1; size >>= 1) {
      try {
        localStorage.setItem(String(size), "x".repeat(size));
      } catch {
        // The next size is smaller.
      }
    }
  });
  await app.write("Rules", titled("New"));
  await app.choosePuzzle("knight");
  await expect(page.getByText(UNSAVED)).toBeVisible();
  page.once("dialog", (dialog) => void dialog.accept());
  await page.reload();
  await expect(page.getByText(UNSAVED)).toBeVisible();

  const remove = (await app.listDrafts()).filter({ hasText: "Old" }).getByRole("button", { name: "Delete" });
  page.once("dialog", (dialog) => void dialog.dismiss());
  await remove.click();
  await expectTitles(other, ["Old"]);
  page.once("dialog", (dialog) => void dialog.accept());
  await remove.click();
  await expect(page.getByText(UNSAVED)).toBeHidden();
  await other.page.reload();
  await other.openDraft("New");
  await other.expectText("Rules", titled("New"));
});

test("without storage the page works, says so, and asks before it is left", async ({ app, page }) => {
  await page.addInitScript(() => {
    for (const store of ["localStorage", "sessionStorage"])
      Object.defineProperty(window, store, {
        get() {
          throw new DOMException("denied", "SecurityError");
        },
      });
  });
  await app.open(HALL);
  await expect(app.headline).toHaveText("Cost 4");
  await app.write("Rules", titled("Mine"));
  await app.choosePuzzle("knight");
  await expect(page.getByText(UNSAVED)).toBeVisible();
  const [question] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  expect(question.type()).toBe("beforeunload");
  await question.dismiss();
  await app.openDraft("Mine");
  await app.expectText("Rules", titled("Mine"));
});

test.describe("what the page stored before it had drafts", () => {
  const TITLE_A = 'Tab A: 迷路 🐴 "é" \\';
  const TITLES_B = ["Tab B, before the knight", "Tab B, at last", "Tab B, undone"];
  const textsIn = (store: { "gridrule.v1.texts": string }) => JSON.parse(store["gridrule.v1.texts"]) as Texts;
  const restore = (page: Page, store: "localStorage" | "sessionStorage") =>
    page.evaluate(([store, items]) => void Object.assign(window[store], items), [store, earlier[store]] as const);
  const expectTexts = async (app: Playground, { rules, input }: Texts) => {
    await app.expectText("Rules", rules);
    await app.expectText("Input", input);
  };

  test("opens in its tab and in a new one, with its history, and becomes drafts once", async ({ app, page }) => {
    await app.open();
    await restore(page, "sessionStorage");
    await restore(page, "localStorage");
    await page.reload();
    await expectTexts(app, textsIn(earlier.sessionStorage));
    const other = await app.newTab();
    await expectTexts(other, textsIn(earlier.localStorage));
    await expect(other.button("Redo")).toHaveAttribute("title", "Redo typing");

    const drafts = await app.listDrafts();
    for (const title of [TITLE_A, ...TITLES_B]) await expect(drafts.filter({ hasText: title })).not.toHaveCount(0);
    const count = await drafts.count();
    page.once("dialog", (dialog) => void dialog.accept());
    await drafts.filter({ hasText: "before the knight" }).getByRole("button", { name: "Delete" }).click();
    await page.reload();
    await expect(await app.listDrafts()).toHaveCount(count - 1);
    await page.keyboard.press("Escape");
    await app.button("Undo").click();
    await app.expectText("Input", HALL.input);
  });

  test("is kept if an older tab writes it while this one is open", async ({ app, page }) => {
    await app.open();
    await restore(page, "localStorage");
    await page.goto(app.url + fragment(HALL));
    await app.expectText("Input", HALL.input);
    const drafts = await (await app.newTab()).listDrafts();
    for (const title of TITLES_B) await expect(drafts.filter({ hasText: title })).not.toHaveCount(0);
  });

  test("its link opens", async ({ app, page }) => {
    await page.goto(app.url + earlier.fragment);
    await expectTexts(app, textsIn(earlier.sessionStorage));
    await expect(app.headline).toHaveText("Cost 6");
  });
});
