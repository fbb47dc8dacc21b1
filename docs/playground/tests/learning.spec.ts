import { manual } from "../scripts/manual";
import { welcome } from "../src/welcome";
import { expect, test } from "./fixture";
import { MAZE } from "./samples";

test("the usual first changes to the opening maze have a route", async ({ app }) => {
  await app.open();
  for (const move of [
    "(2, 1) symmetric",
    "diagonal",
    "orthogonal, diagonal",
    "(0, 2) rotated",
    "orthogonal { repeat 1.. }",
    "orthogonal { repeat until blocked }",
  ]) {
    await app.write("Rules", welcome.rules.replace("move step orthogonal", `move step ${move}`));
    await app.settled();
    await expect(app.headline).toHaveText(/^Cost/);
  }
});

test("with no route, the reasons stand in a list, at their clause and on the board @main", async ({ app }) => {
  await app.open({ rules: `${MAZE}tile gate "G" { when dir == west }\n`, input: "S.GE\n" });
  await expect(app.reasons).toContainText(
    "This clause refuses 1 step of step. From (0, 1) to (0, 2), dir == west is false",
  );
  await expect(app.editor("Rules").locator(".cm-lintRange-info").first()).toContainText("dir");
  await expect.poll(() => app.colorOf([1, 4], [0, 2])).toBe("193,18,31,255");

  await app.write("Rules", MAZE.replace("step orthogonal", "knight"));
  await app.write("Input", "S.E");
  await expect(app.reasons).toContainText("The moves reach 1 of 3 open cells");
  await expect(app.problems).toContainText("goes nowhere");
});

test("the manual is fetched when it is opened, and its links lead to pages and puzzles @main", async ({
  app,
  page,
}) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  await app.open();
  expect(fetched.join()).not.toContain("manual");
  await app.button("Manual").click();
  await page.locator(".manual").getByRole("button", { name: "The rule language" }).click();
  await page.locator(".manual").getByRole("button", { name: "estimate" }).first().click();
  await expect(page.getByRole("heading", { name: "Estimates" })).toBeInViewport();
  await page.getByRole("navigation").getByRole("button", { name: "Recipes" }).click();
  await app.button("queen").click();
  await expect.poll(() => app.text("Rules")).toContain("repeat 1..");
});

for (const [file, title] of [
  ["tutorial.md", "Tutorial"],
  ["recipes.md", "Recipes"],
  ["language.md", "Reference"],
] as const) {
  test(`each example in ${title} runs with one click`, async ({ app, page }) => {
    const count = manual()[file]?.filter((content) => typeof content === "object" && "code" in content).length ?? 0;
    expect(count).toBeGreaterThan(5);
    await app.open();
    for (let index = 0; index < count; index++) {
      await app.button("Manual").click();
      if (index === 0) await page.getByRole("navigation").getByRole("button", { name: title }).click();
      await page.locator(".example button").nth(index).dispatchEvent("click");
      await expect(page.getByRole("dialog")).toBeHidden();
      await app.settled();
      await expect(app.headline).toHaveText(/^(Cost|No route|Solved)/);
    }
  });
}
