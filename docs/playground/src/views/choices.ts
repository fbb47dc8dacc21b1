// What a player is offered, and which of it a key means. Only the library says what is legal.

import { figureAt, isSame, plus } from "../board/cells";
import type { Game, Offer, Point } from "../protocol";
import { action, place } from "../wording";

/** A start or a move. */
export interface Choice {
  /** Its place in the library's list. */
  index: number;
  /** Where it is marked on the board, unless it has no cell. */
  spot: Point | undefined;
  title: string;
  detail: string;
  move?: Offer;
}

/** The cell of each piece that can move, or each cell of a `from any`. Other rules have none. */
export function movers({ moves }: Game): Point[] {
  const cells = moves.filter((move) => move.isPicked).map((move) => move.from);
  return [...new Map(cells.map((cell) => [String(cell), cell])).values()];
}

/** Whether a piece is chosen first, and then its move. Where each has one move, a piece stands for it. */
export function needsPiece(game: Game): boolean {
  const count = movers(game).length;
  return count > 0 && count < game.moves.length;
}

/** The part of a piece that leads the way, which the piece does not cover yet. */
function front({ picture }: Game, { from, to, travel }: Offer): Point {
  const shape = figureAt(picture, from, picture.steps.length)?.shape ?? [];
  const lead = (part: Point) => part[1] * travel[1] + part[2] * travel[2];
  return plus(to, shape.toSorted((own, other) => lead(other) - lead(own))[0] ?? [0, 0, 0]);
}

/** Such as "→", "↘3" or "↑2 ←1". */
export function heading([level, row, col]: Point): string {
  const arrow = (row: number, col: number) => ["↖↑↗", "← →", "↙↓↘"][Math.sign(row) + 1]?.[Math.sign(col) + 1] ?? "";
  const [rows, cols] = [Math.abs(row), Math.abs(col)];
  const length = Math.max(rows, cols);
  const parts = level === 0 ? [] : [`level ${level > 0 ? "+" : "−"}${Math.abs(level)}`];
  if (rows > 0 && cols > 0 && rows !== cols) parts.push(`${arrow(row, 0)}${rows}`, `${arrow(0, col)}${cols}`);
  else if (length > 0) parts.push(`${arrow(row, col)}${length > 1 ? length : ""}`);
  return parts.join(" ");
}

/** With a `piece`, only its moves. */
export function choices(game: Game, piece: Point | undefined): Choice[] {
  const hasLevels = game.picture.extent[0] > 1;
  const starts = game.starts.map(({ cell, states }, index): Choice => {
    const where = place(cell, hasLevels);
    return { index, spot: cell, title: ["start", where, ...states].join(", "), detail: "" };
  });
  const cost = BigInt(game.picture.frames.at(-1)?.cost ?? 0);
  const moves = game.moves.flatMap((move, index): Choice[] => {
    if (piece && move.hasCells && !isSame(move.from, piece)) return [];
    const spot = !move.hasCells ? undefined : !move.isPicked ? move.to : piece ? front(game, move) : move.from;
    const target = move.hasCells ? `to ${place(move.to, hasLevels)}` : "";
    const way = heading(move.aim) || (move.isWarp || move.isPicked ? target : "");
    const title = `${action(move)} ${way}`.trim();
    const detail = [target, ...move.states].filter(Boolean).join(", ");
    return [{ index, spot, title: `${title} (+${String(BigInt(move.total) - cost)})`, detail, move }];
  });
  return [...starts, ...moves];
}

/** The shortest move that goes straight in a direction. */
export function toward(offered: Choice[], direction: Point): Choice | undefined {
  const length = ({ move }: Choice) => Math.hypot(...(move?.aim ?? []));
  const fits = ({ move }: Choice) => move?.aim.every((part, axis) => Math.sign(part) === direction[axis]);
  return offered.filter(fits).sort((own, other) => length(own) - length(other))[0];
}
