import { expect, test } from "./fixture";
import type { Playground } from "./playground";
import { HALL, PHONE } from "./samples";

type Pixel = [x: number, y: number];

/** Cells are painted in order, so once a later symbol has been refused, no paint is still to come. */
async function expectInput(app: Playground, input: string): Promise<void> {
  await app.board.press("ArrowRight");
  await app.board.press("?");
  await expect(app.controls.getByRole("alert")).toContainText("?");
  expect(await app.text("Input")).toBe(input);
}

/** Opens the menu, scrolled so that the maze's button covers a floor cell of the maze. Gives that place. */
async function menuOverFloor(app: Playground): Promise<{ at: Pixel; input: string }> {
  await app.open();
  await app.choosePuzzle("maze");
  const input = await app.text("Input");
  const rows = input.trimEnd().split("\n");
  const row = rows.findIndex((cells) => cells.includes("."));
  const at = await app.locate([rows.length, rows[0]?.length ?? 0], [row, rows[row]?.indexOf(".") ?? 0]);
  await app.button("Puzzles").click();
  await app.button(/^maze /).evaluate((button, y) => {
    const { top, height } = button.getBoundingClientRect();
    button.closest("dialog")?.scrollBy(0, top + height / 2 - y);
  }, at[1]);
  return { at, input };
}

test.describe("with a mouse", () => {
  test.use({ viewport: PHONE });

  test("a double click in the menu does not paint, and the next click does", async ({ app, page }) => {
    const { at, input } = await menuOverFloor(app);
    await page.mouse.click(...at);
    await expect(page.getByRole("dialog")).toBeHidden();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await expectInput(app, input);
    await app.chooseTile("wall");
    await page.mouse.click(...at);
    await app.expectText("Input", input.replace(".", "#"));
  });

  test("a click that closes Limits, or opens the context menu, does not paint", async ({ app, page }) => {
    await app.open(HALL);
    await app.button("Limits").click();
    await app.clickCell([2, 5], [1, 0]);
    await expect(page.getByLabel("Memory")).toBeHidden();
    await page.keyboard.down("Control");
    await app.clickCell([2, 5], [1, 1]);
    await page.keyboard.up("Control");
    await expectInput(app, HALL.input);
  });

  test("a click paints one cell, even if the board moves under it", async ({ app, page }) => {
    await app.open(HALL);
    await app.button("Share").click();
    await expect(page.getByRole("textbox", { name: "Link" })).toBeVisible();
    const [x, y] = await app.locate([2, 5], [0, 2]);
    await page.mouse.move(x, y);
    await page.mouse.down();
    await expect(page.getByRole("textbox", { name: "Link" })).toBeHidden();
    await page.mouse.move(x + 1, y);
    await page.mouse.up();
    await app.settled();
    await expectInput(app, "S.#.E\n.....\n");
  });
});

test.describe("with fingers", () => {
  test.use({ viewport: PHONE, hasTouch: true, isMobile: true });

  /** Each frame holds the places of the fingers that are down. Its time is given, so that load does not change it. */
  async function touch(app: Playground, ...frames: Pixel[][]): Promise<void> {
    const session = await app.page.context().newCDPSession(app.page);
    const began = Date.now() / 1000;
    for (const [index, fingers] of frames.entries()) {
      const added = fingers.length - (frames[index - 1]?.length ?? 0);
      await session.send("Input.dispatchTouchEvent", {
        type: added > 0 ? "touchStart" : added < 0 ? "touchEnd" : "touchMove",
        touchPoints: fingers.map(([x, y], id) => ({ x, y, id })),
        timestamp: began + index * 0.06,
      });
    }
  }

  /** The first finger has moved by the time that the second comes down. */
  async function pinch(app: Playground): Promise<void> {
    const [x, y] = await app.locate([2, 5], [1, 2]);
    const apart = (gap: number): Pixel[] => [
      [x - gap, y],
      [x + gap, y],
    ];
    await touch(app, [[x - 10, y]], [[x - 20, y]], apart(20), apart(50), apart(90), []);
  }

  async function swipeAlongRow(app: Playground): Promise<void> {
    const cells = await Promise.all([0, 1, 2].map((col) => app.locate([2, 5], [1, col])));
    await touch(app, ...cells.map((cell) => [cell]), []);
  }

  test("a swipe scrolls, and does not paint", async ({ app, page }) => {
    await app.open(HALL);
    const [x, y] = await app.locate([2, 5], [1, 3]);
    await touch(app, [[x, y]], [[x, y - 40]], [[x, y - 80]], []);
    await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);
    await expectInput(app, HALL.input);
  });

  test("a swipe paints only where that is chosen", async ({ app, page }) => {
    await app.open(HALL);
    const [x, y] = await app.locate([2, 5], [0, 3]);
    await touch(app, [[x, y]], [[x - 50, y]], [[x - 100, y]], []);
    await expectInput(app, HALL.input);
    await page.getByLabel("A swipe paints").check();
    await swipeAlongRow(app);
    await app.expectText("Input", "S...E\n###..\n");
    await app.button("Undo").click();
    await app.expectText("Input", HALL.input);
  });

  for (const swipePaints of [false, true]) {
    test(`a pinch zooms and does not paint, while a swipe ${swipePaints ? "paints" : "scrolls"}`, async ({
      app,
      page,
    }) => {
      await app.open(HALL);
      await page.getByLabel("A swipe paints").setChecked(swipePaints);
      await pinch(app);
      await expect.poll(() => page.evaluate(() => visualViewport?.scale)).toBeGreaterThan(1);
      await expectInput(app, HALL.input);
    });
  }

  test("a double tap in the menu does not paint", async ({ app, page }) => {
    const { at, input } = await menuOverFloor(app);
    const session = await page.context().newCDPSession(page);
    const began = Date.now() / 1000;
    const tap = async (timestamp: number) => {
      await session.send("Input.dispatchTouchEvent", {
        type: "touchStart",
        touchPoints: [{ x: at[0], y: at[1] }],
        timestamp,
      });
      await session.send("Input.dispatchTouchEvent", {
        type: "touchEnd",
        touchPoints: [],
        timestamp: timestamp + 0.02,
      });
    };
    await tap(began);
    await expect(page.getByRole("dialog")).toBeHidden();
    await tap(began + 0.2);
    await expectInput(app, input);
  });
});
