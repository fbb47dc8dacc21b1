import type { Point } from "../protocol";

const LARGEST_UNIT = 84;
/** The room round a level for its coordinates: so many pixels, and this part of a cell for moves that leave it. */
const RIM_PIXELS = 16;
const RIM_CELLS = 0.3;
const TITLE_PIXELS = 18;
/** The size of a cell off the board, as a part of one on it. */
const OUTER_CELL = 0.48;

export type Pixel = readonly [x: number, y: number];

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
  ) {
    const [levels, rows, cols] = extent;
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
    return [x + along(2), y + along(1)];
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
      const [row, col] = [Math.floor((y - top) / this.unit), Math.floor((x - left) / this.unit)];
      if (row >= 0 && row < rows && col >= 0 && col < cols) return [level, row + this.origin[1], col + this.origin[2]];
    }
    return undefined;
  }
}
