"""A program as a drawing, a result as a histogram, and a verdict as a table."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from contextlib import suppress
from html import escape

from nm_core import CompileError, Diagnostic, Program, RunResult, Verdict
from nm_core.diagnostics.render import render
from nm_core.diagnostics.wording import locale_language
from nm_passes.drawing import draw_svg, draw_text, histogram_svg
from nm_passes.likeliest import likeliest
from nm_passes.subject import built_module, find_routine

Bundle = dict[str, str]
"""The same thing in several forms, by media type."""

_PIXELS = 960
_MOST_ROWS = 32
_CELL = 'style="text-align: left; overflow-wrap: anywhere"'


def mime_bundle(shown: Program | RunResult | Verdict) -> Bundle:
    if isinstance(shown, Program):
        return program_bundle(shown)
    if isinstance(shown, Verdict):
        return _joined([_table(_verdict_rows(shown)), _messages(shown.diagnostics)])
    weights = shown.counts if shown.probabilities is None else shown.probabilities
    rows = [(key, str(weights[key])) for key in likeliest(weights, _MOST_ROWS).shares]
    text = _table(rows, len(weights))["text/plain"]
    return {"text/plain": text, "image/svg+xml": histogram_svg(shown, "light")}


def program_bundle(program: Program, routine: str | None = None, depth: int = 0) -> Bundle:
    """A wrong oracle is drawn too, above what the compiler says of it."""
    parts = []
    with suppress(*() if routine and program.ok else (CompileError,)):
        subject = find_routine(built_module(program), routine)
        picture = b64encode(draw_svg(subject, depth, _PIXELS, theme="light").encode()).decode()
        # As an image, its styles stay out of the page, and an untrusted notebook still shows it.
        source, name = f"data:image/svg+xml;base64,{picture}", escape(subject.name)
        image = f'<img alt="The circuit of {name}" src="{source}">'
        parts.append({"text/plain": draw_text(subject, depth).rstrip(), "text/html": image})
    proofs = [(name, f"proved ({proof.tier})") for name, proof in program.proofs.items()]
    parts += _table(proofs), _messages(program.diagnostics)
    return _joined(parts) if any(parts) else {"text/plain": repr(program)}


def _verdict_rows(verdict: Verdict) -> list[tuple[str, str]]:
    rows = [("verdict", verdict.verdict), ("tier", verdict.tier), ("fault", verdict.fault)]
    found: list[tuple[str, str | None]] = []
    if example := verdict.counterexample:
        registers = ", ".join(f"{name} = {bits}" for name, bits in example.registers)
        found += ("input", registers or example.input), ("qubit", example.qubit)
        found += ("expected", example.expected), ("actual", example.actual)
    if verdict.proof:
        found.append(("artifact", verdict.proof.artifact_hash))
    return [(label, value) for label, value in (*rows, *found) if value]


def _table(rows: Sequence[tuple[str, str]], total: int = 0) -> Bundle:
    """`total` counts the rows, if only the first are given."""
    if not rows:
        return {}
    if (rest := (total or len(rows)) - _MOST_ROWS) > 0:
        rows = [*rows[:_MOST_ROWS], ("…", f"and {rest:,} more")]
    width = max(len(label) for label, _ in rows)
    cells = "".join(
        f"<tr><th {_CELL}>{escape(label)}</th><td {_CELL}>{escape(value)}</td></tr>"
        for label, value in rows
    )
    text = "\n".join(f"{label:{width}}  {value}" for label, value in rows)
    return {"text/plain": text, "text/html": f"<table>{cells}</table>"}


def _messages(diagnostics: Iterable[Diagnostic]) -> Bundle:
    shown = (found for found in diagnostics if found.severity != "note")
    text = "\n\n".join(render(found, language=locale_language()) for found in shown)
    html = f'<pre style="white-space: pre-wrap">{escape(text)}</pre>'
    return {"text/plain": text, "text/html": html} if text else {}


def _joined(parts: Sequence[Bundle]) -> Bundle:
    kinds = "text/plain", "text/html"
    return {kind: "\n\n".join(part[kind] for part in parts if part) for kind in kinds}
