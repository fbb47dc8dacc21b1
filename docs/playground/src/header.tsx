import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import { LimitsMenu } from "./limits";
import { fromFragment, toFragment } from "./link";
import { Manual } from "./manual/manual";
import { Menu } from "./menu";
import type { Limits, Texts } from "./protocol";
import { DraftList } from "./work/draft-list";
import type { Step } from "./work/history";
import type { Workspace } from "./work/workspace";

interface Props {
  workspace: Workspace;
  limits: Limits;
  onLimits: (limits: Limits) => void;
  onReplace: (change: string, texts: Texts) => void;
}

/** It is shown until the texts change, since a link would then be out of date. */
interface Notice {
  message: string;
  link?: string;
  texts: Texts;
}

export function Header({ workspace, limits, onLimits, onReplace }: Props): JSX.Element {
  const [notice, setNotice] = useState<Notice>();

  useLayoutEffect(() => {
    const follow = async () => {
      const fragment = location.hash;
      if (!fragment) return;
      const texts = await fromFragment(fragment);
      if (texts) onReplace("opening a link", texts);
      else
        setNotice({
          message: "This link is cut short, damaged or too large. Your text is unchanged.",
          texts: workspace.texts,
        });
      // Otherwise a reload would replace the edits that follow.
      history.replaceState(null, "", location.pathname + location.search);
    };
    const listener = () => void follow();
    listener();
    addEventListener("hashchange", listener);
    return () => removeEventListener("hashchange", listener);
  }, [workspace, onReplace]);

  const share = async () => {
    const { texts } = workspace;
    try {
      const link = new URL(await toFragment(texts), location.href).href;
      const copy = async () => navigator.clipboard.writeText(link);
      const message = await copy().then(
        () => "The link is copied. It holds the rules and the input.",
        () => "Copy this link. It holds the rules and the input.",
      );
      setNotice({ message, link, texts });
    } catch (error) {
      setNotice({ message: (error as Error).message, texts });
    }
  };

  const travel = (verb: string, step: Step | undefined, go: () => void) => (
    <button aria-disabled={!step} title={step && `${verb} ${step.change}`} onClick={go}>
      {verb}
    </button>
  );
  return (
    <header>
      <div class="bar">
        <h1>
          gridrule <span>playground</span>
        </h1>
        <Menu onOpen={(name, texts) => onReplace(`opening ${name}`, texts)} />
        <Manual onOpen={(name, texts) => onReplace(`opening ${name}`, texts)} />
        <DraftList workspace={workspace} onOpen={(texts) => onReplace("opening a draft", texts)} />
        {travel("Undo", workspace.history.past.at(-1), () => workspace.undo())}
        {travel("Redo", workspace.history.future.at(-1), () => workspace.redo())}
        <button onClick={() => void share()}>Share</button>
        <LimitsMenu limits={limits} onChoose={onLimits} />
      </div>
      <div role="status">
        {notice?.texts === workspace.texts && (
          <p class="notice">
            {notice.message}
            {notice.link && (
              <input readOnly aria-label="Link" value={notice.link} onFocus={(event) => event.currentTarget.select()} />
            )}
            <button class="small" onClick={() => setNotice(undefined)}>
              Close
            </button>
          </p>
        )}
      </div>
    </header>
  );
}
