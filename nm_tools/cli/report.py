"""What a subcommand has to say, and the two ways of printing it."""

import json
import os
import sys
from collections.abc import Callable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from nm_core import CompileError, Diagnostic, Program


class Report(Struct, frozen=True, kw_only=True):
    ok: bool = True
    diagnostics: tuple[Diagnostic, ...] = ()
    fields: Mapping[str, object] = {}
    """The keys of the JSON form beside `ok` and `diagnostics`."""
    show: Callable[[], object] | None = None
    """Prints the form for people, on stdout."""


def program_report(program: Program, then: Callable[[], Report] = Report) -> Report:
    """A program's report, joined with that of the work to be done on it if it compiled."""
    try:
        work = then() if program.ok else Report(ok=False)
    except CompileError as refusal:
        work = Report(ok=False, diagnostics=refusal.diagnostics)
    return replace(
        work,
        diagnostics=program.diagnostics + work.diagnostics,
        fields={**program.to_json(), **work.fields},
    )


def print_report(report: Report, as_json: bool) -> None:
    if as_json:
        diagnostics = [diagnostic.to_json() for diagnostic in report.diagnostics]
        print(json.dumps({"ok": report.ok, "diagnostics": diagnostics, **report.fields}))
        return
    if shown := [d for d in report.diagnostics if d.severity != "note"]:
        from nm_core.diagnostics.render import render

        colour = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
        for diagnostic in shown:
            print(render(diagnostic, colour), end="\n\n", file=sys.stderr)
        if omitted := report.fields.get("omittedDiagnostics"):
            print(f"… and {omitted:,} more.", file=sys.stderr)
    if report.show:
        report.show()
