# ruff: noqa: PT028 - `test` is the command, not a test.
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

import nm_core as nm
from nm_core.diagnostics import Language, diagnostic
from nm_core.diagnostics.render import printable
from nm_core.files import write_files
from nm_core.options import Settings
from nm_passes.assertions import Outcome, junit_xml, run_test, tests_of
from nm_tools.cli.output import check_files
from nm_tools.cli.parameters import Shots, SourcePaths
from nm_tools.report import Report, options_fields
from nm_tools.source_files import source_files


def test(
    settings: Settings,
    language: Language,
    paths: SourcePaths = None,
    containing: Annotated[
        str, typer.Option("--filter", "-k", metavar="TEXT", help="Only titles that hold this.")
    ] = "",
    shots: Shots = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed gives the same shots.")
    ] = None,
    backend: Annotated[str, typer.Option(metavar="NAME", help="As for `nm run`.")] = "auto",
    junit: Annotated[Path | None, typer.Option(help="Also write JUnit XML to this file.")] = None,
) -> Report:
    """Run `test` blocks. An assertion must hold in every shot.

    Example: nm test . --filter adder --junit results.xml
    """
    compiler, files = nm.Compiler(), source_files(paths or [Path()])
    check_files((junit, ".xml"))
    seed = int.from_bytes(os.urandom(4)) if seed is None else seed
    suites: dict[str, list[Outcome]] = {}
    diagnostics: list[nm.Diagnostic] = []
    options = {}
    for file in files:
        try:
            program = compiler.attempt(file, **settings)
            options[file], chosen = program.options, tests_of(program, containing)
        except nm.CompileError as refusal:
            found = refusal.diagnostics
            outcomes = [Outcome(name="(compiling)", span=None, status="error", diagnostics=found)]
        else:
            diagnostics += program.diagnostics
            outcomes = [run_test(program, entry, shots, seed, backend) for entry in chosen]
        if outcomes:
            suites[str(file)] = [outcome.in_language(language) for outcome in outcomes]
    everything = [outcome for outcomes in suites.values() for outcome in outcomes]
    diagnostics += [found for outcome in everything for found in outcome.diagnostics]
    if not everything:
        key = "tool.no-matching-tests" if containing else "tool.no-tests"
        diagnostics.append(diagnostic(key, text=containing))
    if junit:
        write_files({junit: junit_xml(suites)})
    statuses = [outcome.status for outcome in everything]
    totals = {name: statuses.count(name) for name in ("passed", "failed")}
    totals["errors"] = statuses.count("error")
    listed = [{**o.to_json(), "file": file} for file, suite in suites.items() for o in suite]
    return Report(
        ok=0 < totals["passed"] == len(everything),
        diagnostics=tuple(diagnostics),
        fields={**options_fields(options), "seed": seed, **totals, "tests": listed},
        show=lambda: _print_outcomes(suites, totals, seed),
    )


def _print_outcomes(
    suites: Mapping[str, Sequence[Outcome]], totals: Mapping[str, int], seed: int
) -> None:
    for file, outcomes in suites.items():
        print(printable(file))
        for outcome in outcomes:
            status = "ok" if outcome.status == "passed" else outcome.status.upper()
            print(f"  {status:<7}{printable(outcome.name)}")
    if not suites:
        return
    errors = f", {totals['errors']:,} could not run" * bool(totals["errors"])
    print(f"{totals['passed']:,} passed, {totals['failed']:,} failed{errors}; seed {seed}")
