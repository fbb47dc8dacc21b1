// What a player is offered, and which of it a key means. Only the library says what is legal.

import { cellOf, figureAt, isSame, plus } from "../board/cells";
import type { Game, Offer, Point } from "../protocol";
import { action, amount, place } from "../wording";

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

/**
 * The cells of what a player chooses before its move: every piece, or each cell of a `from any` that has a move.
 * There are none where one click is enough, since each cell has one move and that goes nowhere.
 */
export function movers({ moves, picture, isWon }: Game): Point[] {
  const pieces = picture.figures.flatMap((figure) =>
    figure.role === "piece" && !isWon ? [cellOf(figure, picture.steps.length) as Point] : [],
  );
  if (pieces.length > 0) return pieces;
  const picked = moves.filter((move) => move.isPicked);
  const cells = [...new Map(picked.map(({ from }) => [String(from), from])).values()];
  return cells.length === picked.length && picked.every(({ from, to }) => isSame(from, to)) ? [] : cells;
}

/** The offsets of the cells that the piece on this cell covers. */
export function shapeAt({ picture }: Game, cell: Point): Point[] {
  const figure = figureAt(picture, cell, picture.steps.length);
  return figure?.role === "piece" ? figure.shape : [[0, 0, 0]];
}

/** Between rows of hexagons, every step is slanted. */
function seenAim({ picture }: Game, { aim, to }: Offer): Point {
  const [level, row, col] = aim;
  return picture.isStaggered && Math.abs(row) === 1 ? [level, row, Math.sign(2 * col + (to[1] & 1 ? 1 : -1))] : aim;
}

/** The part of a piece that leads the way, which the piece does not cover yet. */
function front(game: Game, { from, to, travel }: Offer): Point {
  const shape = shapeAt(game, from);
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
    const canGo = [...game.moves, ...game.refusals].some(
      ({ action, aim }) => action === move.action && aim.some(Boolean),
    );
    const inPlace = move.isPicked ? `at ${place(move.to, hasLevels)}` : canGo ? "in place" : "";
    const way = heading(seenAim(game, move)) || (move.isWarp ? target : inPlace);
    const title = `${[...move.destructions, action(move)].join(", then ")} ${way}`.trim();
    const detail = [target, ...move.states].filter(Boolean).join(", ");
    return [
      { index, spot, title: `${title} (+${amount(BigInt(move.total) - cost, game.picture.places)})`, detail, move },
    ];
  });
  return [...starts, ...moves];
}

export function isToward(aim: Point, direction: Point): boolean {
  return aim.every((part, axis) => Math.sign(part) === Math.sign(direction[axis] ?? 0));
}

/** Of the moves that go straight in the direction of `offset`, the one that comes nearest to it. */
export function toward(offered: Choice[], offset: Point): Choice | undefined {
  const miss = ({ move }: Choice) => Math.hypot(...(move?.aim.map((part, axis) => part - (offset[axis] ?? 0)) ?? []));
  return offered
    .filter(({ move }) => move && isToward(move.aim, offset))
    .sort((own, other) => miss(own) - miss(other))[0];
}
