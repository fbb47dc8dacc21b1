// The requests that the library takes, and its replies. `src/playground` in the crate defines and explains them.

/** A cell or an offset. */
export type Point = readonly [level: number, row: number, col: number];
/** A whole number, which may have too many digits for a `number`. */
export type Cost = string;

/** Of a text, in UTF-16 code units. */
export type Range = [from: number, to: number];

export interface Texts {
  rules: string;
  input: string;
}

export interface Limits {
  seconds: number;
  mebibytes: number;
}

export interface Subject extends Texts, Limits {
  case: number;
  answer: number;
}

export interface Problem {
  severity: "error" | "warning" | "info";
  message: string;
  label: string | null;
  help: string | null;
  file: string | null;
  range: Range | null;
  fix: [Range, text: string] | null;
  isLimit: boolean;
}

export interface Tile {
  name: string;
  role: "ground" | "solid" | "destructible" | "hazard" | "start" | "goal" | "open";
}

export interface Figure {
  name: string;
  symbol: string;
  role: "player" | "piece" | "held";
  tile: number | null;
  shape: Point[];
  track: [turn: number, cell: Point][];
  end: number | null;
  headings: [turn: number, heading: Point][];
}

export interface Arrow {
  action: string;
  piece: string | null;
  from: Point;
  to: Point;
  travel: Point;
  aim: Point;
  hasCells: boolean;
  isPicked: boolean;
  isWarp: boolean;
  destroys: boolean;
}

export interface Picture {
  origin: Point;
  extent: Point;
  tiles: Tile[];
  looks: [tile: number, symbol: string][];
  cells: number[];
  starts: Point[];
  goals: Point[];
  wanted: [cell: Point, symbol: string][];
  isStaggered: boolean;
  places: number;
  figures: Figure[];
  wrecks: [turn: number, cell: Point][];
  changes: [turn: number, cell: Point, look: number][];
  hazards: { symbol: string; name: string; frames: number[] }[];
  steps: Arrow[];
  frames: { cost: Cost; states: string[] }[];
}

export interface Brush {
  tile: number;
  symbols: string[];
  hasMore: boolean;
  isSingle: boolean;
}

export interface Reading {
  problems: Problem[];
  examples: string[];
  seeksRoute: boolean;
  hasStart: boolean;
  hasGoal: boolean;
  cases: number;
  case: number;
  size: Point | null;
  picture: Picture | null;
  brushes: Brush[];
}

export interface Finding {
  answers: number;
  answer: number;
  text: string;
  cost: Cost | null;
  goal: Point | null;
  turns: number | null;
  picture: Picture | null;
}

export interface Output {
  text: string;
  isCutOff: boolean;
  problems: Problem[];
}

export interface Spread {
  costs: Cost[];
  places: (number | null)[];
  from: Point | null;
}

export interface Offer extends Arrow {
  destructions: string[];
  total: Cost;
  states: string[];
}

export interface Game {
  picture: Picture;
  starts: { cell: Point; states: string[] }[];
  moves: Offer[];
  omitted: number;
  isWon: boolean;
  refusals: { action: string; from: Point; to: Point | null; aim: Point; reason: string }[];
  goal: string | null;
  denial: string | null;
  limit: Cost | null;
}

export interface Explanation {
  reasons: { text: string; number: number | null; cells: Point[]; clauses: { place: string; range: Range | null }[] }[];
  reached: Point[];
}

export interface Completions {
  range: Range;
  items: { word: string; kind: string; form: string; manual: string | null }[];
}

export interface Description {
  range: Range;
  form: string;
  value: string | null;
  manual: string | null;
  diagram: string[];
}

export interface Outlook {
  cost: Cost | null;
  hint: number | null;
}

export interface Bundled {
  name: string;
  summary: string;
}

export interface Wish {
  rows: number;
  cols: number;
  isHard: boolean;
  seed: number;
}

/** By its name, what each request holds and what it gives. */
export interface Tasks {
  list: [object, Bundled[]];
  open: [{ name: string }, Texts];
  example: [{ rules: string }, string];
  analyze: [{ subject: Subject }, Output];
  spread: [{ subject: Subject; from: Point | null }, Spread];
  paint: [{ subject: Subject; cells: Point[]; symbol: string }, string];
  play: [{ subject: Subject; choices: number[] }, Game];
  outlook: [{ subject: Subject; choices: number[] }, Outlook];
  generate: [{ subject: Subject; wish: Wish }, string];
  resize: [{ subject: Subject; sides: [rows: number, cols: number] }, string];
  why: [{ subject: Subject }, Explanation];
  complete: [{ rules: string; offset: number }, Completions];
  hover: [{ rules: string; offset: number }, Description | null];
  format: [{ rules: string }, string];
  emit: [{ rules: string }, string];
}

export type Task = keyof Tasks;
export type Request<T extends Task> = Tasks[T][0];
export type Reply<T extends Task> =
  { value: Tasks[T][1]; problems?: undefined } | { value?: undefined; problems: Problem[] };

/** What `analyze` reports before its reply. */
export type Part = { reading: Reading } | { finding: Finding };

/** From a worker. Parts and replies are JSON. */
export type Message =
  | { kind: "ready" }
  | { kind: "part"; json: string }
  | { kind: "reply"; json: string; memoryBytes: number }
  | { kind: "crash"; reason: string };
