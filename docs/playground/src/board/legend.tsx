import type { JSX } from "preact";

import type { Picture } from "../protocol";
import { visible } from "../wording";
import { figurePaint, type Paint, tilePaints, useTheme } from "./colors";

export function Swatch({
  paint,
  symbol,
  isRound,
}: {
  paint: Paint | undefined;
  symbol: string;
  isRound?: boolean;
}): JSX.Element {
  return (
    <span class={isRound ? "swatch round" : "swatch"} style={{ background: paint?.fill, color: paint?.ink }}>
      {visible(symbol)}
    </span>
  );
}

/** The tiles and the figures that occur, and the marks. */
export function Legend({ picture, hasFigures = true }: { picture: Picture; hasFigures?: boolean }): JSX.Element {
  const theme = useTheme();
  const paints = tilePaints(picture.tiles, theme);
  const groups = new Map(hasFigures ? picture.figures.toReversed().map((figure) => [figure.name, figure]) : []);
  return (
    <ul class="legend" aria-label="Legend">
      {picture.tiles.map(({ name }, tile) => {
        const symbol = picture.looks.find(([own]) => own === tile)?.[1];
        return (
          symbol !== undefined && (
            <li key={tile}>
              <Swatch paint={paints[tile]} symbol={symbol} /> {name}
            </li>
          )
        );
      })}
      {[...groups].map(([name, figure]) => (
        <li key={name}>
          <Swatch
            paint={figurePaint(figure, picture.tiles, theme)}
            symbol={figure.symbol}
            isRound={figure.role === "player"}
          />{" "}
          {name}
        </li>
      ))}
      {picture.starts.length > 0 && (
        <li>
          <span class="mark round" style={{ color: theme.start }} /> start
        </li>
      )}
      {picture.goals.length > 0 && (
        <li>
          <span class="mark diamond" style={{ color: theme.goal }} /> goal
        </li>
      )}
      {picture.wanted[0] && (
        <li>
          <span class="badge" style={{ background: theme.goal }}>
            {picture.wanted[0][1]}
          </span>{" "}
          where that piece must end
        </li>
      )}
      {picture.wrecks.length > 0 && (
        <li>
          <b style={{ color: theme.wreck }}>✕</b> destroyed
        </li>
      )}
    </ul>
  );
}
