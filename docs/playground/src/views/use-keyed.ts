import { useCallback, useState } from "preact/hooks";

/** A state that goes back to `initial` whenever `key` changes. */
export function useKeyed<T>(key: unknown, initial: T): [T, (value: T) => void] {
  const [state, setState] = useState({ key, value: initial });
  const set = useCallback((value: T) => setState({ key, value }), [key]);
  return [state.key === key ? state.value : initial, set];
}
