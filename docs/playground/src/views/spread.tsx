import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";

import { Board } from "../board/board";
import { ARROW_KEYS, plus, rank } from "../board/cells";
import { Legend } from "../board/legend";
import { lanes } from "../lane";
import { Failure } from "../problems";
import type { Point } from "../protocol";
import type { Drawn } from "../use-analysis";
import { useReply } from "../use-reply";
import { counted } from "../wording";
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
  const cost = spread?.costs[reach];
  const text = `Cost ${cost ?? 0}: ${counted(
    count((place) => place === reach),
    "new cell",
  )}`;
  const hasArrived = cost !== undefined && finding?.cost && BigInt(cost) >= BigInt(finding.cost);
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
              {hasArrived && <span class="fact">the goal is reached at cost {finding.cost}</span>}
            </>
          )}
        </p>
        <p class="muted">
          Each large number is the least cost of{" "}
          {picture.figures.at(-1)?.role === "piece" ? "bringing any piece to" : "reaching"} that cell
          {hasState && ", in any state"}. The newest cells are outlined.
          {!reading.hasStart && " These rules have no start, so click a cell to begin there."}
        </p>
        <Legend picture={picture} hasFigures={false} />
      </div>
    </>
  );
}
