import { amount } from "../wording";
import { forEachCell, indexOf, rank } from "./cells";
import { groundFills, HAZARD_HUE, heatFill, type Paint, type Theme, tilePaints } from "./colors";
import type { Scene } from "./scene";

/** What a cell shows beneath the figures. */
export interface Face extends Paint {
  symbol: string;
  /** Its least cost, once the search has reached it. The symbol then stands in a corner. */
  cost?: string | undefined;
  isFrontier?: boolean;
}

/** In reading order. */
export function cellFaces({ picture, turn, heat }: Scene, theme: Theme): Face[] {
  const { tiles, looks, hazards } = picture;
  const paints = tilePaints(tiles, theme);
  const grounds = looks.filter(([tile]) => tiles[tile]?.role === "ground").map(([, symbol]) => symbol);
  const fills = grounds.length > 1 ? groundFills(grounds, theme) : undefined;
  const byLook = looks.map(([tile, symbol]): Face => {
    const paint = paints[tile] as Paint;
    if (tiles[tile]?.role !== "ground") return { ...paint, symbol };
    return { ...paint, fill: fills?.get(symbol) ?? paint.fill, symbol: fills || /\d/.test(symbol) ? symbol : "" };
  });
  const faces = picture.cells.map((look) => byLook[look] as Face);
  for (const [since, cell, look] of picture.changes)
    if (since <= Math.ceil(turn)) faces[indexOf(picture, cell)] = byLook[look] as Face;
  for (const { symbol, frames } of hazards) {
    const covered = { fill: theme.tint(HAZARD_HUE, 1), ink: theme.ink, symbol };
    frames.forEach((first, index) => first <= turn && (faces[index] = covered));
  }
  if (heat) {
    const { costs, places } = heat.spread;
    forEachCell(picture, (cell, index) => {
      const place = places[rank(cell, heat.size) ?? -1] ?? Infinity;
      const face = faces[index] as Face;
      if (place > heat.reach) {
        // In the middle of its cell, a digit would be taken for a cost.
        const cost = /\d/.test(face.symbol) ? "" : undefined;
        // Only what is reached has a colour, apart from the walls.
        const isSolid = tiles[looks[picture.cells[index] ?? -1]?.[0] ?? -1]?.role === "solid";
        faces[index] = isSolid ? face : { fill: theme.ground, ink: theme.faint, symbol: face.symbol, cost };
        return;
      }
      const fill = heatFill(place / Math.max(1, costs.length - 1), theme);
      faces[index] = {
        fill,
        ink: theme.ink,
        symbol: face.symbol,
        cost: amount(costs[place] ?? "0", picture.places, 1),
        isFrontier: place === heat.reach,
      };
    });
  }
  return faces;
}
