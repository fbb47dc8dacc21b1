// Draws a route as a line with an arrowhead on each move.

import type { Arrow, Point } from "../protocol";
import { isSame, plus } from "./cells";
import type { Layout, Pixel } from "./layout";
import type { Pen } from "./pen";

/** Smaller cells have no room for an arrowhead each. */
const LEAST_UNIT_FOR_HEADS = 16;
/** A way that is taken in both directions keeps this part of a cell to the right, so that both show. */
const LANE = 0.13;
/** A warp bows by this part of its length. */
const BOW = 0.14;

/** A move, or the part of it on one side of an edge that wraps. */
interface Leg {
  /** The place of its step in the route. */
  step: number;
  from: Point;
  to: Point;
  isWarp: boolean;
  /** Its direction, of length 1. */
  ahead: Pixel;
  /** How far it lies to the right of the cells' middles. */
  aside: number;
}

function legsOf(steps: Arrow[], layout: Layout): Leg[] {
  const key = (from: Point, to: Point) => `${from.join()} ${to.join()}`;
  const ways = new Set(steps.map(({ from, to, destroys }) => (destroys ? "" : key(from, to))));
  const legs: Leg[] = [];
  steps.forEach((arrow, step) => {
    if (arrow.destroys) return;
    const { from, to, travel } = arrow;
    const isWarp = arrow.isWarp || from[0] !== to[0];
    const aside = !isWarp && ways.has(key(to, from)) ? layout.unit * LANE : 0;
    const add = (from: Point, to: Point) => {
      const [tail, tip] = [layout.center(from), layout.center(to)];
      const [x, y] = [tip[0] - tail[0], tip[1] - tail[1]];
      const length = Math.hypot(x, y);
      if (length > 0) legs.push({ step, from, to, isWarp, ahead: [x / length, y / length], aside });
    };
    if (isWarp || isSame(plus(from, travel), to)) {
      add(from, to);
    } else {
      add(from, plus(from, travel));
      add(plus(to, [0, -travel[1], -travel[2]]), to);
    }
  });
  return legs;
}

function moved([x, y]: Pixel, { ahead: [dx, dy] }: Leg, ahead: number, aside: number): Pixel {
  return [x + dx * ahead - dy * aside, y + dy * ahead + dx * aside];
}

/** Where a leg's line ends at a cell: on the line of the other leg there, unless the two are nearly parallel. */
function joint(center: Pixel, own: Leg, other: Leg | undefined): Pixel {
  const [x, y] = other?.ahead ?? own.ahead;
  const [sine, cosine] = [own.ahead[0] * y - own.ahead[1] * x, own.ahead[0] * x + own.ahead[1] * y];
  const ahead = other && Math.abs(sine) > 0.5 ? (own.aside * cosine - other.aside) / sine : 0;
  return moved(center, own, ahead, own.aside);
}

export function drawRoute(pen: Pen, steps: Arrow[], stepsMade: number): void {
  const { layout, theme, context } = pen;
  const legs = legsOf(steps, layout);
  const width = Math.min(5, Math.max(2, layout.unit * 0.09));
  const head = layout.unit < LEAST_UNIT_FOR_HEADS ? 0 : Math.min(8, layout.unit * 0.13);

  const drawLegs = (isWanted: (leg: Leg) => boolean, color: string) => {
    const [solid, dashed, heads] = [new Path2D(), new Path2D(), new Path2D()];
    legs.forEach((leg, index) => {
      if (!isWanted(leg)) return;
      const [previous, next] = [legs[index - 1], legs[index + 1]];
      const before = previous && isSame(previous.to, leg.from) ? previous : undefined;
      const [from, to] = [layout.center(leg.from), layout.center(leg.to)];
      const [tail, tip] = [
        joint(from, leg, before),
        joint(to, leg, next && isSame(leg.to, next.from) ? next : undefined),
      ];
      const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
      const bow = leg.isWarp ? BOW * length : 0;
      const path = leg.isWarp ? dashed : solid;
      // One long line is much quicker to draw than many short ones.
      const goesOn = before && isWanted(before) && before.isWarp === leg.isWarp;
      if (!goesOn) path.moveTo(...(before ? joint(from, before, leg) : tail));
      path.lineTo(...tail);
      if (leg.isWarp) path.quadraticCurveTo(...moved(from, leg, length / 2, 2 * bow), ...tip);
      else path.lineTo(...tip);
      if (head === 0) return;
      const point = moved(from, leg, (length + head) / 2, leg.aside + bow);
      heads.moveTo(...moved(point, leg, -head, -0.7 * head));
      heads.lineTo(...point);
      heads.lineTo(...moved(point, leg, -head, 0.7 * head));
    });
    context.strokeStyle = color;
    context.lineWidth = width;
    context.stroke(solid);
    context.stroke(heads);
    context.setLineDash([width, width * 2.2]);
    context.stroke(dashed);
    context.setLineDash([]);
  };
  drawLegs(({ step }) => step >= stepsMade, `color-mix(in srgb, ${theme.route} 35%, ${theme.ground})`);
  drawLegs(({ step }) => step < stepsMade, theme.route);
}
