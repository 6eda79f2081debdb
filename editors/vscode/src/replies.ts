/** The parts of the worker's replies that this extension reads. docs/editors.md has the rest. */

export interface Diagnostic {
  code: string;
  severity?: "error" | "warning" | "note";
  message: string;
  hint: string;
  file?: string | null;
  line?: number | null;
}

export interface Report {
  ok: boolean;
  diagnostics: Diagnostic[];
  features?: Record<string, boolean>;
  profile?: string;
  oracles?: { routine: string; tier: string }[];
}

export interface Run extends Report {
  backend: string;
  seed: number;
  shots: number;
  counts: Record<string, number>;
  probabilities?: Record<string, number>;
}

export interface Drawing extends Report {
  text?: string;
}

export interface Tests extends Report {
  tests?: {
    name: string;
    status: "passed" | "failed" | "error";
    seconds: number;
    seed: number;
    diagnostics: Diagnostic[];
  }[];
}

export interface Simon extends Report {
  outcome?: "recovered" | "inconclusive" | "failed" | "cancelled";
  mask?: string | null;
  rank?: number;
  rows?: { bits: string; rank: number }[];
}

export interface Reply<T> {
  result?: T;
  error?: Diagnostic;
}

export function errorsOf(report: Report): Diagnostic[] {
  return report.diagnostics.filter((found) => (found.severity ?? "error") === "error");
}

export function sentence(found: Diagnostic): string {
  return `${found.code}: ${found.message}\n${found.hint}`;
}
