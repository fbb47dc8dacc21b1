import { context } from "esbuild";

export interface Server {
  url: string;
  stop: () => Promise<void>;
}

/** Serves a folder to this machine alone, on the first free port from 8000. */
export async function serve(folder: string): Promise<Server> {
  const server = await context({});
  const { port } = await server.serve({ servedir: folder, host: "127.0.0.1" });
  return { url: `http://127.0.0.1:${port}/`, stop: () => server.dispose() };
}
