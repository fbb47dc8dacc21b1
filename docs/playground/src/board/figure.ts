import type { Figure, Point } from "../protocol";
import { cellOf, isSame, plus } from "./cells";
import { figurePaint } from "./colors";
import type { Pixel } from "./layout";
import { LEAST_MARK_UNIT, LEAST_UNIT_FOR_TEXT, type Pen } from "./pen";
import type { Scene } from "./scene";

export function drawFigure(pen: Pen, figure: Figure, { picture, turn }: Scene): void {
  const { layout, theme } = pen;
  const [before, after] = [cellOf(figure, Math.floor(turn)), cellOf(figure, Math.ceil(turn))];
  if (!after) return;
  const step = picture.steps[Math.floor(turn)];
  const glides = before && step && !step.isWarp && isSame(plus(step.from, step.travel), step.to);
  const { fill, ink } = figurePaint(figure, picture.tiles, theme);
  const share = turn % 1;
  const center = (part: Point) => {
    const [to, from] = [layout.center(plus(after, part)), layout.center(plus(glides ? before : after, part))];
    return share ? ([from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share] as const) : to;
  };

  if (figure.role === "player") {
    const unit = Math.max(layout.side(after), LEAST_MARK_UNIT);
    // A player without a symbol only picks up other figures.
    if (figure.symbol) pen.disc(center([0, 0, 0]), unit * 0.34, fill);
    else pen.ring(center([0, 0, 0]), unit * 0.46, fill, Math.max(2, unit * 0.07));
    const [, row = 0, col = 0] = figure.headings.findLast(([since]) => since <= Math.ceil(turn))?.[1] ?? [];
    if (row !== 0 || col !== 0) {
      const [x, y] = center([0, 0, 0]);
      const at = (angle: number, length: number): Pixel => [
        x + Math.cos(Math.atan2(row, col) + angle) * unit * length,
        y + Math.sin(Math.atan2(row, col) + angle) * unit * length,
      ];
      pen.line([at(-0.5, 0.33), at(0, 0.5), at(0.5, 0.33)], fill, Math.max(2, unit * 0.09));
    }
  } else {
    const parts = new Set(figure.shape.map(String));
    for (const part of figure.shape) {
      // A square that reaches into the next part joins the two.
      const reach = (side: Point) => (parts.has(String(plus(part, side))) ? 1 : 0);
      pen.block(center(part), reach([0, 0, 1]), 0, fill);
      pen.block(center(part), 0, reach([0, 1, 0]), fill);
    }
  }
  if (layout.unit < LEAST_UNIT_FOR_TEXT) return;
  for (const part of figure.shape)
    pen.text(figure.symbol, center(part), Math.max(9, layout.side(after) * 0.4), ink, { room: layout.unit * 0.62 });
}
