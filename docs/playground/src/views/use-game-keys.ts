import { useLayoutEffect, useState } from "preact/hooks";

/** Elements that need the keys for themselves. */
const OTHERS = "input, select, dialog, [contenteditable], [role=tab], [role=region]";

/**
 * Takes the keys of a game from anywhere on the page while it `isActive`. A key means something only in the position
 * that the keys before it lead to, so each waits until that `isReady`. Gives a function that adds a key.
 */
export function useGameKeys(isActive: boolean, isReady: boolean, press: (key: string) => void): (key: string) => void {
  const [keys, setKeys] = useState<string[]>([]);
  const enqueue = (key: string) => setKeys((keys) => [...keys, key]);
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      const { key, target } = event;
      const isForOther = target instanceof Element && target.closest(key === " " ? `${OTHERS}, button` : OTHERS);
      if (
        !isActive ||
        isForOther ||
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        !/^(Arrow.*|Page.*|Backspace|[\w ])$/.test(key)
      )
        return;
      event.preventDefault();
      enqueue(key);
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [isActive]);
  useLayoutEffect(() => {
    if (!isReady || keys[0] === undefined) return;
    setKeys((keys) => keys.slice(1));
    press(keys[0]);
    // eslint-disable-next-line react-hooks/exhaustive-deps -- each key is pressed once
  }, [keys, isReady]);
  return enqueue;
}
