// Draws a picture on a canvas, layer by layer.

import type { Figure, Picture, Point, Spread } from "../protocol";
import { cellOf, forEachCell, isSame, plus, rank } from "./cells";
import { figurePaint, groundFills, HAZARD_HUE, heatFill, type Paint, type Theme, tilePaints } from "./colors";
import type { Layout } from "./layout";
import { Pen } from "./pen";
import { drawRoute } from "./route";

/** Smaller cells have no text. */
const LEAST_UNIT_FOR_TEXT = 11;
/** On a large board, the start, the goal and the player are larger than their cells. */
const LEAST_MARK_UNIT = 14;

export interface Heat {
  spread: Spread;
  /** That of the board, without its margin. */
  size: Point;
  /** The place of the greatest cost that is shown. */
  reach: number;
}

export interface Scene {
  picture: Picture;
  /** The frame. A fraction puts the figures between two. */
  turn: number;
  /** How many of the steps are drawn in full. The others are faint. */
  stepsMade: number;
  heat?: Heat | undefined;
  cursor?: Point | undefined;
}

/** What a cell shows beneath the figures. */
interface Face extends Paint {
  symbol: string;
  /** Its least cost, once the search has reached it. */
  cost?: string | undefined;
  isFrontier?: boolean;
}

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
  for (const [turn, cell] of picture.wrecks) if (turn <= scene.stepsMade) drawWreck(pen, cell, turn <= scene.turn);
  for (const figure of picture.figures) if (!heat) drawFigure(pen, figure, scene);
  if (cursor) pen.outlineCell(cursor, theme.route, 3);
}

function cellFaces({ picture, turn, heat }: Scene, theme: Theme): Face[] {
  const { tiles, looks, hazards } = picture;
  const paints = tilePaints(tiles, theme);
  const grounds = looks.filter(([tile]) => tiles[tile]?.role === "ground").map(([, symbol]) => symbol);
  const fills = grounds.length > 1 ? groundFills(grounds, theme) : undefined;
  const byLook = looks.map(([tile, symbol]): Face => {
    const paint = paints[tile] as Paint;
    if (tiles[tile]?.role !== "ground") return { ...paint, symbol };
    const fill = heat ? undefined : fills?.get(symbol);
    return { ...paint, fill: fill ?? paint.fill, symbol: fills || /\d/.test(symbol) ? symbol : "" };
  });
  const faces = picture.cells.map((look) => byLook[look] as Face);
  for (const { symbol, frames } of hazards) {
    const covered = { fill: theme.tint(HAZARD_HUE, 1), ink: theme.ink, symbol };
    frames.forEach((first, index) => first <= turn && (faces[index] = covered));
  }
  if (heat) {
    const { costs, places } = heat.spread;
    forEachCell(picture, (cell, index) => {
      const place = places[rank(cell, heat.size) ?? -1] ?? Infinity;
      if (place > heat.reach) return;
      const fill = heatFill(place / Math.max(1, costs.length - 1), theme);
      const symbol = faces[index]?.symbol ?? "";
      faces[index] = { fill, ink: theme.ink, symbol, cost: costs[place], isFrontier: place === heat.reach };
    });
  }
  return faces;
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
    const hasLines = unit >= 6;
    for (let row = 0; row <= rows; row++) {
      const y = top + row * unit;
      if (hasLines || row % rows === 0)
        pen.line(
          [
            [left, y],
            [right, y],
          ],
          theme.line,
          1,
        );
      const name = row + origin[1];
      if (row < rows && name % every === 0) pen.text(String(name), [left - 10, y + unit / 2], 10, theme.faint);
    }
    for (let col = 0; col <= cols; col++) {
      const x = left + col * unit;
      if (hasLines || col % cols === 0)
        pen.line(
          [
            [x, top],
            [x, bottom],
          ],
          theme.line,
          1,
        );
      const name = col + origin[2];
      if (col < cols && name % every === 0) pen.text(String(name), [x + unit / 2, top - 8], 10, theme.faint);
    }
    if (levels > 1) pen.text(`level ${level}`, [(left + right) / 2, top - 25], 13, theme.ink);
  }
}

/** A start is a ring and a goal a diamond, so that they differ in more than colour. */
function drawEnds(pen: Pen, starts: Point[], goals: Point[]): void {
  const { layout, theme } = pen;
  const markUnit = (cells: Point[]) => (cells.length > 4 ? layout.unit : Math.max(layout.unit, LEAST_MARK_UNIT));
  const width = Math.max(2, layout.unit * 0.055);
  for (const cell of starts) pen.ring(layout.center(cell), markUnit(starts) * 0.36, theme.start, width);
  for (const cell of goals) {
    const [x, y] = layout.center(cell);
    const reach = markUnit(goals) * 0.44;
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
    pen.text(face.symbol, [x - unit * 0.31, y - unit * 0.31], unit * 0.24, face.ink, { room: unit * 0.36 });
}

function drawWreck(pen: Pen, cell: Point, isGone: boolean): void {
  const { layout, theme } = pen;
  if (isGone) pen.fillCell(cell, `${theme.ground}c0`);
  const [x, y] = layout.center(cell);
  const reach = layout.unit * 0.3;
  for (const side of [reach, -reach])
    pen.line(
      [
        [x - reach, y - side],
        [x + reach, y + side],
      ],
      theme.wreck,
      Math.max(1.5, layout.unit * 0.045),
    );
}

function drawFigure(pen: Pen, figure: Figure, { picture, turn }: Scene): void {
  const { layout, theme } = pen;
  const [before, after] = [cellOf(figure, Math.floor(turn)), cellOf(figure, Math.ceil(turn))];
  if (!after) return;
  const step = picture.steps[Math.floor(turn)];
  const glides = before && step && !step.isWarp && isSame(plus(step.from, step.travel), step.to);
  const { fill, ink } = figurePaint(figure, theme);
  const share = turn % 1;
  const center = (part: Point) => {
    const [to, from] = [layout.center(plus(after, part)), layout.center(plus(glides ? before : after, part))];
    return share ? ([from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share] as const) : to;
  };

  if (figure.role === "player") {
    const unit = Math.max(layout.unit, LEAST_MARK_UNIT);
    // A player without a symbol only picks up other figures.
    if (figure.symbol) pen.disc(center([0, 0, 0]), unit * 0.34, fill);
    else pen.ring(center([0, 0, 0]), unit * 0.46, fill, Math.max(2, unit * 0.07));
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
    pen.text(figure.symbol, center(part), Math.max(9, layout.unit * 0.4), ink, { room: layout.unit * 0.62 });
}
