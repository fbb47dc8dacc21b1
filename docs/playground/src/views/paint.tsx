import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";

import { Board } from "../board/board";
import { ARROW_KEYS, figureAt, isSame, lookAt, plus, rank } from "../board/cells";
import { tilePaints, useTheme } from "../board/colors";
import { Legend, Swatch } from "../board/legend";
import { Failure } from "../problems";
import type { Explanation, Picture, Point, Problem } from "../protocol";
import type { Drawn } from "../use-analysis";
import { place, visible } from "../wording";
import type { Workspace } from "../work/workspace";
import { Painter, type Stroke } from "./painter";
import { useKeyed } from "./use-keyed";

interface Props {
  drawn: Drawn;
  isOpen: boolean;
  workspace: Workspace;
  explanation: Explanation | undefined;
}

/** Leaves out a player that the input does not draw, since it would hide its cell's symbol. */
function asWritten(picture: Picture): Picture {
  return { ...picture, figures: picture.figures.filter(({ role, tile }) => role !== "player" || tile !== null) };
}

export function PaintView({ drawn, isOpen, workspace, explanation }: Props): JSX.Element | null {
  const { brushes, size } = drawn.reading;
  const solved = drawn.finding?.picture ?? drawn.reading.picture;
  const picture = useMemo(() => asWritten(solved), [solved]);
  const paints = tilePaints(picture.tiles, useTheme());
  const [refusal, setRefusal] = useState<{ problems: Problem[] | undefined; input: string }>();
  const painter = useMemo(
    () => new Painter(workspace, (problems) => setRefusal({ problems, input: workspace.texts.input })),
    [workspace],
  );

  // A wall is what most people want to draw first.
  const withRole = (role: string) => brushes.find(({ tile }) => picture.tiles[tile]?.role === role);
  const first = withRole("solid") ?? withRole("open") ?? brushes[0];
  const [chosen, choose] = useKeyed(JSON.stringify(brushes), { brush: first, symbol: first?.symbols[0] ?? "" });
  const [cursor, setCursor] = useKeyed<Point | undefined>(String(size), undefined);
  const [fingerDrags, setFingerDrags] = useState(false);
  const dragged = useRef<{ stroke: Stroke; cell: Point }>();
  if (!isOpen) return null;

  const { brush, symbol } = chosen;
  const begin = (symbol: string, cell: Point) => {
    dragged.current = { stroke: { symbol, subject: { ...drawn.subject, case: drawn.reading.case } }, cell };
    painter.paint(dragged.current.stroke, cell);
  };
  const onPoint = (cell: Point | undefined, isPress: boolean) => {
    if (isPress) dragged.current = undefined;
    if (!cell || rank(cell, size) === undefined) return;
    if (!dragged.current) {
      setCursor(undefined);
      begin(symbol, cell);
    } else if (!brush?.isSingle && !isSame(cell, dragged.current.cell)) {
      dragged.current.cell = cell;
      painter.paint(dragged.current.stroke, cell);
    }
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || (event.altKey && /^\w+$/.test(event.key))) {
      // These are the browser's shortcuts. Some keyboards need Alt for a symbol such as `#`.
      return;
    } else if (event.key in ARROW_KEYS) {
      const next: Point = cursor ? plus(cursor, ARROW_KEYS[event.key] as Point) : [0, 0, 0];
      if (rank(next, size) !== undefined) setCursor(next);
    } else if (cursor && (event.key === " " || event.key === "Enter")) {
      begin(symbol, cursor);
    } else if (cursor && event.key.length === 1) {
      begin(event.key, cursor);
    } else {
      return;
    }
    event.preventDefault();
  };
  const describe = (cell: Point) => {
    const [tile = 0, own = ""] = lookAt(picture, cell) ?? [];
    const figure = figureAt(picture, cell, 0);
    const what = figure ? `${figure.name} ${figure.symbol}` : `${picture.tiles[tile]?.name ?? ""} ${visible(own)}`;
    return `At ${place(cell, size[0] > 1)}: ${what}`;
  };

  return (
    <>
      <Board
        label={`The board, ${size[1]} by ${size[2]}, with its cheapest route`}
        picture={picture}
        turn={0}
        stepsMade={picture.steps.length}
        cursor={cursor}
        explanation={explanation}
        onPoint={brush && onPoint}
        fingerDrags={fingerDrags}
        onKeyDown={brush && onKeyDown}
      />
      <div class="controls">
        {brush ? (
          <div class="chips" role="group" aria-label="Tiles">
            {brushes.map((own) => (
              <button
                key={own.tile}
                aria-pressed={own.tile === brush.tile}
                onClick={() => choose({ brush: own, symbol: own.symbols[0] ?? "" })}
              >
                <Swatch paint={paints[own.tile]} symbol={own.symbols[0] ?? "…"} /> {picture.tiles[own.tile]?.name}
              </button>
            ))}
          </div>
        ) : (
          <Legend picture={picture} />
        )}
        {brush && (brush.symbols.length > 1 || brush.hasMore) && (
          <div class="chips symbols" role="group" aria-label="Symbols">
            {brush.symbols.map((own) => (
              <button
                key={own}
                class="small"
                aria-pressed={own === symbol}
                onClick={() => choose({ brush, symbol: own })}
              >
                {visible(own)}
              </button>
            ))}
            {brush.hasMore && (
              <label>
                or any other{" "}
                <input
                  value={symbol}
                  size={6}
                  onInput={(event) => choose({ brush, symbol: event.currentTarget.value })}
                />
              </label>
            )}
          </div>
        )}
        {brush && (
          <label class="touch">
            <input type="checkbox" checked={fingerDrags} onChange={() => setFingerDrags(!fingerDrags)} /> A swipe
            paints, instead of scrolling
          </label>
        )}
        <p class="muted" aria-live="polite">
          {refusal?.problems && refusal.input === drawn.subject.input ? (
            <Failure problems={refusal.problems} />
          ) : !brush ? (
            "The input does not draw this board cell by cell, so it cannot be painted."
          ) : cursor ? (
            `${describe(cursor)}. Space paints it, and so does typing a symbol.`
          ) : (
            <>
              Choose a tile, and click on the board.
              <span class="keys"> A drag paints a line. The arrow keys and Space also paint.</span>
            </>
          )}
        </p>
      </div>
    </>
  );
}
