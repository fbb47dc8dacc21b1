import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";

import { Board } from "../board/board";
import { ARROW_KEYS, plus, rank } from "../board/cells";
import { heatFill, useTheme } from "../board/colors";
import { Legend } from "../board/legend";
import { lanes } from "../lane";
import { Failure } from "../problems";
import type { Point } from "../protocol";
import type { Drawn } from "../use-analysis";
import { useReply } from "../use-reply";
import { amount, counted } from "../wording";
import { Slider } from "./slider";
import { useKeyed } from "./use-keyed";

/** Shows the cells that the search has reached, cost by cost. */
export function SpreadView({ drawn, isOpen }: { drawn: Drawn; isOpen: boolean }): JSX.Element | null {
  const { reading, finding } = drawn;
  const { picture, size } = reading;
  const [from, setFrom] = useState<Point | null>(null);
  const request = useMemo(
    () => (isOpen ? { subject: { ...drawn.subject, case: reading.case }, from } : undefined),
    [isOpen, drawn.subject, reading.case, from],
  );
  const { reply } = useReply(lanes.view, "spread", request);
  const spread = reply?.value;
  const last = (spread?.costs.length ?? 0) - 1;
  // It opens half way, where there is most to see.
  const [reach, setReach] = useKeyed(spread, Math.ceil(last / 2));
  const heat = useMemo(() => spread && { spread, size, reach }, [spread, size, reach]);
  const theme = useTheme();
  if (!isOpen) return null;

  const choose = (cell: Point) => rank(cell, size) !== undefined && setFrom(cell);
  const onKeyDown = (event: KeyboardEvent) => {
    const [offset, old] = [ARROW_KEYS[event.key], spread?.from ?? from];
    if (!offset || !old) return;
    event.preventDefault();
    choose(plus(old, offset));
  };
  const count = (test: (place: number) => boolean) =>
    spread?.places.filter((place) => place !== null && test(place)).length ?? 0;
  const shown = (cost: string | undefined) => amount(cost ?? "0", picture.places);
  const cost = spread?.costs[reach];
  const text = `Cost ${shown(cost)}: ${counted(
    count((place) => place === reach),
    "new cell",
  )}`;
  const hasArrived = cost !== undefined && finding?.cost && BigInt(cost) >= BigInt(finding.cost);
  const arrival =
    !reading.hasGoal || !finding
      ? undefined
      : hasArrived
        ? `the goal is reached at cost ${shown(finding.cost ?? undefined)}`
        : reach < last
          ? undefined
          : finding.cost === null
            ? "the goal is never reached"
            : `no cell is new after this, but the goal is reached at cost ${shown(finding.cost)}`;
  const scale = [0, 0.25, 0.5, 0.75, 1].map((share) => heatFill(share, theme));
  const hasState = picture.figures.length > 1 || Boolean(picture.frames[0]?.states.length);

  return (
    <>
      <Board
        label={
          reading.hasStart ? "The cells reached so far" : "The cells reached so far. The arrow keys move the start."
        }
        picture={picture}
        turn={0}
        stepsMade={0}
        heat={heat}
        onPoint={reading.hasStart ? undefined : (cell, isPress) => isPress && cell && choose(cell)}
        onKeyDown={reading.hasStart ? undefined : onKeyDown}
      />
      <div class="controls" aria-busy={!reply}>
        {cost !== undefined && <Slider label="Cost" value={reach} text={text} last={last} onChange={setReach} />}
        <p class="caption">
          {!reply && "Searching…"}
          {reply?.problems && <Failure problems={reply.problems} />}
          {spread && cost === undefined && "No cell can be reached."}
          {cost !== undefined && (
            <>
              <b>{text}</b>
              <span class="fact">
                {count((place) => place <= reach)} of {count(() => true)} reached
              </span>
              {arrival && <span class="fact">{arrival}</span>}
              <span
                class="scale"
                role="img"
                aria-label={`The colours run from cost ${shown(spread?.costs[0])} to ${shown(spread?.costs[last])}`}
              >
                {shown(spread?.costs[0])} <span style={{ background: `linear-gradient(to right, ${scale.join()})` }} />{" "}
                {shown(spread?.costs[last])}
              </span>
            </>
          )}
        </p>
        <p class="muted">
          Each large number is the least cost of{" "}
          {picture.figures.at(-1)?.role === "piece" ? "bringing any piece to" : "reaching"} that cell
          {hasState && ", in any state"}. The newest cells are outlined, and those not reached yet have no colour.
          {!reading.hasStart && " These rules have no start, so click a cell to begin there."}
        </p>
        <Legend picture={{ ...picture, wanted: [] }} hasFigures={false} />
      </div>
    </>
  );
}
