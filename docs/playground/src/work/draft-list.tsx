import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

import { Dialog } from "../dialog";
import type { Texts } from "../protocol";
import { areSame } from "../texts";
import { counted } from "../wording";
import type { Draft } from "./drafts";
import type { Workspace } from "./workspace";

function title({ rules }: Draft): string {
  return /[^#\s].{0,99}/u.exec(rules)?.[0] ?? "No rules";
}

function details({ time, rules, input }: Draft): string {
  const lines = (text: string) => text.match(/.+/g)?.length ?? 0;
  const date = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return `${date} · ${counted(lines(rules), "line")} of rules, ${lines(input)} of input`;
}

export function DraftList({
  workspace,
  onOpen,
}: {
  workspace: Workspace;
  onOpen: (texts: Texts) => void;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [drafts, setDrafts] = useState<Draft[]>([]);
  const show = () => {
    setDrafts(workspace.drafts.list());
    dialog.current?.showModal();
  };
  const open = (draft: Draft) => {
    onOpen(draft);
    dialog.current?.close();
  };
  const remove = (draft: Draft) => {
    if (!confirm(`Delete this draft for good?\n\n${title(draft)}\n${details(draft)}`)) return;
    workspace.deleteDraft(draft);
    setDrafts(workspace.drafts.list());
  };
  return (
    <>
      <button aria-haspopup="dialog" onClick={show}>
        Drafts
      </button>
      <Dialog title="Drafts" note="From all your tabs." handle={dialog}>
        {drafts.length === 0 && <p class="empty">What you type or paint is kept here.</p>}
        <ul class="drafts">
          {drafts.map((draft) => (
            <li key={draft.key}>
              <button aria-current={areSame(draft, workspace.texts)} onClick={() => open(draft)}>
                <b>{title(draft)}</b>
                <span class="muted">{details(draft)}</span>
                {draft.excerpt && (
                  <span class="muted">
                    Last edit: <code>{draft.excerpt}</code>
                  </span>
                )}
              </button>
              <button class="small" onClick={() => remove(draft)}>
                Delete
              </button>
            </li>
          ))}
        </ul>
      </Dialog>
    </>
  );
}
