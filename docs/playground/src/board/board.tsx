import type { ComponentChildren, JSX, RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import type { Point } from "../protocol";
import { useTheme } from "./colors";
import { draw } from "./draw";
import { Layout, type Pixel, roomFor, TAP_PIXELS } from "./layout";
import type { Scene } from "./scene";
import { useStrokes } from "./use-strokes";

const GLIDE_MS = 130;
/** A larger board takes too long to draw for its figures to glide. */
const MOST_CELLS_ANIMATED = 3000;
const prefersStill = matchMedia("(prefers-reduced-motion: reduce)");

interface Props extends Scene {
  label: string;
  /** A press, which may miss the cells, and then each cell that the pointer is dragged over. */
  onPoint?: ((cell: Point | undefined, isPress: boolean) => void) | undefined;
  /** Whether one finger drags over cells, instead of scrolling the page. */
  fingerDrags?: boolean;
  onKeyDown?: ((event: KeyboardEvent) => void) | undefined;
  /** Controls that lie on the cells. */
  overlay?: (layout: Layout) => ComponentChildren;
  handle?: RefObject<HTMLDivElement>;
  /** On a narrow screen, the cells stay large enough to tap, and the board scrolls to keep this one in view. */
  follows?: Point | undefined;
}

export function Board({
  label,
  onPoint,
  fingerDrags = false,
  onKeyDown,
  overlay,
  handle,
  follows,
  ...scene
}: Props): JSX.Element {
  const { picture, turn, stepsMade, heat, cursor, explanation } = scene;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [[width, height], setSize] = useState<Pixel>([0, 0]);
  const layout = useMemo(
    () => new Layout(picture.origin, picture.extent, width, height, picture.isStaggered),
    [picture, width, height],
  );
  const theme = useTheme();

  useLayoutEffect(() => {
    const element = canvas.current as HTMLCanvasElement;
    const measure = () => setSize([element.clientWidth, element.clientHeight]);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);

  const lastTurn = useRef(turn);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context || layout.width === 0) return;
    const { canvas: element } = context;
    const [across, down] = [Math.round(layout.width * devicePixelRatio), Math.round(layout.height * devicePixelRatio)];
    // Setting the size is slow, even if it stays the same.
    if (element.width !== across || element.height !== down) [element.width, element.height] = [across, down];
    const paint = (turn: number) => {
      context.reset();
      context.scale(devicePixelRatio, devicePixelRatio);
      draw(context, layout, theme, { picture, turn, stepsMade, heat, cursor, explanation });
    };
    const glides =
      turn === lastTurn.current + 1 && picture.cells.length <= MOST_CELLS_ANIMATED && !prefersStill.matches;
    lastTurn.current = turn;
    const began = performance.now();
    let frame = 0;
    const animate = () => {
      const left = glides ? Math.max(0, 1 - (performance.now() - began) / GLIDE_MS) : 0;
      paint(turn - left * left);
      if (left > 0) frame = requestAnimationFrame(animate);
    };
    animate();
    return () => cancelAnimationFrame(frame);
  }, [layout, theme, picture, turn, stepsMade, heat, cursor, explanation]);

  const [followedX, followedY] = follows ? layout.center(follows) : [];
  useLayoutEffect(() => {
    const frame = canvas.current?.closest(".board");
    if (followedX !== undefined && followedY !== undefined)
      frame?.scrollTo(followedX - frame.clientWidth / 2, followedY - frame.clientHeight / 2);
  }, [followedX, followedY]);

  const press = (at: Pixel) => onPoint?.(layout.cellAt(at), true);
  const drag = ([x, y]: Pixel, [toX, toY]: Pixel) => {
    // A quick pointer skips cells.
    const count = Math.ceil((2 * Math.hypot(toX - x, toY - y)) / layout.unit);
    for (let index = 1; index <= count; index++) {
      const cell = layout.cellAt([x + ((toX - x) * index) / count, y + ((toY - y) * index) / count]);
      if (cell) onPoint?.(cell, false);
    }
  };
  const { handlers, trail } = useStrokes(press, drag, fingerDrags);

  const [levels, rows, cols] = picture.extent;
  const [across, down] =
    follows && picture.cells.length <= MOST_CELLS_ANIMATED ? roomFor(picture.extent, TAP_PIXELS) : [0, 0];
  return (
    <div
      ref={handle}
      class="board"
      style={{ "--shape": (cols + 1.5) / (Math.min(levels, 3) * (rows + 1.5)) }}
      role={onKeyDown || overlay ? "application" : "img"}
      aria-label={label}
      tabIndex={(onKeyDown ?? overlay) && 0}
      onKeyDown={onKeyDown}
    >
      <div class="sheet" style={{ "--across": `${across}px`, "--down": `${down}px` }}>
        <canvas
          ref={canvas}
          class={onPoint && (fingerDrags ? "pointable finger-drags" : "pointable")}
          {...(onPoint && handlers)}
        />
        {trail.length > 0 && (
          <svg class="trail">
            <polyline points={trail.join(" ")} />
          </svg>
        )}
        {width > 0 && overlay?.(layout)}
      </div>
    </div>
  );
}
