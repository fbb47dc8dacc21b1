// The browser's storage, in which any access throws if storage is switched off, and a write throws if it is full.

/** Each tab has a `sessionStorage` to itself, which ends with the tab. All share `localStorage`. */
export type Store = "sessionStorage" | "localStorage";

export function keys(store: Store): string[] {
  try {
    return Object.keys(window[store]);
  } catch {
    return [];
  }
}

export function load<T>(store: Store, key: string, isValid: (value: unknown) => value is T): T | undefined {
  try {
    const value: unknown = JSON.parse(window[store].getItem(key) ?? "null");
    return isValid(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Says whether it could. `undefined` removes the key. */
export function save(store: Store, key: string, value: unknown): boolean {
  try {
    if (value === undefined) window[store].removeItem(key);
    else window[store].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
