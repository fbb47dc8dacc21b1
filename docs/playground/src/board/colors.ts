import { useLayoutEffect, useState } from "preact/hooks";

import type { Figure, Tile } from "../protocol";

export interface Paint {
  fill: string;
  ink: string;
}

export interface Theme {
  ink: string;
  faint: string;
  line: string;
  paper: string;
  route: string;
  start: string;
  goal: string;
  wreck: string;
  /** A colour of this hue on which `ink` can be read. `strength` is from 0 to 1. */
  tint: (hue: number, strength: number) => string;
  ground: string;
  solids: string[];
  solidInk: string;
}

const LIGHT: Theme = {
  ink: "#1c2530",
  faint: "#66727f",
  line: "#1c253022",
  paper: "#ffffff",
  route: "#2456c9",
  start: "#11793a",
  goal: "#b5179e",
  wreck: "#c1121f",
  tint: (hue, strength) => `oklch(${0.97 - 0.17 * strength} ${0.02 + 0.1 * strength} ${hue})`,
  ground: "#f6f7f9",
  solids: ["#414b59", "#3f6a99", "#5f4b70", "#3f6354", "#6f5a45"],
  solidInk: "#ffffff80",
};

const DARK: Theme = {
  ink: "#eef2f7",
  faint: "#97a3b2",
  line: "#ffffff1c",
  paper: "#171c24",
  route: "#8ab4ff",
  start: "#55d187",
  goal: "#ff8ae8",
  wreck: "#ff8f8f",
  tint: (hue, strength) => `oklch(${0.28 + 0.19 * strength} ${0.02 + 0.08 * strength} ${hue})`,
  ground: "#212834",
  solids: ["#7b8798", "#6591c4", "#9784ab", "#6f9a86", "#a38b72"],
  solidInk: "#00000090",
};

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export function useTheme(): Theme {
  const [isDark, setDark] = useState(prefersDark.matches);
  useLayoutEffect(() => {
    const listener = () => setDark(prefersDark.matches);
    prefersDark.addEventListener("change", listener);
    return () => prefersDark.removeEventListener("change", listener);
  }, []);
  return isDark ? DARK : LIGHT;
}

export const HAZARD_HUE = 45;
const HUES = {
  start: [150],
  goal: [335],
  hazard: [HAZARD_HUE],
  destructible: [40, 70, 10],
  open: [70, 200, 295, 125, 20, 245, 100],
};

/** A tile that is called by a colour gets that colour. */
const NAMED_HUES = new Map(
  Object.entries({ green: 145, blue: 250, red: 25, yellow: 100, orange: 60, purple: 305, pink: 350 }),
);

/** Letters that follow one another get hues that are far apart. */
function hueOf(symbol: string): number {
  return ((symbol.codePointAt(symbol.length - 1) ?? 0) * 137.5 + 165) % 360;
}

/** The tiles of one role take its colours in turn. */
function inTurn<T>(colors: T[], tiles: Tile[], tile: number): T {
  const earlier = tiles.slice(0, tile).filter(({ role }) => role === tiles[tile]?.role);
  return colors[earlier.length % colors.length] as T;
}

function hueOfTile(tiles: Tile[], tile: number): number | undefined {
  const role = tiles[tile]?.role ?? "ground";
  if (role === "ground" || role === "solid") return undefined;
  return NAMED_HUES.get(tiles[tile]?.name ?? "") ?? inTurn(HUES[role], tiles, tile);
}

/** By tile. */
export function tilePaints(tiles: Tile[], theme: Theme): Paint[] {
  return tiles.map(({ role }, tile) => {
    if (role === "solid") return { fill: inTurn(theme.solids, tiles, tile), ink: theme.solidInk };
    const hue = hueOfTile(tiles, tile);
    const strength = role === "start" || role === "goal" ? 0.4 : role === "open" ? 0.7 : 1;
    return { fill: hue === undefined ? theme.ground : theme.tint(hue, strength), ink: theme.ink };
  });
}

/** For a ground that has several symbols: numbers are shaded by their size, and other symbols get a hue. */
export function groundFills(symbols: string[], theme: Theme): Map<string, string> {
  const isNumeric = symbols.every((symbol) => /^-?\d+$/.test(symbol));
  const sorted = isNumeric ? symbols.toSorted((own, other) => Number(own) - Number(other)) : symbols;
  const fill = (symbol: string, index: number) =>
    isNumeric ? theme.tint(75, (0.85 * index) / (symbols.length - 1)) : theme.tint(hueOf(symbol), 0.6);
  return new Map(sorted.map((symbol, index) => [symbol, fill(symbol, index)]));
}

/** What a state holds has the colour of its tile. Pieces share a tile, so each symbol gets its own. */
export function figurePaint({ role, symbol, tile }: Figure, tiles: Tile[], theme: Theme): Paint {
  if (role === "player") return { fill: theme.start, ink: theme.paper };
  const hue = role === "held" && tile !== null ? hueOfTile(tiles, tile) : undefined;
  return { fill: `oklch(0.78 0.13 ${hue ?? hueOf(symbol)})`, ink: LIGHT.ink };
}

/** From near, at 0, to far, at 1. */
export function heatFill(share: number, theme: Theme): string {
  return theme.tint(105 + 165 * share, 0.6 + 0.35 * share);
}
