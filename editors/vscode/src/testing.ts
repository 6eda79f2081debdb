/** Test Explorer: an item for each `test` block, and one for each Simon plan. */

import * as vscode from "vscode";
import type { Connection } from "./connection";
import { type Diagnostic, errorsOf, sentence, type Simon, type Tests } from "./replies";

const FILES = "**/*.{nm,json}";
const NOT_OURS = /(^|\/)(\.[^/]*|node_modules|packages|site-packages)\//;
const PLAN = /"format"\s*:\s*"nm-simon-plan"/;
const MOST_PLAN_BYTES = 1 << 16;
const SETTLING_MS = 400;

interface Block {
  title: string;
  range: Record<"start" | "end", { line: number; character: number }>;
}

export class TestExplorer implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("nm", "N/M");
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly owned: vscode.Disposable[];

  constructor(private readonly server: Connection) {
    const watcher = vscode.workspace.createFileSystemWatcher(FILES);
    this.controller.refreshHandler = () => this.discover();
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request, token) =>
      this.run(request, token),
    );
    this.owned = [
      this.controller,
      watcher,
      watcher.onDidCreate((uri) => this.schedule(uri)),
      watcher.onDidChange((uri) => this.schedule(uri)),
      watcher.onDidDelete((uri) => this.controller.items.delete(uri.toString())),
      vscode.workspace.onDidOpenTextDocument(({ uri }) => this.schedule(uri)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.schedule(document.uri)),
      server.onDidStart(() => this.discover()),
    ];
  }

  dispose(): void {
    this.timers.forEach(clearTimeout);
    for (const part of this.owned) part.dispose();
  }

  private async discover(): Promise<void> {
    const open = vscode.workspace.textDocuments.map((document) => document.uri);
    const found = await vscode.workspace.findFiles(FILES, "**/{node_modules,.venv}/**");
    for (const uri of [...open, ...found].filter(mayHoldTests)) await this.list(uri);
  }

  private schedule(uri: vscode.Uri): void {
    if (!mayHoldTests(uri)) return;
    clearTimeout(this.timers.get(uri.path));
    this.timers.set(uri.path, setTimeout(() => this.list(uri), SETTLING_MS));
  }

  private async list(uri: vscode.Uri): Promise<void> {
    const id = uri.toString();
    const asking = isJson(uri) ? undefined : this.server.ask<Block[]>("nm/tests", uri);
    const blocks = (await asking?.catch(() => [])) ?? [];
    if (!blocks.length && !(await isPlan(uri))) return this.controller.items.delete(id);
    const label = vscode.workspace.asRelativePath(uri);
    const file = this.controller.items.get(id) ?? this.controller.createTestItem(id, label, uri);
    if (isJson(uri)) file.description = "Simon plan";
    const children = new Map<string, vscode.TestItem>();
    for (const { title, range } of blocks) {
      const item = this.controller.createTestItem(JSON.stringify(title), title, uri);
      const { start, end } = range;
      item.range = new vscode.Range(start.line, start.character, end.line, end.character);
      children.set(title, item);
    }
    file.children.replace([...children.values()]);
    this.controller.items.add(file);
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken) {
    const run = this.controller.createTestRun(request);
    const byFile = new Map<vscode.TestItem, vscode.TestItem[]>();
    for (const item of request.include ?? members(this.controller.items)) {
      const file = item.parent ?? item;
      const leaves = item.children.size ? members(item.children) : [item];
      const wanted = leaves.filter((leaf) => !request.exclude?.some((x) => x === leaf || x === file));
      byFile.set(file, [...(byFile.get(file) ?? []), ...wanted]);
      for (const leaf of wanted) run.enqueued(leaf);
    }
    for (const [{ uri }, items] of byFile) {
      if (!uri || !items.length || token.isCancellationRequested) continue;
      for (const item of items) run.started(item);
      // The server reads a plan from disk.
      if (isJson(uri)) await vscode.workspace.save(uri);
      const titles = items.map((item) => JSON.parse(item.parent ? item.id : "null"));
      const fields = isJson(uri) ? { op: "simon" } : { op: "test", titles };
      const report = await this.server.work<Simon & Tests>(uri, fields, token);
      if (token.isCancellationRequested) break;
      items.forEach((item, at) =>
        isJson(uri) ? recordPlan(run, item, report) : recordBlock(run, item, titles[at], report),
      );
    }
    run.end();
  }
}

function recordBlock(run: vscode.TestRun, item: vscode.TestItem, title: string, report: Tests) {
  const outcome = report.tests?.find(({ name }) => name === title);
  if (!outcome) return run.errored(item, messages(errorsOf(report), item));
  const { status, seed, seconds, diagnostics } = outcome;
  run.appendOutput(`${status}, with seed ${seed}\r\n`, undefined, item);
  if (status === "passed") run.passed(item, 1000 * seconds);
  else if (status === "failed") run.failed(item, messages(diagnostics, item), 1000 * seconds);
  else run.errored(item, messages(diagnostics, item));
}

function recordPlan(run: vscode.TestRun, item: vscode.TestItem, report: Simon): void {
  const { outcome, rows = [], rank, mask } = report;
  if (!outcome) return run.errored(item, messages(errorsOf(report), item));
  const lines = rows.map((row) => `${row.bits}  rank ${row.rank}`);
  lines.push(mask ? `${outcome}: mask ${mask}` : `${outcome}: rank ${rank}`, "");
  run.appendOutput(lines.join("\r\n"), undefined, item);
  if (outcome === "recovered") run.passed(item);
  else if (outcome === "failed") run.failed(item, messages(errorsOf(report), item));
  // Too few independent rows is no fault, and no pass either.
  else run.skipped(item);
}

function messages(diagnostics: Diagnostic[], item: vscode.TestItem): vscode.TestMessage[] {
  return diagnostics.map((found) => {
    const message = new vscode.TestMessage(sentence(found));
    if (item.uri && found.line && found.file === item.uri.fsPath) {
      message.location = new vscode.Location(item.uri, new vscode.Position(found.line - 1, 0));
    }
    return message;
  });
}

function members(items: vscode.TestItemCollection): vscode.TestItem[] {
  return [...items].map(([, item]) => item);
}

function mayHoldTests(uri: vscode.Uri): boolean {
  const path = vscode.workspace.asRelativePath(uri, false);
  return uri.scheme === "file" && /\.(nm|json)$/.test(path) && !NOT_OURS.test(path);
}

function isJson(uri: vscode.Uri): boolean {
  return uri.path.endsWith(".json");
}

async function isPlan(uri: vscode.Uri): Promise<boolean> {
  try {
    if (!isJson(uri) || (await vscode.workspace.fs.stat(uri)).size > MOST_PLAN_BYTES) return false;
    const text = Buffer.from(await vscode.workspace.fs.readFile(uri)).toString();
    // A run's artifact holds its plan, and is not one.
    return PLAN.test(text) && !text.includes('"nm-simon-run"');
  } catch {
    return false;
  }
}
