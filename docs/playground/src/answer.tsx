import type { JSX } from "preact";

import { Code } from "./problems";
import type { Analysis } from "./use-analysis";
import { amount, counted, place, summary } from "./wording";

interface Props {
  analysis: Analysis | undefined;
  isCurrent: boolean;
  onChoose: (chosen: { case: number; answer: number }) => void;
}

function verdict(analysis: Analysis | undefined): [headline: string, detail: string] {
  if (!analysis) return ["Loading…", ""];
  const { reading, finding, problems, isFinished } = analysis;
  if (reading && finding) {
    if (!reading.seeksRoute) return ["Solved", "These rules ask for no route."];
    const goal = finding.goal ? ` to ${place(finding.goal, reading.size?.[0] !== 1)}` : "";
    if (finding.cost === null) return ["No route", `Nothing leads from the start${goal || " to the goal"}.`];
    return [
      `Cost ${amount(finding.cost, reading.picture?.places ?? 0)}`,
      `The cheapest route${goal} takes ${counted(finding.turns ?? 0, "turn")}.`,
    ];
  }
  if (!isFinished) return ["Searching…", ""];
  const error = problems.find((problem) => problem.severity === "error");
  if (error) return ["No answer", summary(error)];
  return ["No answer", reading?.cases ? "The board has no goal." : "The input holds no case."];
}

interface PickerProps {
  name: string;
  index: number;
  count: number;
  onPick: (index: number) => void;
}

function Picker({ name, index, count, onPick }: PickerProps): JSX.Element | null {
  if (count < 2) return null;
  const pick = (next: number) => {
    const nearest = Number.isNaN(next) ? index : Math.min(Math.max(Math.round(next), 0), count - 1);
    if (nearest !== index) onPick(nearest);
    return nearest;
  };
  return (
    <div class="picker">
      <button
        class="small"
        aria-label={`Previous ${name.toLowerCase()}`}
        aria-disabled={index === 0}
        onClick={() => pick(index - 1)}
      >
        ‹
      </button>
      <label>
        {name}{" "}
        <input
          type="number"
          min={1}
          max={count}
          value={index + 1}
          onChange={({ currentTarget: box }) => (box.valueAsNumber = pick(box.valueAsNumber - 1) + 1)}
        />{" "}
        of {count}
      </label>
      <button
        class="small"
        aria-label={`Next ${name.toLowerCase()}`}
        aria-disabled={index === count - 1}
        onClick={() => pick(index + 1)}
      >
        ›
      </button>
    </div>
  );
}

export function Answer({ analysis, isCurrent, onChoose }: Props): JSX.Element {
  const [headline, detail] = verdict(analysis);
  const { reading, finding, output } = analysis ?? {};
  const printed = output?.text ?? finding?.text ?? "";
  return (
    <div class={isCurrent ? "answer" : "answer stale"} aria-busy={!(isCurrent && analysis?.isFinished)}>
      <div class="verdict" role="status">
        <strong>{headline}</strong>
        <span class="muted">
          <Code text={detail} />
        </span>
      </div>
      {reading && (
        <div class="pickers">
          <Picker
            name="Case"
            index={reading.case}
            count={reading.cases}
            onPick={(index) => onChoose({ case: index, answer: 0 })}
          />
          <Picker
            name="Goal"
            index={finding?.answer ?? 0}
            count={finding?.answers ?? 0}
            onPick={(answer) => onChoose({ case: reading.case, answer })}
          />
        </div>
      )}
      <div class="output">
        <h2>{output?.isCutOff ? "Output (its beginning)" : "Output"}</h2>
        <pre tabIndex={0} role="region" aria-label="Output">
          {printed}
        </pre>
      </div>
    </div>
  );
}
