import type { Point } from "../protocol";
import type { Theme } from "./colors";
import type { Layout, Pixel } from "./layout";

/** Smaller cells have no text. */
export const LEAST_UNIT_FOR_TEXT = 11;
/** On a large board, the start, the goal and the player are larger than their cells. */
export const LEAST_MARK_UNIT = 14;

const FONT = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
/** The part of a cell's side that a figure takes. */
const BLOCK = 0.74;

interface TextStyle {
  /** The text shrinks to this width. */
  room?: number;
  /** A colour round the letters, which sets them off from a route. */
  halo?: string;
}

/** The shapes that a board is made of. */
export class Pen {
  private fontSize = 0;

  constructor(
    readonly context: CanvasRenderingContext2D,
    readonly layout: Layout,
    readonly theme: Theme,
  ) {
    context.lineCap = context.lineJoin = "round";
    context.textAlign = "center";
    context.textBaseline = "middle";
  }

  fillCell(cell: Point, color: string): void {
    const { unit } = this.layout;
    const [x, y] = this.layout.center(cell);
    if (this.layout.isStaggered) {
      this.outlineCell(cell, this.theme.line, 0);
      this.context.fillStyle = color;
      this.context.fill();
      this.stroke(this.theme.line, 1);
      return;
    }
    // Whole pixels leave no seams between cells.
    const [left, top] = [Math.round(x - unit / 2), Math.round(y - unit / 2)];
    this.context.fillStyle = color;
    this.context.fillRect(left, top, Math.round(x + unit / 2) - left, Math.round(y + unit / 2) - top);
  }

  outlineCell(cell: Point, color: string, width = Math.min(2.5, this.layout.unit / 5)): void {
    const side = this.layout.unit - width;
    const [x, y] = this.layout.center(cell);
    this.context.beginPath();
    if (this.layout.isStaggered) {
      for (let corner = 0; corner <= 6; corner++) {
        const [angle, radius] = [(corner * Math.PI) / 3, side / Math.sqrt(3)];
        this.context.lineTo(x + radius * Math.sin(angle), y + radius * Math.cos(angle));
      }
    } else {
      this.context.rect(x - side / 2, y - side / 2, side, side);
    }
    if (width > 0) this.stroke(color, width);
  }

  /** A short text on a disc. */
  badge(center: Pixel, radius: number, text: string, color: string): void {
    this.disc(center, radius, color);
    this.text(text, center, radius * 1.4, this.theme.paper, { room: radius * 1.7 });
  }

  line(points: Pixel[], color: string, width: number): void {
    this.context.beginPath();
    for (const [x, y] of points) this.context.lineTo(x, y);
    this.stroke(color, width);
  }

  segment(from: Pixel, to: Pixel, color: string, width: number): void {
    this.line([from, to], color, width);
  }

  ring([x, y]: Pixel, radius: number, color: string, width: number): void {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.stroke(color, width);
  }

  disc(center: Pixel, radius: number, color: string): void {
    this.ring(center, radius, this.theme.paper, 3);
    this.context.fillStyle = color;
    this.context.fill();
  }

  /** A rounded square, which goes on over so many cells to the right and down. */
  block([x, y]: Pixel, right: number, down: number, color: string): void {
    const { unit } = this.layout;
    const half = (unit * BLOCK) / 2;
    this.context.beginPath();
    this.context.roundRect(x - half, y - half, (BLOCK + right) * unit, (BLOCK + down) * unit, unit * 0.14);
    this.context.fillStyle = color;
    this.context.fill();
  }

  text(text: string, [x, y]: Pixel, size: number, color: string, { room = Infinity, halo }: TextStyle = {}): void {
    if (!text.trim()) return;
    const { context } = this;
    const fitted = Math.round(Math.min(size, room / (0.6 * text.length)));
    if (fitted < 6) return;
    if (fitted !== this.fontSize) context.font = `600 ${fitted}px ${FONT}`;
    this.fontSize = fitted;
    const middle = y + fitted * 0.06;
    if (halo) {
      context.strokeStyle = halo;
      context.lineWidth = fitted * 0.4;
      context.strokeText(text, x, middle);
    }
    context.fillStyle = color;
    context.fillText(text, x, middle);
  }

  private stroke(color: string, width: number): void {
    this.context.strokeStyle = color;
    this.context.lineWidth = width;
    this.context.stroke();
  }
}
