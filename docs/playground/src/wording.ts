import type { Arrow, Point } from "./protocol";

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
