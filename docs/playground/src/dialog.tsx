import type { ComponentChildren, JSX, RefObject } from "preact";

interface Props {
  title: string;
  note: string;
  handle: RefObject<HTMLDialogElement>;
  children: ComponentChildren;
}

/** A modal dialog that a click outside it closes. */
export function Dialog({ title, note, handle, children }: Props): JSX.Element {
  const close = () => handle.current?.close();
  return (
    <dialog
      ref={handle}
      class="card"
      aria-label={title}
      onClick={(event) => event.target === handle.current && close()}
    >
      <div class="heading">
        <h2>{title}</h2>
        <span class="muted">{note}</span>
        <button class="small" onClick={close}>
          Close
        </button>
      </div>
      {children}
    </dialog>
  );
}
