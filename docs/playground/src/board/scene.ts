import type { Explanation, Picture, Point, Spread } from "../protocol";

export interface Heat {
  spread: Spread;
  /** That of the board, without its margin. */
  size: Point;
  /** The place of the greatest cost that is shown. */
  reach: number;
}

export interface Scene {
  picture: Picture;
  /** The frame. A fraction puts the figures between two. */
  turn: number;
  /** How many of the steps are drawn in full. The others are faint. */
  stepsMade: number;
  heat?: Heat | undefined;
  cursor?: Point | undefined;
  /** Why there is no route. */
  explanation?: Explanation | undefined;
}
