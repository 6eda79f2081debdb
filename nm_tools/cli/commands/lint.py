from pathlib import Path
from typing import Annotated

import typer

import nm_core as nm
from nm_core.options import Settings
from nm_tools.cli.parameters import SourcePaths
from nm_tools.report import Report, options_fields
from nm_tools.source_files import source_files


def lint(
    settings: Settings,
    paths: SourcePaths = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a warning too.")] = False,
) -> Report:
    """Check files, and warn of unused names and qubits, bare ranges and needless scratch.

    Example: nm lint main.nm --strict
    """
    from nm_passes.linting import lint_log

    compiler, files = nm.Compiler(), source_files(paths or [Path()])
    # What is wrong in a library shows through each file that imports it, and is said once.
    found: dict[tuple[str, str, str], nm.Diagnostic] = {}
    omitted, options = 0, {}
    for file in files:
        try:
            program = compiler.attempt(file, **settings)
        except nm.CompileError as refusal:
            diagnostics = refusal.diagnostics
        else:
            log, options[file] = lint_log(program), program.options
            diagnostics, omitted = program.diagnostics + log.shown, omitted + log.omitted
        found |= {(d.code, str(d.span), d.message): d for d in diagnostics}
    severities = [diagnostic.severity for diagnostic in found.values()]
    errors, warnings = severities.count("error"), severities.count("warning") + omitted
    counts = {"file": len(files), "error": errors, "warning": warnings}
    summary = ", ".join(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items())
    return Report(
        ok=not (errors or (strict and warnings)),
        diagnostics=tuple(found.values()),
        fields={
            **options_fields(options),
            "files": list(map(str, files)),
            "omittedDiagnostics": omitted,
        },
        show=lambda: print(summary),
    )
