import { useLayoutEffect, useState } from "preact/hooks";

import { lanes } from "./lane";
import type { Finding, Output, Picture, Point, Problem, Reading, Subject } from "./protocol";

/** A board waits this long for its route, so that a quick search causes no flicker. */
const PATIENCE_MS = 80;

/** What is known so far about a subject. */
export interface Analysis {
  subject: Subject;
  reading?: Reading;
  finding?: Finding;
  output?: Output;
  problems: Problem[];
  isFinished: boolean;
}

/** An analysis that has a board to show. */
export interface Drawn extends Analysis {
  reading: Reading & { picture: Picture; size: Point };
}

function isDrawn(analysis: Analysis): analysis is Drawn {
  return Boolean(analysis.reading?.picture);
}

/** Gives the newest analysis, and the newest with a board, which stays while the text has an error. */
export function useAnalysis(subject: Subject): { analysis?: Analysis; drawn?: Drawn } {
  const [state, setState] = useState<{ analysis?: Analysis; drawn?: Drawn }>({});
  useLayoutEffect(() => {
    let analysis: Analysis = { subject, problems: [], isFinished: false };
    let timer: number | undefined;
    const show = () => {
      clearTimeout(timer);
      timer = undefined;
      const shown = analysis;
      const isTooLarge = Boolean(shown.reading?.size);
      setState(({ drawn }) => ({ analysis: shown, drawn: isDrawn(shown) ? shown : isTooLarge ? undefined : drawn }));
    };
    const cancel = lanes.analysis.ask(
      "analyze",
      { subject },
      ({ value, problems }) => {
        const all = [...analysis.problems, ...(value ? value.problems : problems)];
        // An error in solving a case repeats the case's warnings.
        const distinct = new Map(all.map((problem) => [JSON.stringify(problem), problem]));
        analysis = { ...analysis, output: value, problems: [...distinct.values()], isFinished: true };
        show();
      },
      (part) => {
        analysis = { ...analysis, ...part, ...("reading" in part && { problems: part.reading.problems }) };
        timer ??= window.setTimeout(show, PATIENCE_MS);
      },
    );
    return () => {
      cancel();
      // During a long stroke, the board must keep up even if no search does.
      if (timer !== undefined) show();
    };
  }, [subject]);
  return state;
}
