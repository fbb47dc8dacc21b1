import { render } from "preact";

import { App } from "./app";
import { lanes } from "./lane";
import { welcome } from "./welcome";
import { Workspace } from "./work/workspace";

lanes.action.prepare();
render(<App workspace={new Workspace(welcome)} />, document.body);
