import { type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("gridrule").get("path", "gridrule");
  const savedFiles = workspace.createFileSystemWatcher("**/*.rules");
  const client = new LanguageClient(
    "gridrule",
    { command, args: ["lsp"] },
    { documentSelector: [{ language: "gridrule" }], synchronize: { fileEvents: savedFiles } },
  );
  context.subscriptions.push(savedFiles, client);
  try {
    await client.start();
  } catch {
    void window.showErrorMessage(
      "The gridrule command could not be started. Install it, or name its file in the setting gridrule.path.",
    );
  }
}
