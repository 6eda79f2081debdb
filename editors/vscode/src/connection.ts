/** Finds the compiler, and owns the language client. */

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import type { Reply, Report } from "./replies";

export class Connection {
  private client: LanguageClient | undefined;
  private starting: Promise<void> = Promise.resolve();
  private readonly log = vscode.window.createOutputChannel("N/M", { log: true });
  private readonly started = new vscode.EventEmitter<void>();
  readonly onDidStart = this.started.event;

  restart(): Promise<void> {
    this.starting = this.starting
      .then(() => this.stop())
      .then(() => this.start())
      .catch((failure: unknown) => void this.complain(failure));
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) await client.dispose();
  }

  async configure(): Promise<void> {
    await this.starting;
    await this.client?.sendNotification("workspace/didChangeConfiguration", {
      settings: preferences(),
    });
  }

  /** One of the server's own requests about a document, or nothing if there is no server. */
  async ask<T>(method: string, uri: vscode.Uri, fields = {}, token?: vscode.CancellationToken) {
    await this.starting;
    const params = { uri: uri.toString(), ...fields };
    return token
      ? this.client?.sendRequest<T>(method, params, token)
      : this.client?.sendRequest<T>(method, params);
  }

  /** A worker's operation on the editor's text. Any failure comes back as a diagnostic. */
  async work<T extends Report>(uri: vscode.Uri, fields: object, token: vscode.CancellationToken) {
    let reason = "the language server is not running";
    try {
      const reply = await this.ask<Reply<T>>("nm/work", uri, fields, token);
      if (reply) return (reply.result ?? { ok: false, diagnostics: [reply.error] }) as T;
    } catch (failure) {
      reason = String(failure);
    }
    const diagnostics = [{ code: "N/M", message: reason, hint: "See the output of N/M." }];
    return { ok: false, diagnostics } as T;
  }

  private async start(): Promise<void> {
    const command = await compiler();
    const limit = String(vscode.workspace.getConfiguration("nm").get("timeLimit"));
    const client = new LanguageClient(
      "nm",
      "N/M",
      { command, args: ["lsp", "--time-limit", limit] },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "nm" })),
        initializationOptions: preferences,
        outputChannel: this.log,
      },
    );
    await client.start();
    this.client = client;
    this.started.fire();
  }

  private async complain(failure: unknown): Promise<void> {
    const reason = failure instanceof Error ? failure.message : String(failure);
    this.log.error(reason);
    const choice = await vscode.window.showErrorMessage(`N/M: ${reason}`, "Settings", "Output");
    if (choice === "Output") this.log.show();
    if (choice === "Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "nm.path");
    }
  }
}

function preferences(): object {
  const settings = vscode.workspace.getConfiguration("nm");
  const [experimental, profile, lint] = ["experimental", "profile", "lint"].map((key) =>
    settings.get(key),
  );
  return { nm: { experimental, profile, lint, enableFeatureCommand: true } };
}

async function compiler(): Promise<string> {
  const script = process.platform === "win32" ? "Scripts/nm.exe" : "bin/nm";
  const folders = vscode.workspace.workspaceFolders ?? [];
  const local = folders.map((folder) => join(folder.uri.fsPath, ".venv", script)).find(existsSync);
  const command = vscode.workspace.getConfiguration("nm").get<string>("path") || local || "nm";
  // Most machines have another `nm`, from binutils.
  const version = await promisify(execFile)(command, ["--version"]).catch(() => undefined);
  if (!version?.stdout.startsWith("nm (N/M)")) {
    throw new Error(`"${command}" is not the N/M compiler. Install it, and set nm.path to its nm.`);
  }
  return command;
}
