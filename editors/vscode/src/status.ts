/** Shows the features in effect for the active file, and how many of its oracles are proved. */

import * as vscode from "vscode";
import type { Connection } from "./connection";
import type { Reply, Report } from "./replies";

export function showStatus(server: Connection): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("nm.status", vscode.StatusBarAlignment.Right, 90);
  item.name = "N/M";
  item.command = {
    title: "Settings",
    command: "workbench.action.openSettings",
    arguments: ["nm.experimental"],
  };
  let latest = 0;

  async function update(): Promise<void> {
    const turn = ++latest;
    const document = vscode.window.activeTextEditor?.document;
    if (document?.languageId !== "nm") return item.hide();
    const reply = await server.ask<Reply<Report> | null>("nm/report", document.uri).catch(() => {});
    if (turn !== latest) return;
    if (!reply?.result) return item.hide();
    const { ok, features = {}, profile, oracles = [] } = reply.result;
    const on = Object.keys(features).filter((name) => features[name]);
    const counts = `${on.length} of ${Object.keys(features).length} features`;
    item.text = `$(${ok ? "pass" : "error"}) N/M: ${profile}, ${counts}, ${oracles.length} proved`;
    const proofs = oracles.slice(0, 20).map((oracle) => `${oracle.routine}: ${oracle.tier}`);
    item.tooltip = [`Features: ${on.join(", ") || "none"}`, ...proofs].join("\n");
    item.show();
  }

  return [
    item,
    server.onDidStart(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.languages.onDidChangeDiagnostics(update),
  ];
}
