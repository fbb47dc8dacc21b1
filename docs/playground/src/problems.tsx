import type { JSX } from "preact";

import type { Explanation, Problem, Range, Texts } from "./protocol";
import { sentence, summary } from "./wording";

const HEADINGS = { error: "Error", warning: "Warning", info: "Note" };

/** A text with code between backticks. */
export function Code({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`(.+?)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

/** Why an action failed, in a line. */
export function Failure({ problems: [first] }: { problems: Problem[] }): JSX.Element {
  const parts = first ? [summary(first), ...(first.help ? [sentence(first.help)] : [])] : [];
  return (
    <span class="failure" role="alert">
      <Code text={parts.join(" ")} />
    </span>
  );
}

function where({ file, range }: Problem, texts: Texts): string | null {
  if (!range || (file !== "rules" && file !== "input")) return file;
  return `${file}, line ${texts[file].slice(0, range[0]).split("\n").length}`;
}

interface Props {
  problems: Problem[];
  texts: Texts;
  onReveal: (problem: Problem) => void;
}

export function Problems({ problems, texts, onReveal }: Props): JSX.Element | null {
  if (problems.length === 0) return null;
  return (
    <ul class="problems card" aria-label="Problems">
      {problems.map((problem, index) => (
        <li key={index} class={problem.severity}>
          <b>{HEADINGS[problem.severity]}</b>{" "}
          {problem.range ? (
            <button class="link" onClick={() => onReveal(problem)}>
              {where(problem, texts)}
            </button>
          ) : (
            where(problem, texts)
          )}{" "}
          <Code text={problem.message} />
          {problem.isLimit && (
            <>
              . Raise it under{" "}
              <button class="link" popovertarget="limits">
                Limits
              </button>
              .
            </>
          )}
          {problem.help && (
            <div class="muted">
              Hint: <Code text={problem.help} />
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}

/** What stops every route. */
export function Reasons({
  explanation: { reasons, reached },
  onReveal,
}: {
  explanation: Explanation;
  onReveal: (range: Range) => void;
}): JSX.Element {
  return (
    <ul class="problems card" aria-label="Why there is no route" tabIndex={0}>
      {reasons.map(({ text, number, clauses }, index) => (
        <li key={index} class="info">
          {index === 0 && <b>No route </b>}
          {number !== null && <span class="badge">{number}</span>} <Code text={text} />
          {index === 0 && reached.length > 0 && " Dots on the board mark the cells that are reached."}
          {clauses.map(({ place, range }, index) => (
            <span key={index}>
              {" "}
              {range ? (
                <button class="link" onClick={() => onReveal(range)}>
                  {place}
                </button>
              ) : (
                `(${place})`
              )}
            </span>
          ))}
        </li>
      ))}
    </ul>
  );
}
