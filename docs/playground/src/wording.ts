import type { Arrow, Cost, Point, Problem } from "./protocol";

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** As the command writes a cell. */
export function place([level, row, col]: Point, hasLevels: boolean): string {
  return `${hasLevels ? `level ${level}, ` : ""}row ${row}, col ${col}`;
}

/** Such as "X slide". */
export function action({ piece, action }: Arrow): string {
  return piece === null ? action : `${piece} ${action}`;
}

/** The library's messages begin in lower case, and have no full stop. */
export function sentence(message: string): string {
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}${message.endsWith("?") ? "" : "."}`;
}

export function visible(symbol: string): string {
  return symbol === " " ? "␣" : symbol;
}

/** A cost in the output's units, of which the rules count so many decimal places. It keeps at most `most` of them. */
export function amount(cost: Cost | bigint, places: number, most = places): string {
  const digits = String(cost).padStart(places + 1, "0");
  const point = digits.length - places;
  const fraction = digits.slice(point, point + most).replace(/0+$/, "");
  return digits.slice(0, point) + (fraction && `.${fraction}`);
}

/** A problem in one line. */
export function summary({ message, isLimit }: Problem): string {
  return sentence(message) + (isLimit ? " Raise it under Limits." : "");
}
