import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { Board } from "../board/board";
import { ARROW_KEYS, figureAt, isSame, plus } from "../board/cells";
import { lanes } from "../lane";
import { Failure } from "../problems";
import type { Point } from "../protocol";
import type { Drawn } from "../use-analysis";
import { useReply } from "../use-reply";
import { place } from "../wording";
import { type Choice, choices, movers, needsPiece, toward } from "./choices";
import { type Marker, Markers } from "./markers";
import { Standing } from "./standing";
import { useKeyed } from "./use-keyed";

interface Progress {
  made: number[];
  /** The cell of the piece that is chosen. */
  piece?: Point | undefined;
  wantsHint?: boolean;
}

const BEGINNING: Progress = { made: [] };
/** Each marked cell of a piece is a button, and thousands of those make the page slow. */
const MOST_PARTS_MARKED = 100;
const KEYS = /^(Arrow.*|Page.*|Backspace|[1-9 hrz])$/;

export function PlayView({ drawn, isOpen }: { drawn: Drawn; isOpen: boolean }): JSX.Element | null {
  const { reading, finding } = drawn;
  const subject = useMemo(() => ({ ...drawn.subject, case: reading.case }), [drawn.subject, reading.case]);
  // Raising a limit does not end the game.
  const identity = useMemo(
    () => JSON.stringify([subject.rules, subject.input, subject.case, subject.answer]),
    [subject],
  );
  const [progress, setProgress] = useKeyed(identity, BEGINNING);
  const { made } = progress;
  const request = useMemo(() => (isOpen ? { subject, choices: made } : undefined), [isOpen, subject, made]);
  const { reply, latest } = useReply(lanes.action, "play", request);
  const isUnderWay = reading.hasGoal && reply?.value?.starts.length === 0 && !reply.value.isWon;
  const outlook = useReply(lanes.view, "outlook", isUnderWay ? request : undefined).reply;

  const game = latest?.value;
  const hint = progress.wantsHint ? outlook?.value?.hint : undefined;
  const pieces = game && needsPiece(game) ? movers(game) : [];
  const wanted = game?.moves[hint ?? -1]?.from ?? progress.piece;
  const piece = pieces.find((cell) => wanted && isSame(cell, wanted)) ?? pieces[0];
  const offered = game ? choices(game, piece) : [];

  const choose = (choice: Choice | undefined) => {
    if (choice && reply) setProgress({ made: [...made, choice.index], piece: choice.move?.to });
  };
  const press = (key: string) => {
    const direction = ARROW_KEYS[key];
    if (direction) choose(toward(offered, direction));
    else if (key === "z" || key === "Backspace") setProgress({ made: made.slice(0, -1) });
    else if (key === "r") setProgress(BEGINNING);
    else if (key === "h") setProgress({ ...progress, wantsHint: true });
    else if (key === " ")
      setProgress({ made, piece: pieces[(pieces.findIndex((cell) => cell === piece) + 1) % pieces.length] });
    else choose(offered[Number(key) - 1]);
  };

  // A key means something only in the position that the keys before it lead to, so it waits for that.
  const [keys, setKeys] = useState<string[]>([]);
  const enqueue = (key: string) => setKeys((keys) => [...keys, key]);
  useLayoutEffect(() => {
    if (!reply || keys[0] === undefined) return;
    setKeys((keys) => keys.slice(1));
    press(keys[0]);
    // eslint-disable-next-line react-hooks/exhaustive-deps -- each key is pressed once
  }, [keys, reply]);

  const board = useRef<HTMLDivElement>(null);
  if (!isOpen) return null;

  const onKeyDown = (event: KeyboardEvent) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (!KEYS.test(key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    enqueue(key);
  };
  /** The control that was used may go away, and the keys must go on working. */
  const clicked = (act: () => void) => () => {
    act();
    board.current?.focus({ preventScroll: true });
  };
  const picture = game?.picture ?? reading.picture;
  const turn = picture.steps.length;
  const keyOf = (place: number) => (place < 9 ? String(place + 1) : "");
  const markers = [
    ...pieces.flatMap((cell) => {
      const figure = figureAt(picture, cell, turn);
      const kind = cell === piece ? "chosen" : "piece";
      const onChoose = clicked(() => setProgress({ made, piece: cell }));
      const parts = (figure?.shape ?? [[0, 0, 0] as const]).slice(0, MOST_PARTS_MARKED).map((part) => plus(cell, part));
      const label = `Choose ${figure?.symbol ?? place(cell, picture.extent[0] > 1)}`;
      return parts.map((spot): Marker => ({ spot, label, text: "", kind, onChoose }));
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

  return (
    <>
      <Board
        label="The game. The arrow keys or a move's number make it."
        picture={picture}
        turn={turn}
        stepsMade={turn}
        onKeyDown={onKeyDown}
        overlay={(layout) => <Markers markers={markers} layout={layout} />}
        handle={board}
      />
      <div class="controls" aria-busy={!reply || (isUnderWay && !outlook)}>
        {game && <Standing game={game} hasGoal={reading.hasGoal} best={finding?.cost} outlook={outlook} />}
        {latest?.problems && <Failure problems={latest.problems} />}
        <div class="chips">
          {button("z", "Take back", made.length > 0)}
          {button("r", "Restart", made.length > 0)}
          {reading.hasGoal && button("h", "Hint", typeof outlook?.value?.hint === "number")}
          <div class="chips moves" role="group" aria-label="Legal moves">
            {offered.map((choice, place) => (
              <button key={place} class="small" title={choice.detail} onClick={clicked(() => choose(choice))}>
                {keyOf(place) && <kbd>{keyOf(place)}</kbd>} {choice.index === hint && "★ "}
                {choice.title}
                <span class="unseen"> {choice.detail}</span>
              </button>
            ))}
            {game && game.omitted > 0 && <span class="muted">and {game.omitted} more that are not shown</span>}
          </div>
        </div>
        <p class="muted">
          {pieces.length > 0 ? "Click a piece, and then one of its marked moves." : "Click a marked move."}
          <span class="keys">
            {" "}
            On the board, the arrow keys or a number move{pieces.length > 0 && ", Space chooses the next piece"}, and Z
            takes back.
          </span>
        </p>
      </div>
    </>
  );
}
