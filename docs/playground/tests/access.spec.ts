import AxeBuilder from "@axe-core/playwright";
import type { Locator } from "@playwright/test";

import { expect, test } from "./fixture";
import { HALL, MAZE, PHONE } from "./samples";

for (const [device, viewport] of Object.entries({ laptop: { width: 1366, height: 768 }, phone: PHONE })) {
  for (const colorScheme of ["light", "dark"] as const) {
    test(`each view fits a ${device} and passes the accessibility checks, in ${colorScheme}`, async ({ app, page }) => {
      await page.setViewportSize(viewport);
      await page.emulateMedia({ colorScheme });
      await app.open({ ...HALL, rules: `# A hall\n${MAZE}let spare = 3` });
      const red = await page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
      expect(red < 128).toBe(colorScheme === "dark");
      const check = async () => {
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
        const { violations } = await new AxeBuilder({ page }).analyze();
        expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
      };
      for (const view of ["Paint", "Route", "Search", "Play"] as const) {
        await app.show(view);
        await expect(app.board).toBeInViewport({ ratio: 1 });
        await check();
      }
      await app.button("Manual").click();
      await expect(page.getByRole("heading", { name: "Tutorial" })).toBeVisible();
      await check();
      await page.keyboard.press("Escape");
      await app.append("Rules", "4");
      await expect(await app.listDrafts()).toHaveCount(1);
      await check();
    });
  }
}

test("the keyboard alone opens a puzzle, paints it, plays it and gets through the editors", async ({ app, page }) => {
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const tabTo = async (target: Locator) => {
    const isFocused = () => target.evaluate((element) => element === document.activeElement);
    for (let count = 0; count < 80 && !(await isFocused()); count++) await press("Tab");
    await expect(target).toBeFocused();
  };
  await app.open();
  await tabTo(app.button("Puzzles"));
  await press("Enter");
  await tabTo(app.button(/^maze /));
  await press("Enter");
  await tabTo(app.editor("Input"));
  await press("ControlOrMeta+a");
  await page.keyboard.type("S.E\n...");
  await expect(app.headline).toHaveText("Cost 2");

  await tabTo(app.board);
  await press("ArrowRight", "ArrowRight");
  await expect(app.controls).toContainText("At row 0, col 1: floor");
  await press("Space");
  await expect(app.headline).toHaveText("Cost 4");
  await tabTo(page.getByRole("tab", { name: "Paint" }));
  await press("ArrowLeft", "Enter");
  await press("ArrowDown", "ArrowRight", "ArrowRight", "ArrowUp");
  await expect(app.caption).toContainText("You reached the goal at cost 4");
});

test.describe("on a touch screen", () => {
  test.use({ viewport: PHONE, hasTouch: true, isMobile: true });

  test("a tap paints, and a tap moves", async ({ app, page }) => {
    await app.open(HALL);
    await page.touchscreen.tap(...(await app.locate([2, 5], [0, 1])));
    await expect(app.headline).toHaveText("Cost 6");
    await app.show("Play");
    await page.touchscreen.tap(...(await app.locate([2, 5], [1, 0])));
    await expect(app.caption).toContainText("your cost 1");
  });
});
