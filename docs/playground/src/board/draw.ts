// Draws a picture on a canvas, layer by layer.

import type { Explanation, Point } from "../protocol";
import { forEachCell } from "./cells";
import type { Theme } from "./colors";
import { cellFaces, type Face } from "./faces";
import { drawFigure } from "./figure";
import type { Layout } from "./layout";
import { LEAST_MARK_UNIT, LEAST_UNIT_FOR_TEXT, Pen } from "./pen";
import { drawRoute } from "./route";
import type { Scene } from "./scene";

export function draw(context: CanvasRenderingContext2D, layout: Layout, theme: Theme, scene: Scene): void {
  const pen = new Pen(context, layout, theme);
  const { picture, heat, cursor } = scene;
  const faces = cellFaces(scene, theme);
  forEachCell(picture, (cell, index) => pen.fillCell(cell, faces[index]?.fill ?? theme.ground));
  drawFrames(pen);
  if (heat) forEachCell(picture, (cell, index) => faces[index]?.isFrontier && pen.outlineCell(cell, theme.ink));
  drawEnds(pen, heat?.spread.from ? [heat.spread.from] : picture.starts, picture.goals);
  drawRoute(pen, picture.steps, scene.stepsMade);
  if (layout.unit >= LEAST_UNIT_FOR_TEXT) forEachCell(picture, (cell, index) => drawLabel(pen, cell, faces[index]));
  // The whole route shows all that it destroys.
  const changed = new Map(
    picture.changes.flatMap(([turn, cell]) => (turn <= scene.turn ? [[String(cell), turn]] : [])),
  );
  for (const [turn, cell] of picture.wrecks)
    if (turn <= scene.stepsMade && turn >= (changed.get(String(cell)) ?? 0)) drawWreck(pen, cell, turn <= scene.turn);
  for (const figure of picture.figures) if (!heat) drawFigure(pen, figure, scene);
  if (!heat) drawWanted(pen, scene);
  if (scene.explanation) drawExplanation(pen, scene.explanation);
  if (cursor) pen.outlineCell(cursor, theme.route, 3);
}

/** Each level's grid lines, coordinates and name. */
function drawFrames(pen: Pen): void {
  const { layout, theme } = pen;
  const { unit, origin } = layout;
  const [levels, rows, cols] = layout.extent;
  const every = [1, 2, 5, 10, 20, 50, 100].find((count) => count * unit >= 22) ?? Infinity;
  for (let level = 0; level < levels; level++) {
    const [left, top] = layout.corner(level);
    const [right, bottom] = [left + cols * unit, top + rows * unit];
    const hasLine = (index: number, count: number) => !layout.isStaggered && (unit >= 6 || index % count === 0);
    for (let row = 0; row <= rows; row++) {
      if (hasLine(row, rows)) pen.segment([left, top + row * unit], [right, top + row * unit], theme.line, 1);
      const name = row + origin[1];
      if (row < rows && name % every === 0)
        pen.text(String(name), [left - 10, layout.center([level, name, 0])[1]], 10, theme.faint);
    }
    for (let col = 0; col <= cols; col++) {
      const x = left + col * unit;
      if (hasLine(col, cols)) pen.segment([x, top], [x, bottom], theme.line, 1);
      const name = col + origin[2];
      if (col < cols && name % every === 0) pen.text(String(name), [x + unit / 2, top - 8], 10, theme.faint);
    }
    if (levels > 1) pen.text(`level ${level}`, [(left + right) / 2, top - 25], 13, theme.ink);
  }
}

/** A start is a ring and a goal a diamond, so that they differ in more than colour. */
function drawEnds(pen: Pen, starts: Point[], goals: Point[]): void {
  const { layout, theme } = pen;
  const markUnit = (cell: Point, all: Point[]) => Math.max(layout.side(cell), all.length > 4 ? 0 : LEAST_MARK_UNIT);
  const width = Math.max(2, layout.unit * 0.055);
  for (const cell of starts) pen.ring(layout.center(cell), markUnit(cell, starts) * 0.36, theme.start, width);
  for (const cell of goals) {
    const [x, y] = layout.center(cell);
    const reach = markUnit(cell, goals) * 0.44;
    pen.line(
      [
        [x, y - reach],
        [x + reach, y],
        [x, y + reach],
        [x - reach, y],
        [x, y - reach],
      ],
      theme.goal,
      width,
    );
  }
}

/** In a corner, where a figure on the cell does not hide it. */
function drawWanted(pen: Pen, { picture }: Scene): void {
  const { unit } = pen.layout;
  for (const [cell, symbol] of picture.wanted) {
    const [x, y] = pen.layout.center(cell);
    pen.badge([x + unit * 0.32, y + unit * 0.32], unit * 0.17, symbol, pen.theme.goal);
  }
}

function drawExplanation(pen: Pen, { reached, reasons }: Explanation): void {
  const { layout, theme } = pen;
  const beside = (cell: Point, by: number) =>
    layout.center(cell).map((at) => at + by * layout.unit) as [number, number];
  for (const cell of reached)
    pen.ring(beside(cell, 0.33), layout.unit * 0.03, theme.route, Math.max(1.5, layout.unit * 0.08));
  for (const { number, cells } of reasons.toReversed())
    for (const cell of cells) pen.badge(beside(cell, -0.26), layout.unit * 0.22, String(number), theme.wreck);
}

function drawLabel(pen: Pen, cell: Point, face: Face | undefined): void {
  if (!face) return;
  const { unit } = pen.layout;
  const [x, y] = pen.layout.center(cell);
  const style = { room: unit * 0.8, halo: face.fill };
  if (face.cost === undefined) {
    pen.text(face.symbol, [x, y], Math.max(9, unit * 0.4), face.ink, style);
    return;
  }
  pen.text(face.cost, [x, y], Math.max(8, unit * 0.36), face.ink, style);
  if (unit >= 26)
    pen.text(face.symbol, [x - unit * 0.32, y - unit * 0.33], unit * 0.21, face.ink, { room: unit * 0.3 });
}

function drawWreck(pen: Pen, cell: Point, isGone: boolean): void {
  const { layout, theme } = pen;
  if (isGone) pen.fillCell(cell, `${theme.ground}c0`);
  const [x, y] = layout.center(cell);
  const reach = layout.unit * 0.3;
  for (const side of [reach, -reach])
    pen.segment([x - reach, y - side], [x + reach, y + side], theme.wreck, Math.max(1.5, layout.unit * 0.045));
}
