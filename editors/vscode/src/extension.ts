import * as vscode from "vscode";
import { Connection } from "./connection";
import { registerResults } from "./results";
import { showStatus } from "./status";
import { TestExplorer } from "./testing";

let connection: Connection | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = (connection = new Connection());
  context.subscriptions.push(
    ...registerResults(server),
    ...showStatus(server),
    new TestExplorer(server),
    vscode.commands.registerCommand("nm.restart", () => server.restart()),
    vscode.commands.registerCommand("nm.enableFeature", enableFeature),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (["nm.path", "nm.timeLimit"].some((key) => change.affectsConfiguration(key))) {
        void server.restart();
      } else if (change.affectsConfiguration("nm")) {
        void server.configure();
      }
    }),
  );
  await server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return connection?.stop();
}

function enableFeature(name: string): Thenable<void> {
  const isGlobal = !vscode.workspace.workspaceFolders;
  return vscode.workspace.getConfiguration("nm.experimental").update(name, true, isGlobal);
}
