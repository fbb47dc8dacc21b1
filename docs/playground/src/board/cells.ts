// Finding things in a picture.

import type { Figure, Picture, Point } from "../protocol";

export function isSame(own: Point, other: Point): boolean {
  return own[0] === other[0] && own[1] === other[1] && own[2] === other[2];
}

export function plus(cell: Point, offset: Point): Point {
  return [cell[0] + offset[0], cell[1] + offset[1], cell[2] + offset[2]];
}

/** A cell's place in reading order, if it is within a box of this size. */
export function rank([level, row, col]: Point, [levels, rows, cols]: Point): number | undefined {
  const isInside = level >= 0 && level < levels && row >= 0 && row < rows && col >= 0 && col < cols;
  return isInside ? (level * rows + row) * cols + col : undefined;
}

export function forEachCell({ origin, extent }: Picture, visit: (cell: Point, index: number) => void): void {
  let index = 0;
  for (let level = 0; level < extent[0]; level++)
    for (let row = 0; row < extent[1]; row++)
      for (let col = 0; col < extent[2]; col++) visit(plus(origin, [level, row, col]), index++);
}

/** A cell's place among those that are shown, or -1. */
export function indexOf({ origin, extent }: Picture, cell: Point): number {
  return rank([cell[0] - origin[0], cell[1] - origin[1], cell[2] - origin[2]], extent) ?? -1;
}

export function lookAt(picture: Picture, cell: Point): Picture["looks"][number] | undefined {
  return picture.looks[picture.cells[indexOf(picture, cell)] ?? -1];
}

/** Where a figure is after a turn, if it is on the board then. */
export function cellOf({ track, end }: Figure, turn: number): Point | undefined {
  return end !== null && end <= turn ? undefined : track.findLast(([since]) => since <= turn)?.[1];
}

/** The topmost figure that covers a cell after a turn. */
export function figureAt({ figures }: Picture, cell: Point, turn: number): Figure | undefined {
  return figures.findLast((figure) => {
    const own = cellOf(figure, turn);
    return own && figure.shape.some((part) => isSame(plus(own, part), cell));
  });
}

export const ARROW_KEYS: Partial<Record<string, Point>> = {
  ArrowUp: [0, -1, 0],
  ArrowDown: [0, 1, 0],
  ArrowLeft: [0, 0, -1],
  ArrowRight: [0, 0, 1],
  PageUp: [-1, 0, 0],
  PageDown: [1, 0, 0],
};
