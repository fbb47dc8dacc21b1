import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { Limits } from "./protocol";
import { load, save } from "./work/storage";

const KEY = "gridrule.v1.limits";
const OFFERED = { seconds: [1, 10, 60], mebibytes: [16, 256, 1024] };

function isOffered(value: unknown): value is Limits {
  const { seconds = 0, mebibytes = 0 } = Object(value) as Partial<Limits>;
  return OFFERED.seconds.includes(seconds) && OFFERED.mebibytes.includes(mebibytes);
}

/** The browser keeps those that were chosen last. */
export function useLimits(): [Limits, (limits: Limits) => void] {
  const [limits, setLimits] = useState(() => load("localStorage", KEY, isOffered) ?? { seconds: 10, mebibytes: 256 });
  const choose = (chosen: Limits) => {
    save("localStorage", KEY, chosen);
    setLimits(chosen);
  };
  return [limits, choose];
}

export function LimitsMenu({ limits, onChoose }: { limits: Limits; onChoose: (limits: Limits) => void }): JSX.Element {
  const limit = (name: keyof Limits, label: string, unit: string) => (
    <label>
      {label}
      <select
        value={limits[name]}
        onChange={(event) => onChoose({ ...limits, [name]: Number(event.currentTarget.value) })}
      >
        {OFFERED[name].map((value) => (
          <option key={value} value={value}>
            {value} {unit}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <>
      <button popovertarget="limits">Limits</button>
      <div id="limits" class="card" popover="auto">
        <p>A search stops when it needs more than this.</p>
        {limit("seconds", "Time", "s")}
        {limit("mebibytes", "Memory", "MiB")}
      </div>
    </>
  );
}
