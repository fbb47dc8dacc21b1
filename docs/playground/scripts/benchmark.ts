// Measures how long a painted cell of a 50×50 maze takes to show its new answer.

import { loadavg } from "node:os";

import { chromium, type JSHandle, type Page } from "@playwright/test";

import { Playground, type Size } from "../tests/playground";
import { MAZE } from "../tests/samples";
import { chromiumOptions } from "./browsers";
import { dist } from "./paths";
import { serve } from "./server";

const SIDE = 50;
const SIZE: Size = [SIDE, SIDE];

/** One corridor that winds through every second row, so that a gap in any wall shortens the route. */
function serpentine(): string {
  const wall = "#".repeat(SIDE - 1);
  const row = (index: number) => (index % 2 === 0 ? ".".repeat(SIDE) : index % 4 === 1 ? `${wall}.` : `.${wall}`);
  const text = Array.from({ length: SIDE }, (_, index) => row(index)).join("\n");
  return `S${text.slice(1, -1)}E\n`;
}

/** Starts to time the next press of the pointer, until the browser has drawn a frame with another answer. */
function timeNextPress(page: Page): Promise<JSHandle<{ milliseconds: Promise<number> }>> {
  return page.evaluateHandle(() => {
    const headline = document.querySelector(".verdict strong") as Element;
    const before = headline.textContent;
    const pressed = new Promise<Event>((resolve) => addEventListener("pointerdown", resolve, { once: true }));
    const milliseconds = pressed.then(async ({ timeStamp }) => {
      while (performance.now() < timeStamp + 10_000) {
        await new Promise(requestAnimationFrame);
        if (headline.textContent === before || !headline.textContent.startsWith("Cost")) continue;
        // A task that is queued in an animation frame runs once that frame is painted.
        await new Promise((resolve) => setTimeout(resolve));
        return performance.now() - timeStamp;
      }
      throw new Error("the answer did not change");
    });
    return { milliseconds };
  });
}

const server = await serve(dist);
const browser = await chromium.launch(chromiumOptions());
const app = new Playground(await browser.newPage({ viewport: { width: 1366, height: 768 } }), server.url);
await app.open({ rules: MAZE, input: serpentine() });
const load = loadavg()[0] ?? 0;

const times: number[] = [];
for (let row = 1; row < SIDE - 2; row += 2) {
  // The gap is closed again, so that each route has over a thousand steps.
  for (const tile of ["floor", "wall"]) {
    await app.chooseTile(tile);
    const spot = await app.locate(SIZE, [row, SIDE / 2]);
    const timer = await timeNextPress(app.page);
    await app.page.mouse.click(...spot);
    times.push(await timer.evaluate(({ milliseconds }) => milliseconds));
    await app.settled();
  }
}

const sorted = times.toSorted((own, other) => own - other);
const figures = { first: times[0], median: sorted[sorted.length >> 1], slowest: sorted.at(-1) };
console.log(`Chromium ${browser.version()}, load ${load.toFixed(2)}, ${times.length} painted cells`);
for (const [name, time = 0] of Object.entries(figures)) console.log(`${name}: ${time.toFixed(0)} ms`);
await browser.close();
await server.stop();
