import { lanes } from "../lane";
import type { Point, Problem, Subject } from "../protocol";
import type { Workspace } from "../work/workspace";

/** A press and the drag that follows it. It is undone as one. */
export interface Stroke {
  symbol: string;
  subject: Subject;
}

/** Has the library rewrite the input. Each request starts from the text that the last one left. */
export class Painter {
  private waiting: { stroke: Stroke; cells: Point[] }[] = [];
  private isBusy = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly onOutcome: (problems: Problem[] | undefined) => void,
  ) {}

  paint(stroke: Stroke, cell: Point): void {
    const last = this.waiting.at(-1);
    if (last?.stroke === stroke) last.cells.push(cell);
    else this.waiting.push({ stroke, cells: [cell] });
    this.advance();
  }

  private advance(): void {
    const next = this.isBusy ? undefined : this.waiting.shift();
    if (!next) return;
    const { stroke, cells } = next;
    const { texts } = this.workspace;
    this.isBusy = true;
    const request = { subject: { ...stroke.subject, ...texts }, cells, symbol: stroke.symbol };
    lanes.action.ask("paint", request, ({ value, problems }) => {
      this.isBusy = false;
      // What was typed or undone meanwhile must stand.
      if (this.workspace.texts !== texts) this.waiting = [];
      else if (value !== undefined) this.workspace.change("painting", { input: value }, stroke);
      this.onOutcome(problems);
      this.advance();
    });
  }
}
