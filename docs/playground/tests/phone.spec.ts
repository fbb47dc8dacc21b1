import { expect, test } from "./fixture";

test.use({ viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });

test("the answer and Undo stay in view while the rules are edited", async ({ app }) => {
  await app.open();
  await app.append("Rules", "limit 3");
  await expect(app.headline).toHaveText("No route");
  for (const part of [app.headline, app.button("Undo"), app.button("Limits")])
    await expect(part).toBeInViewport({ ratio: 1 });
});

test("the controls are in view under a tall board, and markers are large enough to tap", async ({ app, page }) => {
  const row = ".".repeat(20);
  await app.open({ rules: 'extends "maze"', input: `E${row}\n${`.${row}\n`.repeat(25)}${row}S\n` });
  for (const view of ["Route", "Search"] as const) {
    await app.show(view);
    await expect(page.getByRole("slider")).toBeInViewport({ ratio: 1 });
  }
  await app.show("Play");
  for (const name of ["Take back", "Hint"]) await expect(app.button(name)).toBeInViewport({ ratio: 1 });
  const marker = app.board.getByRole("button").first();
  await expect(marker).toBeInViewport({ ratio: 1 });
  expect((await marker.boundingBox())?.width).toBeGreaterThanOrEqual(24);
  await marker.tap();
  await expect(app.caption).toContainText("your cost 1");
});
