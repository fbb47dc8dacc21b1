import type { JSX } from "preact";

import type { Layout } from "../board/layout";
import type { Point } from "../protocol";

export interface Marker {
  spot: Point;
  label: string;
  /** The key that chooses it. */
  text: string;
  kind: "move" | "hint" | "piece" | "chosen";
  onChoose: () => void;
}

/** A marker stays large enough to see. */
const LEAST_SIDE = 6;
/** On a smaller one, the key would hide the cell. */
const LEAST_SIDE_FOR_TEXT = 16;

/** Buttons on the board's cells. Those on one cell share it. */
export function Markers({ markers, layout }: { markers: Marker[]; layout: Layout }): JSX.Element {
  const bySpot = new Map<string, Marker[]>();
  for (const marker of markers) bySpot.set(String(marker.spot), [...(bySpot.get(String(marker.spot)) ?? []), marker]);
  return (
    <>
      {[...bySpot].map(([key, group]) => {
        const { spot } = group[0] as Marker;
        const [x, y] = layout.center(spot);
        const side = Math.max(LEAST_SIDE, layout.side(spot));
        return (
          <div key={key} class="markers" style={{ left: x - side / 2, top: y - side / 2, "--side": `${side}px` }}>
            {group.map(({ label, text, kind, onChoose }, index) => (
              // The list below the board has the same choices for the Tab key.
              <button
                key={index}
                class={`marker ${kind}`}
                tabIndex={-1}
                aria-label={label}
                title={label}
                onClick={onChoose}
              >
                {text && side >= LEAST_SIDE_FOR_TEXT && <span>{text}</span>}
              </button>
            ))}
          </div>
        );
      })}
    </>
  );
}
