// Draws a route as a line with an arrowhead on each move.

import type { Arrow, Point } from "../protocol";
import { isSame, plus } from "./cells";
import type { Pixel } from "./layout";
import type { Pen } from "./pen";

/** Smaller cells have no room for an arrowhead each. */
const LEAST_UNIT_FOR_HEADS = 16;

export function drawRoute(pen: Pen, steps: Arrow[], stepsMade: number): void {
  const key = (from: Point, to: Point) => `${String(from)} ${String(to)}`;
  const made = new Set(steps.map(({ from, to, destroys }) => (destroys ? "" : key(from, to))));
  const drawSteps = (some: Arrow[], color: string) => {
    for (const step of some) if (!step.destroys) drawMove(pen, step, color, made.has(key(step.to, step.from)));
  };
  drawSteps(steps.slice(stepsMade), `color-mix(in srgb, ${pen.theme.route} 28%, ${pen.theme.ground})`);
  drawSteps(steps.slice(0, stepsMade), pen.theme.route);
}

function drawMove(pen: Pen, { from, to, travel, isWarp }: Arrow, color: string, isTwoWay: boolean): void {
  const { layout, context } = pen;
  const width = Math.min(5, Math.max(2, layout.unit * 0.09));
  const arrow = (tail: Pixel, tip: Pixel, bend: number) => {
    const length = Math.hypot(tip[0] - tail[0], tip[1] - tail[1]);
    if (length === 0) return;
    const [dx, dy] = [(tip[0] - tail[0]) / length, (tip[1] - tail[1]) / length];
    /** So far along the move from its tail, and so far to its right. */
    const at = (ahead: number, aside: number): Pixel => [
      tail[0] + dx * ahead - dy * aside,
      tail[1] + dy * ahead + dx * aside,
    ];
    // A way that is taken in both directions bows to the right, so that both show.
    const bow = bend * length || (isTwoWay ? layout.unit * 0.14 : 0);
    context.setLineDash(bend ? [width, width * 2.2] : []);
    context.beginPath();
    context.moveTo(...tail);
    context.quadraticCurveTo(...at(length / 2, 2 * bow), ...tip);
    pen.stroke(color, width);
    context.setLineDash([]);
    if (layout.unit < LEAST_UNIT_FOR_HEADS) return;
    const head = Math.min(8, layout.unit * 0.13);
    const middle = length / 2 + head / 2;
    pen.line(
      [at(middle - head, bow - head * 0.8), at(middle, bow), at(middle - head, bow + head * 0.8)],
      color,
      width * 0.8,
    );
  };

  const [tail, tip] = [layout.center(from), layout.center(to)];
  if (isWarp || from[0] !== to[0]) {
    arrow(tail, tip, 0.14);
  } else if (isSame(plus(from, travel), to)) {
    arrow(tail, tip, 0);
  } else {
    // It leaves by one edge, and comes back by the opposite one.
    arrow(tail, layout.center(plus(from, travel)), 0);
    arrow(layout.center(plus(to, [0, -travel[1], -travel[2]])), tip, 0);
  }
}
