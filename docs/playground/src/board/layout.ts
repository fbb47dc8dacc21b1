import type { Point } from "../protocol";

const LARGEST_UNIT = 84;
/** A finger needs a cell of this side. */
export const TAP_PIXELS = 28;
/** The room round a level for its coordinates: so many pixels, and this part of a cell for moves that leave it. */
const RIM_PIXELS = 16;
const RIM_CELLS = 0.3;
const TITLE_PIXELS = 18;
/** The size of a cell off the board, as a part of one on it. */
const OUTER_CELL = 0.48;

/** The distance between two rows of hexagons, as a part of their width. */
const HEXAGON_ROW = Math.sqrt(3) / 2;

export type Pixel = readonly [x: number, y: number];

/** The size of a canvas on which the cells have this side, with the levels one below the other. */
export function roomFor([levels, rows, cols]: Point, unit: number): Pixel {
  const along = (cells: number) => (cells + 2 * RIM_CELLS) * unit + 2 * RIM_PIXELS + 1;
  return [along(cols + 0.5), levels * (along(rows) + (levels > 1 ? TITLE_PIXELS : 0))];
}

/** Where the cells lie on a canvas. Levels stand side by side, in as many columns as make the cells largest. */
export class Layout {
  /** The side of a cell. */
  readonly unit: number;
  private readonly columns: number;
  private readonly pitch: Pixel;
  private readonly first: Pixel;

  constructor(
    readonly origin: Point,
    readonly extent: Point,
    readonly width: number,
    readonly height: number,
    /** Whether the cells are hexagons, with the odd rows half a cell to the right. */
    readonly isStaggered = false,
  ) {
    const levels = extent[0];
    const [rows, cols] = isStaggered ? [extent[1] * HEXAGON_ROW + 0.15, extent[2] + 0.5] : [extent[1], extent[2]];
    const title = levels > 1 ? TITLE_PIXELS : 0;
    const fit = (columns: number) =>
      Math.min(
        (width / columns - 2 * RIM_PIXELS) / (cols + 2 * RIM_CELLS),
        (height / Math.ceil(levels / columns) - 2 * RIM_PIXELS - title) / (rows + 2 * RIM_CELLS),
      );
    this.columns = 1;
    for (let columns = 2; columns <= levels; columns++) if (fit(columns) > fit(this.columns)) this.columns = columns;
    const unit = Math.min(LARGEST_UNIT, Math.max(0.1, fit(this.columns)));
    this.unit = unit < 8 ? unit : Math.floor(unit);
    const rim = Math.floor(RIM_PIXELS + RIM_CELLS * this.unit);
    this.pitch = [cols * this.unit + 2 * rim, rows * this.unit + 2 * rim + title];
    this.first = [
      Math.round((width - this.columns * this.pitch[0]) / 2) + rim,
      Math.round((height - Math.ceil(levels / this.columns) * this.pitch[1]) / 2) + rim + title,
    ];
  }

  /** The top left of a level. */
  corner(level: number): Pixel {
    const shown = Math.min(Math.max(level, 0), this.extent[0] - 1);
    return [
      this.first[0] + (shown % this.columns) * this.pitch[0],
      this.first[1] + Math.floor(shown / this.columns) * this.pitch[1],
    ];
  }

  /** A cell off the board lies just beyond its edge. */
  center(cell: Point): Pixel {
    const [x, y] = this.corner(cell[0]);
    const along = (axis: 1 | 2) =>
      Math.min(Math.max(cell[axis] - this.origin[axis] + 0.5, -OUTER_CELL / 2), this.extent[axis] + OUTER_CELL / 2) *
      this.unit;
    if (!this.isStaggered) return [x + along(2), y + along(1)];
    return [x + along(2) + ((cell[1] & 1) * this.unit) / 2, y + along(1) * HEXAGON_ROW + 0.14 * this.unit];
  }

  side(cell: Point): number {
    const isInside = (axis: 1 | 2) =>
      cell[axis] >= this.origin[axis] && cell[axis] < this.origin[axis] + this.extent[axis];
    return isInside(1) && isInside(2) ? this.unit : this.unit * OUTER_CELL;
  }

  cellAt([x, y]: Pixel): Point | undefined {
    const [levels, rows, cols] = this.extent;
    for (let level = 0; level < levels; level++) {
      const [left, top] = this.corner(level);
      const row = Math.floor(this.isStaggered ? ((y - top) / this.unit - 0.14) / HEXAGON_ROW : (y - top) / this.unit);
      const col = Math.floor((x - left) / this.unit - (this.isStaggered ? ((row + this.origin[1]) & 1) / 2 : 0));
      if (row >= 0 && row < rows && col >= 0 && col < cols) return [level, row + this.origin[1], col + this.origin[2]];
    }
    return undefined;
  }
}
