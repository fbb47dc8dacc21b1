import type { Message, Part, Problem, Reply, Request, Subject, Task } from "./protocol";

/** A cancelled request has this long to finish, which is cheaper than starting another worker. */
const GRACE_MS = 50;
/** WebAssembly never gives memory back, so a worker that has taken more is replaced. */
const MOST_BYTES_KEPT = 96 << 20;
/** The library keeps to the time limit by itself. This is the margin for work that it does not time. */
const SPARE_SECONDS = 15;

const compiled = WebAssembly.compileStreaming(fetch("gridrule_bg.wasm"));

interface Job {
  json: string;
  seconds: number;
  isCancelled: boolean;
  onPart: ((part: Part) => void) | undefined;
  onReply: (reply: never) => void;
}

/** Without a hint, it is a limit that ran out. */
function failure(message: string, help: string | null): Reply<Task> {
  const problem: Problem = {
    severity: "error",
    message,
    help,
    label: null,
    file: null,
    range: null,
    fix: null,
    isLimit: !help,
  };
  return { problems: [problem] };
}

/** A worker that answers requests in turn. One that is cancelled is stopped by ending the worker. */
export class Lane {
  private worker: Worker | undefined;
  private isReady = false;
  private running: Job | undefined;
  private waiting: Job[] = [];
  private timer: number | undefined;

  /** Gives a function that cancels the request, after which neither callback is called. */
  ask<T extends Task>(
    task: T,
    request: Request<T>,
    onReply: (reply: Reply<T>) => void,
    onPart?: (part: Part) => void,
  ): () => void {
    const seconds = (request as { subject?: Subject }).subject?.seconds ?? 0;
    // JSON with half of a surrogate pair is not valid for the library.
    const whole = (_: string, value: unknown) => (typeof value === "string" ? value.replace(/\p{Cs}/gu, "�") : value);
    const job: Job = { json: JSON.stringify({ [task]: request }, whole), seconds, isCancelled: false, onPart, onReply };
    this.waiting.push(job);
    this.advance();
    return () => {
      job.isCancelled = true;
      this.waiting = this.waiting.filter((other) => other !== job);
      if (this.running === job) this.stopAfter(GRACE_MS);
    };
  }

  /** The value of a request that is never cancelled, unless it fails. */
  value<T extends Task>(task: T, request: Request<T>): Promise<Reply<T>["value"]> {
    return new Promise((resolve) => this.ask(task, request, ({ value }) => resolve(value)));
  }

  /** Starts the worker before it is needed. */
  prepare(): void {
    if (this.worker) return;
    const worker = new Worker("worker.js", { type: "module" });
    const unloadable = (reason: string) => {
      if (this.worker !== worker) return;
      this.discardWorker();
      const reply = failure(`the library could not be loaded: ${reason}`, "reload the page; your text is kept");
      for (const job of this.waiting.splice(0)) job.onReply(reply as never);
    };
    this.worker = worker;
    worker.onerror = () => unloadable("its worker did not start");
    worker.onmessage = ({ data }: MessageEvent<Message>) => {
      if (data.kind === "crash" && !this.isReady) unloadable(data.reason);
      else if (this.worker === worker) this.receive(data);
    };
    compiled.then(
      (module) => worker.postMessage(module),
      (error: unknown) => unloadable(String(error)),
    );
  }

  private advance(): void {
    this.prepare();
    if (!this.isReady || this.running) return;
    this.running = this.waiting.shift();
    if (!this.running) return;
    this.worker?.postMessage(this.running.json);
    this.watch(this.running);
  }

  private receive(message: Message): void {
    switch (message.kind) {
      case "ready":
        this.isReady = true;
        this.advance();
        break;
      case "part":
        if (this.running && !this.running.isCancelled) {
          this.watch(this.running);
          this.running.onPart?.(JSON.parse(message.json) as Part);
        }
        break;
      case "reply":
        if (message.memoryBytes > MOST_BYTES_KEPT) this.discardWorker();
        this.finish(JSON.parse(message.json) as Reply<Task>);
        break;
      case "crash":
        this.discardWorker();
        this.finish(
          failure(
            `the browser could not finish this work (${message.reason})`,
            "it may need more memory, or deeper nesting, than a browser allows; try the command",
          ),
        );
    }
  }

  /** Between two of its messages, a request may run two searches. */
  private watch(job: Job): void {
    this.stopAfter((2 * job.seconds + SPARE_SECONDS) * 1000);
  }

  private stopAfter(milliseconds: number): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => {
      this.discardWorker();
      this.finish(failure("the time limit ran out", null));
    }, milliseconds);
  }

  private finish(reply: Reply<Task>): void {
    const job = this.running;
    clearTimeout(this.timer);
    this.running = undefined;
    this.advance();
    if (job && !job.isCancelled) job.onReply(reply as never);
  }

  private discardWorker(): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.isReady = false;
  }
}

/** Work in one lane never waits for that in another. */
export const lanes = {
  /** The answer. */
  analysis: new Lane(),
  /** What a click or a key waits for: painting, moving and opening a puzzle. */
  action: new Lane(),
  /** The search that the open view needs. */
  view: new Lane(),
  generator: new Lane(),
  /** Why there is no route. */
  reasons: new Lane(),
  /** Completion, hover, formatting and the C++ program. */
  editor: new Lane(),
};
