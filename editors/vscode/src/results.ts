/** The commands that run and draw a file, and the panel that shows what came of them. */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Connection } from "./connection";
import { type Drawing, errorsOf, type Report, type Run, sentence } from "./replies";

const MOST_BARS = 64;
const STYLE = `
  th { font-family: var(--vscode-editor-font-family); font-weight: normal; text-align: right; }
  th, td { padding: 2px 6px; overflow-wrap: anywhere; }
  table { width: 100%; } td.bar { width: 60%; }
  td.bar div { height: 1em; min-width: 1px; background: var(--vscode-charts-blue); }
  pre { white-space: pre-wrap; color: var(--vscode-errorForeground); }
  img { max-width: 100%; }`;

export function registerResults(server: Connection): vscode.Disposable[] {
  let panel: vscode.WebviewPanel | undefined;
  let pending: vscode.CancellationTokenSource | undefined;

  async function show<T extends Report>(
    target: vscode.Uri | undefined,
    title: string,
    request: object,
    body: (report: T) => string,
  ): Promise<void> {
    const uri = target ?? vscode.window.activeTextEditor?.document.uri;
    if (!uri) return;
    // An older request must not fill the panel after a newer one.
    pending?.cancel();
    const own = (pending = new vscode.CancellationTokenSource());
    const name = `${title} of ${basename(uri.path)}`;
    const progress = { location: vscode.ProgressLocation.Notification, cancellable: true };
    const report = await vscode.window.withProgress({ ...progress, title: name }, (_, token) => {
      token.onCancellationRequested(() => own.cancel());
      return server.work<T>(uri, request, own.token);
    });
    if (own.token.isCancellationRequested) return;
    if (!panel) {
      const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      panel = vscode.window.createWebviewPanel("nm.result", name, beside);
      panel.onDidDispose(() => (panel = undefined));
    }
    panel.title = name;
    panel.webview.html = page(report, body(report));
    panel.reveal(undefined, true);
  }

  return [
    vscode.commands.registerCommand("nm.run", (uri?: vscode.Uri) =>
      show(uri, "Run", { op: "run" }, histogram),
    ),
    vscode.commands.registerCommand("nm.draw", (uri?: vscode.Uri) => {
      const { Light, HighContrastLight } = vscode.ColorThemeKind;
      const isLight = [Light, HighContrastLight].includes(vscode.window.activeColorTheme.kind);
      const depth = vscode.workspace.getConfiguration("nm").get("draw.depth");
      const request = { op: "draw", depth, width: 900, theme: isLight ? "light" : "dark" };
      return show(uri, "Circuit", request, picture);
    }),
  ];
}

function page(report: Report, body: string): string {
  const errors = errorsOf(report).map((found) => `<pre>${escape(sentence(found))}</pre>`);
  const policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
  return `<!doctype html><meta http-equiv="Content-Security-Policy" content="${policy}">
    <style>${STYLE}</style>${errors.join("")}${body}`;
}

function histogram(run: Run): string {
  if (!run.ok) return "";
  const rows = Object.entries(run.probabilities ?? run.counts);
  rows.sort(([a, m], [b, n]) => n - m || a.localeCompare(b));
  const bars = rows.slice(0, MOST_BARS).map(([key, value]) => {
    const bar = `<div style="width: ${(100 * value) / rows[0][1]}%"></div>`;
    const number = run.probabilities ? value.toPrecision(4) : value;
    return `<tr><th>${escape(key)}</th><td class="bar">${bar}</td><td>${number}</td></tr>`;
  });
  const what = run.probabilities ? "Probabilities" : `${run.shots} shots, seed ${run.seed},`;
  const more = rows.length > MOST_BARS ? `<p>… and ${rows.length - MOST_BARS} more.</p>` : "";
  return `<p>${what} on ${escape(run.backend)}</p><table>${bars.join("")}</table>${more}`;
}

function picture({ text }: Drawing): string {
  const encoded = Buffer.from(text ?? "").toString("base64");
  return text ? `<img alt="The circuit" src="data:image/svg+xml;base64,${encoded}">` : "";
}

function escape(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
