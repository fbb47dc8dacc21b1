// Why what a player asked for is no move.

import { isSame, lookAt, plus } from "../board/cells";
import type { Game, Point } from "../protocol";
import { isToward, shapeAt } from "./choices";

const MOST_REASONS = 2;

/** With a `piece`, only the reasons for its moves. */
function reasons(
  game: Game,
  piece: Point | undefined,
  isMeant: (refusal: Game["refusals"][number]) => boolean,
): string {
  const meant = game.refusals.filter((refusal) => (!piece || isSame(refusal.from, piece)) && isMeant(refusal));
  const byReason = new Map(
    meant.toReversed().map(({ action, reason }) => [reason, `\`${action}\` is refused: ${reason}.`]),
  );
  return [...byReason.values()].reverse().slice(0, MOST_REASONS).join(" ");
}

export function whyNotOnto(game: Game, piece: Point | undefined, cell: Point): string {
  const covers = (from: Point, to: Point) => shapeAt(game, from).some((part) => isSame(plus(to, part), cell));
  const refused = reasons(game, piece, ({ from, to, aim }) => covers(from, to ?? plus(from, aim)));
  const tile = game.picture.tiles[lookAt(game.picture, cell)?.[0] ?? -1];
  return refused || (tile?.role === "solid" ? `That cell is ${tile.name}.` : "No single move leads there from here.");
}

export function whyNotToward(game: Game, piece: Point | undefined, direction: Point): string {
  return (
    reasons(game, piece, ({ aim }) => isToward(aim, direction)) ||
    "No move goes straight that way. Choose one from the list."
  );
}
