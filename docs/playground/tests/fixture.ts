import { test as base, expect } from "@playwright/test";

import { playground } from "../scripts/paths";
import { serve } from "../scripts/server";
import { Playground } from "./playground";

export { expect };

/** Any test also fails if the page throws, logs an error, or asks for anything outside its folder. */
export const test = base.extend<{ app: Playground }, { folderUrl: string }>({
  folderUrl: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, provide) => {
      // The page is served from below the root, as a site would hold it.
      const server = await serve(playground);
      await provide(`${server.url}dist/`);
      await server.stop();
    },
    { scope: "worker" },
  ],
  app: async ({ page, context, folderUrl }, provide) => {
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (request) => request.url().startsWith(folderUrl) || faults.push(request.url()));
    await provide(new Playground(page, folderUrl));
    expect(faults).toEqual([]);
  },
});
