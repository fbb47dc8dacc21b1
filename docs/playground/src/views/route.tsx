import type { JSX } from "preact";

import { Board } from "../board/board";
import { Legend } from "../board/legend";
import type { Explanation } from "../protocol";
import type { Drawn } from "../use-analysis";
import { action, amount, place } from "../wording";
import { heading } from "./choices";
import { Slider } from "./slider";
import { useKeyed } from "./use-keyed";

function absence({ reading, finding, isFinished }: Drawn): string {
  if (!reading.seeksRoute) return "These rules ask for no route. Their answer is the output above.";
  if (!finding) return isFinished ? "There is no answer, and so no route to show." : "Searching…";
  return finding.turns
    ? "The route is too long to draw."
    : "There is no route. The Search view shows how far one gets.";
}

export function RouteView({
  drawn,
  isOpen,
  explanation,
}: {
  drawn: Drawn;
  isOpen: boolean;
  explanation: Explanation | undefined;
}): JSX.Element | null {
  const [turn, setTurn] = useKeyed(drawn.subject, 0);
  if (!isOpen) return null;
  const route = drawn.finding?.picture;
  const picture = route ?? drawn.reading.picture;
  const [step, frame] = [picture.steps[turn - 1], picture.frames[turn]];
  const way = step?.hasCells
    ? `${step.destroys ? "at" : "to"} ${place(step.to, picture.extent[0] > 1)}`
    : heading(step?.aim ?? [0, 0, 0]);
  const deed = step ? `${action(step)} ${way}`.trim() : "start";
  const text = `Turn ${turn} of ${picture.steps.length}: ${deed}`;
  return (
    <>
      <Board
        label="The board after this turn"
        picture={picture}
        turn={turn}
        stepsMade={turn}
        explanation={explanation}
      />
      <div class="controls">
        {route && <Slider label="Turn" value={turn} text={text} last={route.steps.length} onChange={setTurn} />}
        <p class="caption">
          {route ? <b>{text}</b> : absence(drawn)}
          {route &&
            [`cost ${amount(frame?.cost ?? "0", picture.places)}`, ...(frame?.states ?? [])].map((fact) => (
              <span key={fact} class="fact">
                {fact}
              </span>
            ))}
        </p>
        <Legend picture={picture} />
      </div>
    </>
  );
}
