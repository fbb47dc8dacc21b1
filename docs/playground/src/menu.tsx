import type { JSX } from "preact";
import { useRef } from "preact/hooks";

import { Dialog } from "./dialog";
import { lanes } from "./lane";
import { Code, Failure } from "./problems";
import type { Texts } from "./protocol";
import { useReply } from "./use-reply";

const LIST = {};

/** The bundled puzzles. */
export function Menu({ onOpen }: { onOpen: (name: string, texts: Texts) => void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const { reply } = useReply(lanes.action, "list", LIST);
  const open = (name: string) =>
    lanes.action.ask("open", { name }, ({ value }) => {
      if (value) onOpen(name, value);
      dialog.current?.close();
    });
  return (
    <>
      <button class="primary" aria-haspopup="dialog" onClick={() => dialog.current?.showModal()}>
        Puzzles
      </button>
      <Dialog title="Puzzles" note="Your text stays in Drafts." handle={dialog}>
        {reply?.problems && <Failure problems={reply.problems} />}
        <div class="puzzles">
          {reply?.value?.map(({ name, summary }) => (
            <button key={name} onClick={() => open(name)}>
              <b>{name}</b>
              <span>
                <Code text={summary} />
              </span>
            </button>
          ))}
        </div>
      </Dialog>
    </>
  );
}
