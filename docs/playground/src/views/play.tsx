import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";

import { Board } from "../board/board";
import { ARROW_KEYS, figureAt, isSame, plus } from "../board/cells";
import { Legend } from "../board/legend";
import { lanes } from "../lane";
import { Code, Failure } from "../problems";
import type { Point } from "../protocol";
import type { Drawn } from "../use-analysis";
import { useReply } from "../use-reply";
import { counted, place } from "../wording";
import { type Choice, choices, movers, shapeAt, toward } from "./choices";
import { fingerprint, useGame } from "./game";
import { type Marker, Markers } from "./markers";
import { whyNotOnto, whyNotToward } from "./refusals";
import { Standing } from "./standing";
import { useGameKeys } from "./use-game-keys";
import { useKeyed } from "./use-keyed";

/** Each marked cell of a piece is a button, and thousands of those make the page slow. */
const MOST_PARTS_MARKED = 100;

interface Props {
  drawn: Drawn;
  isOpen: boolean;
  /** Whether the text has an error, so that the board is only the last one that could be read. */
  isFrozen: boolean;
}

export function PlayView({ drawn, isOpen, isFrozen }: Props): JSX.Element | null {
  const { reading, finding } = drawn;
  const subject = useMemo(() => ({ ...drawn.subject, case: reading.case }), [drawn.subject, reading.case]);
  const puzzle = useMemo(() => fingerprint(subject), [subject]);
  const [made, setMade] = useGame(puzzle);
  const [wanted, setWanted] = useKeyed<Point | undefined>(puzzle, undefined);
  const request = useMemo(() => (isOpen ? { subject, choices: made } : undefined), [isOpen, subject, made]);
  // This lasts until the next move.
  const [{ wantsHint, refusal }, setAsked] = useKeyed<{ wantsHint?: boolean; refusal?: string }>(request, {});
  const { reply, latest } = useReply(lanes.action, "play", request);
  const isUnderWay = reading.hasGoal && reply?.value?.starts.length === 0 && !reply.value.isWon;
  const outlook = useReply(lanes.view, "outlook", isUnderWay ? request : undefined).reply;

  const game = latest?.value;
  const { wanted: ends } = finding?.picture ?? reading.picture;
  const picture = useMemo(() => ({ ...(game?.picture ?? reading.picture), wanted: ends }), [game, reading, ends]);
  const turn = picture.steps.length;
  const hint = wantsHint ? outlook?.value?.hint : undefined;
  const pieces = game ? movers(game) : [];
  const among = (cell: Point | undefined) => pieces.find((own) => cell && isSame(own, cell));
  const piece = among(game?.moves[hint ?? -1]?.from) ?? among(wanted) ?? among(game?.moves[0]?.from);
  const symbolAt = (cell: Point) => figureAt(picture, cell, turn)?.symbol;
  const choicesOf = (cell: Point | undefined) => (game ? choices(game, cell) : []);
  const offered = choicesOf(piece);
  // Where the pieces are numbered, a number key means a piece.
  const areMovesNumbered = !pieces.some((cell) => /^\d+$/.test(symbolAt(cell) ?? ""));

  const choose = (choice: Choice | undefined) => {
    if (!choice || !reply) return;
    setMade([...made, choice.index]);
    setWanted(choice.move?.to);
  };
  const choosePiece = (cell: Point | undefined) => {
    setWanted(cell);
    setAsked(cell && choicesOf(cell).length === 0 ? { refusal: `${symbolAt(cell) ?? "It"} has no legal move.` } : {});
  };
  const go = (cell: Point | undefined, offset: Point, fallback?: Choice) => {
    const choice = toward(choicesOf(cell), offset) ?? fallback;
    if (choice) choose(choice);
    else if (game && isUnderWay === reading.hasGoal) setAsked({ refusal: whyNotToward(game, cell, offset) });
  };
  const press = (key: string) => {
    const direction = ARROW_KEYS[key];
    // Small letters are commands first, and capitals are pieces first.
    const named = pieces.find((cell) => symbolAt(cell) === ("zrh".includes(key) ? "" : key.toUpperCase()));
    const command = named ? "" : key.toLowerCase();
    if (direction) {
      // Numbered pieces move into a gap, so that only one can go each way.
      go(piece, direction, areMovesNumbered ? undefined : toward(choicesOf(undefined), direction));
    } else if (named) {
      const [only, other] = choicesOf(named);
      if (!areMovesNumbered && only && !other) choose(only);
      else choosePiece(named);
    } else if (command === "z" || command === "backspace") setMade(made.slice(0, -1));
    else if (command === "r") setMade([]);
    else if (command === "h") setAsked({ wantsHint: true });
    else if (command === " ") {
      const mobile = pieces.filter((cell) => game?.moves.some(({ from }) => isSame(from, cell)));
      choosePiece(mobile[(mobile.findIndex((cell) => cell === piece) + 1) % mobile.length]);
    } else if (areMovesNumbered) choose(offered[Number(key) - 1]);
  };
  const enqueue = useGameKeys(isOpen && !isFrozen, Boolean(reply), press);
  const board = useRef<HTMLDivElement>(null);
  if (!isOpen) return null;

  /** The control that was used may go away, and Space must not press it again. */
  const clicked = (act: () => void) => () => {
    act();
    board.current?.focus({ preventScroll: true });
  };
  const keyOf = (place: number) => (place < 9 && areMovesNumbered ? String(place + 1) : "");
  const markers = [
    ...pieces.flatMap((cell) => {
      const label = `Choose ${symbolAt(cell) ?? place(cell, picture.extent[0] > 1)}`;
      const acts = { onChoose: clicked(() => choosePiece(cell)), onDrag: (offset: Point) => go(cell, offset) };
      const parts = (game ? shapeAt(game, cell) : []).slice(0, MOST_PARTS_MARKED);
      return parts.map((part): Marker => ({
        spot: plus(cell, part),
        label,
        text: "",
        kind: cell === piece ? "chosen" : "piece",
        ...acts,
      }));
    }),
    ...offered.flatMap((choice, rank): Marker[] => {
      if (!choice.spot) return [];
      const isHint = choice.index === hint;
      const [label, text] = [`${choice.title} ${choice.detail}`, isHint ? "★" : keyOf(rank)];
      return [
        { spot: choice.spot, label, text, kind: isHint ? "hint" : "move", onChoose: clicked(() => choose(choice)) },
      ];
    }),
  ];
  const button = (key: string, name: string, isEnabled: boolean) => (
    <button aria-disabled={!isEnabled} aria-keyshortcuts={key} onClick={clicked(() => enqueue(key))}>
      {name}
    </button>
  );
  const remark = refusal ?? (game?.denial && `The game does not end here: ${game.denial}.`);

  return (
    <>
      <p class="about muted">
        <Code text={/^# (.*)/.exec(subject.rules)?.[1] ?? ""} />{" "}
        {game?.goal && (
          <>
            To win: <code>{game.goal}</code>
          </>
        )}
      </p>
      {game?.isWon && (
        <p class="banner won">✓ Solved in {counted(picture.steps.filter((step) => !step.destroys).length, "move")}</p>
      )}
      <Board
        label="The game. The arrow keys or a move's number make it."
        picture={picture}
        turn={turn}
        stepsMade={turn}
        onPoint={(cell, isPress) =>
          isPress && cell && game && !game.isWon && setAsked({ refusal: whyNotOnto(game, piece, cell) })
        }
        overlay={(layout) => <Markers markers={markers} layout={layout} />}
        handle={board}
        follows={piece ?? picture.steps.at(-1)?.to ?? picture.starts[0] ?? picture.origin}
      />
      <div class="controls" aria-busy={!reply || (isUnderWay && !outlook)}>
        <div class="chips">
          {button("z", "Take back", made.length > 0)}
          {button("r", "Restart", made.length > 0)}
          {reading.hasGoal && button("h", "Hint", typeof outlook?.value?.hint === "number")}
          <div class="chips moves" role="group" aria-label="Legal moves">
            {offered.map((choice, place) => (
              <button key={place} class="small" title={choice.detail} onClick={clicked(() => choose(choice))}>
                {keyOf(place) && <kbd>{keyOf(place)}</kbd>} {choice.index === hint && "★ "}
                {choice.title} <span class="unseen"> {choice.detail}</span>
              </button>
            ))}
            {game && game.omitted > 0 && <span class="muted">and {game.omitted} more that are not shown</span>}
          </div>
        </div>
        {game && <Standing game={game} hasGoal={reading.hasGoal} best={finding?.cost} outlook={outlook} />}
        {latest?.problems && <Failure problems={latest.problems} />}
        <p class={remark ? "remark bad" : "remark muted"} aria-live="polite">
          {remark ? (
            <Code text={remark} />
          ) : (
            <>
              {pieces.length > 0 ? "Drag a piece, or click it and then a marked move." : "Click a marked move."}
              <span class="keys">
                {" "}
                The arrows or {areMovesNumbered ? "a move's" : "a piece's"} number also move
                {pieces.length > 0 && ", Space chooses the next piece"}, and Z takes back.
              </span>
            </>
          )}
        </p>
        <Legend picture={picture} />
      </div>
    </>
  );
}
