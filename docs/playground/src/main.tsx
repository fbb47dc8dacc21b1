import { render } from "preact";

import { App } from "./app";
import { lanes } from "./lane";
import { welcome } from "./welcome";
import { bindUndo } from "./work/undo-keys";
import { Workspace } from "./work/workspace";

lanes.action.prepare();
const workspace = new Workspace(welcome);
bindUndo(workspace);
render(<App workspace={workspace} />, document.body);
