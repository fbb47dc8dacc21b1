import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import type { LaunchOptions } from "@playwright/test";

/** The file that an environment variable names, or else the first of these programs on the path. */
function find(variable: string, names: string[]): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const files = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env[variable] ?? files.find((path) => existsSync(path));
}

export function chromiumOptions(): LaunchOptions {
  const executablePath = find("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  if (!executablePath) throw new Error("there is no Chromium on the path; install it, or set CHROMIUM to its file");
  return { executablePath };
}

/**
 * The channel makes Playwright drive an ordinary Firefox, in place of a build of its own.
 * From version 1.65, Playwright sends it a command that Firefox 153 does not know.
 */
export function firefoxOptions(): LaunchOptions {
  return { channel: "moz-firefox", executablePath: find("FIREFOX", ["firefox", "firefox-esr"]) };
}
