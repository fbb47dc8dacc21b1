// Tells the presses and drags that are meant for a board from the other gestures that reach it.

import type { DOMAttributes, TargetedMouseEvent, TargetedPointerEvent } from "preact";
import { useRef, useState } from "preact/hooks";

import type { Pixel } from "./layout";

/** The presses of a double click or a double tap are at most this far apart. */
const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PIXELS = 32;
/** A mouse or a finger must move this far from its press to drag. */
const LEAST_MOUSE_PIXELS = 4;
const LEAST_FINGER_PIXELS = 16;

let pressElsewhere: MouseEvent | undefined;
addEventListener(
  "mousedown",
  (event) => {
    if (!(event.target instanceof HTMLCanvasElement)) pressElsewhere = event;
  },
  { capture: true },
);

function distance(first: MouseEvent, second: MouseEvent): number {
  return Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY);
}

/** The first click of a double click can close a dialog or a notice, and so bring the board under the second. */
function endsDoubleClickElsewhere(event: MouseEvent): boolean {
  if (!pressElsewhere || distance(pressElsewhere, event) > DOUBLE_CLICK_PIXELS) return false;
  // Not every browser counts taps in `detail`.
  return event.detail > 1 || event.timeStamp - pressElsewhere.timeStamp < DOUBLE_CLICK_MS;
}

/** Unlike `offsetX`, it gives the same place for two events if the canvas has moved and the pointer has not. */
function pixel(canvas: HTMLCanvasElement, { clientX, clientY }: MouseEvent): Pixel {
  const { left, top } = canvas.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

interface Strokes {
  handlers: DOMAttributes<HTMLCanvasElement>;
  /** The path of a finger that is still down. */
  trail: Pixel[];
}

/**
 * Presses are taken from mouse events, which a browser also sends for a tap, but not for a swipe, a pinch or a long
 * press. With `fingerDrags`, a finger's path counts too, but only once it is lifted: until then it may become a pinch.
 */
export function useStrokes(
  onPress: (at: Pixel) => void,
  onDrag: (from: Pixel, to: Pixel) => void,
  fingerDrags: boolean,
): Strokes {
  const closesPopover = useRef(false);
  const mouse = useRef<{ last: MouseEvent; isDragging: boolean }>();
  const finger = useRef<{ press: PointerEvent; path: Pixel[]; isDragging: boolean }>();
  const [trail, setTrail] = useState<Pixel[]>([]);
  const endFinger = () => {
    finger.current = undefined;
    if (fingerDrags) setTrail([]);
  };
  const endMouse = () => (mouse.current = undefined);

  const handlers = {
    onPointerDown(event: TargetedPointerEvent<HTMLCanvasElement>) {
      // By the time of a tap's mouse events, the popover has closed.
      closesPopover.current = document.querySelector(":popover-open") !== null;
      event.currentTarget.setPointerCapture(event.pointerId);
      endFinger();
      if (fingerDrags && event.pointerType === "touch" && event.isPrimary && !closesPopover.current)
        finger.current = { press: event, path: [pixel(event.currentTarget, event)], isDragging: false };
    },
    onPointerMove(event: TargetedPointerEvent<HTMLCanvasElement>) {
      if (!finger.current) return;
      finger.current.path = [...finger.current.path, pixel(event.currentTarget, event)];
      finger.current.isDragging ||= distance(finger.current.press, event) >= LEAST_FINGER_PIXELS;
      setTrail(finger.current.path);
    },
    onPointerUp() {
      if (!finger.current?.isDragging) return;
      finger.current.path.forEach((to, index, path) => {
        const from = path[index - 1];
        if (from) onDrag(from, to);
        else onPress(to);
      });
    },
    onLostPointerCapture() {
      endFinger();
      endMouse();
    },
    onMouseDown(event: TargetedMouseEvent<HTMLCanvasElement>) {
      // On a Mac, a click with Ctrl opens the context menu.
      if (event.button !== 0 || event.ctrlKey || closesPopover.current || endsDoubleClickElsewhere(event)) return;
      pressElsewhere = undefined;
      mouse.current = { last: event, isDragging: false };
      onPress(pixel(event.currentTarget, event));
    },
    onMouseMove(event: TargetedMouseEvent<HTMLCanvasElement>) {
      if (!mouse.current) return;
      const { last, isDragging } = mouse.current;
      if (!isDragging && distance(last, event) < LEAST_MOUSE_PIXELS) return;
      mouse.current = { last: event, isDragging: true };
      onDrag(pixel(event.currentTarget, last), pixel(event.currentTarget, event));
    },
    onMouseUp: endMouse,
  };
  return { handlers, trail };
}
