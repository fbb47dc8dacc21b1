import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

/** Playing takes about this long, within the bounds on one step. */
const WHOLE_MS = 10_000;
const STEP_MS = { least: 30, most: 450 };

interface Props {
  label: string;
  value: number;
  /** What the value means, for a screen reader. */
  text: string;
  last: number;
  onChange: (value: number) => void;
}

/** Steps through frames, by hand or by itself. */
export function Slider({ label, value, text, last, onChange }: Props): JSX.Element {
  const [wantsPlaying, setPlaying] = useState(false);
  const isPlaying = wantsPlaying && value < last;
  useEffect(() => {
    if (!isPlaying) {
      setPlaying(false);
      return;
    }
    const delay = Math.min(STEP_MS.most, Math.max(STEP_MS.least, WHOLE_MS / last));
    const timer = setTimeout(() => onChange(value + 1), delay);
    return () => clearTimeout(timer);
  }, [isPlaying, value, last, onChange]);

  const go = (next: number) => {
    setPlaying(false);
    onChange(Math.min(Math.max(next, 0), last));
  };
  const toggle = () => {
    if (value === last) onChange(0);
    setPlaying(!isPlaying);
  };
  return (
    <div class="slider">
      <button class="primary" onClick={toggle}>
        {isPlaying ? "Pause" : "Run"}
      </button>
      <button aria-label="Step back" aria-disabled={value === 0} onClick={() => go(value - 1)}>
        ‹
      </button>
      <input
        type="range"
        aria-label={label}
        aria-valuetext={text}
        min={0}
        max={last}
        value={value}
        onInput={(event) => go(event.currentTarget.valueAsNumber)}
      />
      <button aria-label="Step forward" aria-disabled={value === last} onClick={() => go(value + 1)}>
        ›
      </button>
    </div>
  );
}
