import { type ComponentChild, h, type JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { Dialog } from "../dialog";
import { lanes } from "../lane";
import type { Texts } from "../protocol";
import { type Content, PAGES, type Pages } from "./content";

/** The tutorial, the recipes and the reference. They are fetched when first opened. */
export function Manual({ onOpen }: { onOpen: (name: string, texts: Texts) => void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const article = useRef<HTMLElement>(null);
  const scrolled = useRef(0);
  const [pages, setPages] = useState<Pages | "failed">();
  const [place, setPlace] = useState({ page: "tutorial.md", slug: "" });

  const show = () => {
    dialog.current?.showModal();
    article.current?.scrollTo(0, scrolled.current);
    if (typeof pages === "object") return;
    fetch("manual.json")
      .then((response) => response.json() as Promise<Pages>)
      .then(setPages, () => setPages("failed"));
  };
  useLayoutEffect(() => {
    article.current?.scrollTo(0, 0);
    article.current?.querySelector(`[data-slug="${place.slug}"]`)?.scrollIntoView();
  }, [place]);

  const follow = (link: string) => {
    const [page = "", slug = ""] = link.split("#");
    setPlace({ page: page || place.page, slug });
  };
  const open = (name: string, texts: Texts | undefined) => {
    if (texts) onOpen(name, texts);
    dialog.current?.close();
  };
  const openPuzzle = async (name: string) => open(name, await lanes.action.value("open", { name }));
  const run = async (rules: string, input: string | undefined) =>
    open("an example", { rules, input: input ?? (await lanes.action.value("example", { rules })) ?? "" });

  const element = (content: Content): ComponentChild => {
    if (typeof content === "string") return content;
    if ("code" in content) {
      return (
        <div class="example">
          <button class="small primary" onClick={() => void run(content.rules, content.input)}>
            Run
          </button>
          <pre>{content.code}</pre>
        </div>
      );
    }
    const children = content.children.map(element);
    if ("tag" in content) return h(content.tag, { "data-slug": content.slug }, children);
    const onClick = () => ("link" in content ? follow(content.link) : void openPuzzle(content.puzzle));
    return (
      <button class="link" onClick={onClick}>
        {children}
      </button>
    );
  };

  return (
    <>
      <button aria-haspopup="dialog" onClick={show}>
        Manual
      </button>
      <Dialog title="Manual" note="Your text stays in Drafts." handle={dialog}>
        <nav class="chips" aria-label="Pages">
          {Object.entries(PAGES).map(([page, title]) => (
            <button key={page} class="small" aria-pressed={page === place.page} onClick={() => follow(page)}>
              {title}
            </button>
          ))}
        </nav>
        <article
          ref={article}
          class="manual"
          tabIndex={0}
          onScroll={({ currentTarget }) => dialog.current?.open && (scrolled.current = currentTarget.scrollTop)}
        >
          {pages === "failed"
            ? "The manual could not be loaded. Open it again to retry."
            : (pages?.[place.page]?.map(element) ?? "Loading…")}
        </article>
      </Dialog>
    </>
  );
}
