// The page as a user sees it, for the tests and the benchmark.

import { deflateRawSync } from "node:zlib";

import { expect, type Locator, type Page } from "@playwright/test";

import { Layout } from "../src/board/layout";
import type { Texts } from "../src/protocol";

export type Size = readonly [rows: number, cols: number];
type Spot = readonly [row: number, col: number];

/** It follows the manual, and shares no code with the page. */
export function fragment(content: unknown): string {
  return `#v1=${deflateRawSync(JSON.stringify(content)).toString("base64url")}`;
}

export class Playground {
  readonly reasons: Locator;
  readonly headline: Locator;
  readonly verdict: Locator;
  readonly output: Locator;
  readonly problems: Locator;
  readonly board: Locator;
  readonly caption: Locator;
  readonly controls: Locator;
  readonly moves: Locator;

  constructor(
    readonly page: Page,
    readonly url: string,
  ) {
    this.verdict = page.locator(".verdict");
    this.headline = this.verdict.locator("strong");
    this.output = page.getByRole("region", { name: "Output" });
    this.problems = page.getByRole("list", { name: "Problems" });
    this.reasons = page.getByRole("list", { name: "Why there is no route" });
    this.board = page.locator(".board");
    this.caption = page.locator(".caption");
    this.controls = page.locator(".controls");
    this.moves = page.getByRole("group", { name: "Legal moves" }).getByRole("button");
  }

  /** Opens the page, by a link if there are texts. */
  async open(texts?: Texts): Promise<void> {
    await this.page.goto(this.url + (texts ? fragment(texts) : ""));
    await expect(this.page).toHaveURL(this.url);
    await this.settled();
  }

  /** Waits until no work is under way. */
  async settled(): Promise<void> {
    await expect(this.verdict).toBeVisible();
    await expect(this.page.locator('[aria-busy="true"]')).toHaveCount(0);
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async choosePuzzle(name: string): Promise<void> {
    await this.button("Puzzles").click();
    await this.button(new RegExp(`^${name} `)).click();
    await expect(this.page.getByRole("dialog")).toBeHidden();
    await this.settled();
  }

  /** Opens the page in another tab of the same browser. */
  async newTab(texts?: Texts): Promise<Playground> {
    const tab = new Playground(await this.page.context().newPage(), this.url);
    await tab.open(texts);
    return tab;
  }

  async listDrafts(): Promise<Locator> {
    await this.button("Drafts").click();
    return this.page.getByRole("dialog", { name: "Drafts" }).getByRole("listitem");
  }

  /** Opens the one draft whose entry has this text. */
  async openDraft(text: string): Promise<void> {
    await (await this.listDrafts()).getByRole("button").filter({ hasText: text }).click();
    await this.settled();
  }

  async chooseTile(name: string): Promise<void> {
    await this.page.getByRole("group", { name: "Tiles" }).getByRole("button", { name }).click();
  }

  async show(view: "Paint" | "Route" | "Search" | "Play"): Promise<void> {
    await this.page.getByRole("tab", { name: view }).click();
    await this.settled();
  }

  editor(name: "Rules" | "Input"): Locator {
    return this.page.getByRole("textbox", { name, exact: true });
  }

  /** Replaces an editor's text. */
  async write(name: "Rules" | "Input", text: string): Promise<void> {
    await this.editor(name).press("ControlOrMeta+a");
    // In an ordinary Firefox, Playwright only imitates inserting a text, and not faithfully.
    const isFirefox = this.page.context().browser()?.browserType().name() === "firefox";
    await this.page.keyboard[isFirefox ? "type" : "insertText"](text);
  }

  async typeSize(name: "Rows" | "Columns", size: number): Promise<void> {
    await this.page.getByLabel(name).press("ControlOrMeta+a");
    await this.page.keyboard.type(String(size));
  }

  /** Types at the end of an editor's text. */
  async append(name: "Rules" | "Input", text: string): Promise<void> {
    await this.editor(name).press("ControlOrMeta+End");
    await this.page.keyboard.type(text);
  }

  /** An editor holds only the lines near its view, so this is for short texts. */
  async text(name: "Rules" | "Input"): Promise<string> {
    return (await this.editor(name).locator(".cm-line").allTextContents()).join("\n");
  }

  async expectText(name: "Rules" | "Input", text: string): Promise<void> {
    await expect.poll(() => this.text(name)).toBe(text);
  }

  /** The middle of a cell, in the window. */
  async locate([rows, cols]: Size, [row, col]: Spot, isStaggered = false): Promise<[x: number, y: number]> {
    const box = await this.board.locator("canvas").boundingBox();
    if (!box) throw new Error("no board is shown");
    const [x, y] = new Layout([0, 0, 0], [1, rows, cols], box.width, box.height, isStaggered).center([0, row, col]);
    return [box.x + x, box.y + y];
  }

  async clickCell(size: Size, spot: Spot): Promise<void> {
    await this.page.mouse.click(...(await this.locate(size, spot)));
  }

  /** The colour just inside a cell's top left corner. */
  async colorOf(size: Size, spot: Spot): Promise<string> {
    const [[x, y], [right]] = [await this.locate(size, spot), await this.locate(size, [spot[0], spot[1] + 0.4])];
    return this.board.locator("canvas").evaluate(
      (canvas: HTMLCanvasElement, [x, y]) => {
        const { left, top } = canvas.getBoundingClientRect();
        return String(canvas.getContext("2d")?.getImageData(x - left, y - top, 1, 1).data);
      },
      [2 * x - right, y + x - right] as const,
    );
  }

  /** What the canvas shows, for telling whether that has changed. */
  async pixels(): Promise<string> {
    return this.board.locator("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  }
}
