import { join } from "node:path";

import { defineConfig } from "@playwright/test";

import { chromiumOptions, firefoxOptions } from "./scripts/browsers";
import { repository } from "./scripts/paths";

export default defineConfig({
  testDir: "tests",
  outputDir: join(repository, "target", "playwright"),
  forbidOnly: true,
  reporter: "list",
  workers: 1,
  // These only end a test that hangs.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: { viewport: { width: 1366, height: 768 }, actionTimeout: 30_000 },
  projects: [
    { name: "chromium", use: { launchOptions: chromiumOptions() } },
    { name: "firefox", grep: /@main/, use: { browserName: "firefox", launchOptions: firefoxOptions() } },
  ],
});
