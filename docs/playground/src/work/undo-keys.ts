import type { Workspace } from "./workspace";

/** Makes Ctrl-Z, and a browser's own Undo, do what the page's buttons do. Only a small text box keeps its own history. */
export function bindUndo(workspace: Workspace): void {
  const travel = (event: Event, way: "undo" | "redo") => {
    if (event.target instanceof HTMLInputElement && event.target.type === "text") return;
    event.preventDefault();
    workspace[way]();
  };
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if ((event.ctrlKey || event.metaKey) && !event.altKey && (key === "z" || key === "y"))
      travel(event, key === "y" || event.shiftKey ? "redo" : "undo");
  });
  addEventListener("beforeinput", (event) => {
    if (event.inputType.startsWith("history")) travel(event, event.inputType === "historyUndo" ? "undo" : "redo");
  });
}
