import { join } from "node:path";

import { defineConfig } from "@playwright/test";

import { launchOptions } from "./scripts/chromium";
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
  use: { launchOptions: launchOptions(), viewport: { width: 1366, height: 768 }, actionTimeout: 30_000 },
});
