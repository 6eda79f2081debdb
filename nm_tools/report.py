"""What a subcommand has to say, and the two ways of printing it."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from nm_core import CompileError, Diagnostic, Program
from nm_core.diagnostics.wording import Language, locale_language, phrase, worded
from nm_core.options import Options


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


def print_report(report: Report, as_json: bool, language: Language | None = None) -> None:
    language = language or locale_language()
    if as_json:
        diagnostics = [found.in_language(language).to_json() for found in report.diagnostics]
        print(json.dumps({"ok": report.ok, "diagnostics": diagnostics, **report.fields}))
        return
    if shown := [d for d in report.diagnostics if d.severity != "note"]:
        from nm_core.diagnostics.render import render

        colour = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
        for diagnostic in shown:
            print(render(diagnostic, colour, language), end="\n\n", file=sys.stderr)
        if omitted := report.fields.get("omittedDiagnostics"):
            print(worded(phrase("common.more", count=omitted), language), file=sys.stderr)
    if report.show:
        report.show()


def options_fields(by_file: Mapping[Path, Options]) -> dict[str, object]:
    """The profile and features in effect: once if the files agree, and otherwise for each."""
    found = {str(file): options.to_json() for file, options in by_file.items()}
    first = next(iter(found.values()), {})
    return first if all(other == first for other in found.values()) else {"byFile": found}
