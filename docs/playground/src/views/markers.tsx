import type { DOMAttributes, JSX } from "preact";

import { type Layout, TAP_PIXELS } from "../board/layout";
import type { Point } from "../protocol";

export interface Marker {
  spot: Point;
  label: string;
  /** The key that chooses it. */
  text: string;
  kind: "move" | "hint" | "piece" | "chosen";
  onChoose: () => void;
  /** If it is a part of a piece, which was dragged by so many cells. */
  onDrag?: (offset: Point) => void;
}

/** A marker stays large enough to see. */
const LEAST_SIDE = 6;
/** On a smaller one, the key would hide the cell. */
const LEAST_SIDE_FOR_TEXT = 16;

function handlers(
  { onChoose, onDrag }: Pick<Marker, "onChoose" | "onDrag">,
  spot: Point,
  layout: Layout,
): DOMAttributes<HTMLButtonElement> {
  if (!onDrag) return { onClick: onChoose };
  return {
    // A click that no pointer made, such as a screen reader's.
    onClick: ({ detail }) => detail === 0 && onChoose(),
    onPointerDown({ currentTarget, pointerId }) {
      currentTarget.setPointerCapture(pointerId);
      onChoose();
    },
    onPointerUp({ currentTarget, pointerId, clientX, clientY }) {
      const { left = 0, top = 0 } = currentTarget.closest(".sheet")?.getBoundingClientRect() ?? {};
      const [x, y] = layout.center(spot);
      const offset: Point = [
        0,
        Math.round((clientY - top - y) / layout.unit),
        Math.round((clientX - left - x) / layout.unit),
      ];
      if (currentTarget.hasPointerCapture(pointerId) && offset.some(Boolean)) onDrag(offset);
    },
  };
}

/** Buttons on the board's cells. Those on one cell share it. */
export function Markers({ markers, layout }: { markers: Marker[]; layout: Layout }): JSX.Element {
  const bySpot = new Map<string, Marker[]>();
  for (const marker of markers) bySpot.set(String(marker.spot), [...(bySpot.get(String(marker.spot)) ?? []), marker]);
  return (
    <>
      {[...bySpot].map(([key, group]) => {
        const { spot } = group[0] as Marker;
        const [x, y] = layout.center(spot);
        const side = Math.max(LEAST_SIDE, layout.side(spot), Math.min(layout.unit, TAP_PIXELS));
        return (
          <div
            key={key}
            class={layout.isStaggered ? "markers round" : "markers"}
            style={{ left: x, top: y, "--side": `${side}px` }}
          >
            {group.map(({ label, text, kind, ...acts }, index) => (
              // The list below the board has the same choices for the Tab key.
              <button
                key={index}
                class={`marker ${kind}`}
                tabIndex={-1}
                aria-label={label}
                title={label}
                {...handlers(acts, spot, layout)}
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
