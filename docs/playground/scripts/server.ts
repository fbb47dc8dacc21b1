import { context } from "esbuild";

import { dist } from "./paths";

export interface Server {
  url: string;
  stop: () => Promise<void>;
}

/** Serves the built page to this machine alone, on the first free port from 8000. */
export async function serve(): Promise<Server> {
  const server = await context({});
  const { port } = await server.serve({ servedir: dist, host: "127.0.0.1" });
  return { url: `http://127.0.0.1:${port}/`, stop: () => server.dispose() };
}
