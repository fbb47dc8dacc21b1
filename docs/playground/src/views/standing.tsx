import type { JSX } from "preact";

import { Failure } from "../problems";
import type { Cost, Game, Reply } from "../protocol";
import { amount } from "../wording";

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
  const shown = (cost: Cost | bigint) => amount(cost, game.picture.places);
  const within = game.limit === null ? "" : ` within the limit of ${shown(game.limit)}`;
  if (game.limit !== null && BigInt(game.picture.frames.at(-1)?.cost ?? 0) > BigInt(game.limit))
    return ["bad", `You are past the rules' limit of ${shown(game.limit)}. Take a move back.`];
  if (end === null) {
    return [
      "bad",
      best === null
        ? `The goal cannot be reached on this board${within}.`
        : `The goal can no longer be reached${within}. Take a move back.`,
    ];
  }
  const opening = game.isWon
    ? `You reached the goal at cost ${shown(end)}`
    : `You can still reach the goal at cost ${shown(end)}`;
  const excess = BigInt(end) - BigInt(best ?? end);
  if (excess > 0)
    return [game.isWon ? "good" : "fair", `${opening}, ${shown(excess)} more than the best of ${shown(best ?? end)}.`];
  return [game.isWon ? "good" : "plain", `${opening}${best ? ", which is the best" : ""}.`];
}

/** How the player is doing. */
export function Standing(props: Props): JSX.Element {
  const { game, outlook } = props;
  const [mood, text] = verdict(props);
  const frame = game.picture.frames.at(-1);
  const facts =
    frame && game.starts.length === 0 ? [`your cost ${amount(frame.cost, game.picture.places)}`, ...frame.states] : [];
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
