import type { ComponentChildren, JSX, RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import type { Point } from "../protocol";
import { useTheme } from "./colors";
import { draw } from "./draw";
import { Layout, type Pixel } from "./layout";
import type { Scene } from "./scene";

const GLIDE_MS = 130;
/** A larger board takes too long to draw for its figures to glide. */
const MOST_CELLS_ANIMATED = 3000;
const prefersStill = matchMedia("(prefers-reduced-motion: reduce)");

interface Props extends Scene {
  label: string;
  /** A press, and then each cell that the pointer is dragged over. */
  onPoint?: ((cell: Point, isPress: boolean) => void) | undefined;
  onKeyDown?: ((event: KeyboardEvent) => void) | undefined;
  /** Controls that lie on the cells. */
  overlay?: (layout: Layout) => ComponentChildren;
  handle?: RefObject<HTMLDivElement>;
}

export function Board({ label, onPoint, onKeyDown, overlay, handle, ...scene }: Props): JSX.Element {
  const { picture, turn, stepsMade, heat, cursor } = scene;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [[width, height], setSize] = useState<Pixel>([0, 0]);
  const layout = useMemo(() => new Layout(picture.origin, picture.extent, width, height), [picture, width, height]);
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
      draw(context, layout, theme, { picture, turn, stepsMade, heat, cursor });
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
  }, [layout, theme, picture, turn, stepsMade, heat, cursor]);

  const lastPointer = useRef<Pixel>();
  const press = (event: PointerEvent) => {
    if (!onPoint || event.button !== 0 || !event.isPrimary) return;
    canvas.current?.setPointerCapture(event.pointerId);
    lastPointer.current = [event.offsetX, event.offsetY];
    const cell = layout.cellAt(lastPointer.current);
    if (cell) onPoint(cell, true);
  };
  const drag = ({ offsetX, offsetY, isPrimary }: PointerEvent) => {
    if (!lastPointer.current || !isPrimary) return;
    const [x, y] = lastPointer.current;
    lastPointer.current = [offsetX, offsetY];
    // A quick pointer skips cells.
    const count = Math.ceil((2 * Math.hypot(offsetX - x, offsetY - y)) / layout.unit);
    for (let index = 1; index <= count; index++) {
      const cell = layout.cellAt([x + ((offsetX - x) * index) / count, y + ((offsetY - y) * index) / count]);
      if (cell) onPoint?.(cell, false);
    }
  };

  const [levels, rows, cols] = picture.extent;
  return (
    <div
      ref={handle}
      class="board"
      style={{ "--shape": (cols + 1.5) / (Math.min(levels, 3) * (rows + 1.5)) }}
      role={onKeyDown ? "application" : "img"}
      aria-label={label}
      tabIndex={onKeyDown && 0}
      onKeyDown={onKeyDown}
    >
      <canvas
        ref={canvas}
        class={onPoint && "pointable"}
        onPointerDown={press}
        onPointerMove={drag}
        onLostPointerCapture={() => (lastPointer.current = undefined)}
      />
      {width > 0 && overlay?.(layout)}
    </div>
  );
}
