import type { JSX } from "preact";

import { Failure } from "../problems";
import type { Cost, Game, Reply } from "../protocol";

interface Props {
  game: Game;
  hasGoal: boolean;
  /** The least cost from the start, if it is known. */
  best: Cost | null | undefined;
  outlook: Reply<"outlook"> | undefined;
}

type Verdict = [mood: "good" | "fair" | "bad" | "plain", text: string];
const SIGNS = { good: "✓", fair: "△", bad: "✕", plain: "" };

function verdict({ game, hasGoal, best, outlook }: Props): Verdict {
  if (game.starts.length > 0) return ["plain", "Choose where to start."];
  if (!hasGoal) return ["plain", "These rules have no goal to reach, so just try the moves."];
  const end = game.isWon ? game.picture.frames.at(-1)?.cost : outlook?.value?.cost;
  if (end === undefined) return ["plain", "Looking ahead…"];
  if (end === null) {
    return [
      "bad",
      best === null
        ? "The goal cannot be reached on this board."
        : "The goal can no longer be reached. Take a move back.",
    ];
  }
  const opening = game.isWon ? `You reached the goal at cost ${end}` : `You can still reach the goal at cost ${end}`;
  if (!best) return ["plain", `${opening}.`];
  const excess = BigInt(end) - BigInt(best);
  return excess > 0
    ? ["fair", `${opening}, ${String(excess)} more than the best of ${best}.`]
    : ["good", `${opening}, which is the best.`];
}

/** How the player is doing. */
export function Standing(props: Props): JSX.Element {
  const { game, outlook } = props;
  const [mood, text] = verdict(props);
  const frame = game.picture.frames.at(-1);
  const facts = frame && game.starts.length === 0 ? [`your cost ${frame.cost}`, ...frame.states] : [];
  return (
    <p class="caption standing" role="status">
      {outlook?.problems ? (
        <span>
          Whether the goal can be reached is not known. <Failure problems={outlook.problems} />
        </span>
      ) : (
        <b class={mood}>
          <span aria-hidden>{SIGNS[mood]}</span> {text}
        </b>
      )}
      {facts.map((fact) => (
        <span key={fact} class="fact">
          {fact}
        </span>
      ))}
    </p>
  );
}
