import { useLayoutEffect, useState } from "preact/hooks";

import type { Lane } from "./lane";
import type { Reply, Request, Task } from "./protocol";

interface Asked<T extends Task> {
  /** The reply to this very request. */
  reply: Reply<T> | undefined;
  /** The same or, until it comes, the one before. */
  latest: Reply<T> | undefined;
}

/** Asks whenever `request` becomes another object, and cancels what was asked before. */
export function useReply<T extends Task>(lane: Lane, task: T, request: Request<T> | undefined): Asked<T> {
  const [last, setLast] = useState<{ request: Request<T>; reply: Reply<T> }>();
  useLayoutEffect(
    () => request && lane.ask(task, request, (reply) => setLast({ request, reply })),
    [lane, task, request],
  );
  return { reply: last?.request === request ? last?.reply : undefined, latest: last?.reply };
}
