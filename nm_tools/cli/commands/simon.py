from functools import partial
from os.path import isfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nm_core.files import write_files
from nm_core.options import Settings
from nm_tools.cli.output import check_files
from nm_tools.cli.views.progress import ProgressLine
from nm_tools.report import Report

if TYPE_CHECKING:
    from nm_passes.simon import Run

_MOST_ROWS_SHOWN = 24
_MOST_BITS_SHOWN = 64


def simon(
    settings: Settings,
    plan: Annotated[Path, typer.Argument(help="An nm-simon-plan file, beside its packages/.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the run artifact here.")
    ] = None,
    promise: Annotated[Path | None, typer.Option(help="Write the promise artifact here.")] = None,
    expect: Annotated[
        Path | None, typer.Option(help="An earlier run or promise, which this must repeat.")
    ] = None,
) -> Report:
    """Prove Simon's promise for a plan's oracle, and recover its mask from measured rows.

    Example: nm simon plan.json --experimental-generic-simon -o run.json
    """
    from nm_passes.simon.experiment import diagnostics_of, run_simon

    check_files((output, ".json"), (promise, ".json"))
    with ProgressLine() as monitor:
        run = run_simon(plan, expect=expect, monitor=monitor, **settings)
    artifacts = {output: run, promise: run.promise}
    if run.outcome == "cancelled":
        # Ctrl-C must not cost an earlier run its artifacts.
        artifacts = {path: found for path, found in artifacts.items() if path and not isfile(path)}
    write_files({path: found.to_text() for path, found in artifacts.items() if path and found})
    return Report(
        ok=run.outcome in ("recovered", "inconclusive"),
        diagnostics=diagnostics_of(run),
        fields=run.to_json(),
        show=partial(_show, run),
    )


def _show(run: "Run") -> None:
    size = run.plan.size
    if run.promise:
        print(f"proved {run.plan.oracle}: two-to-one at N = {size} (by {run.promise.method})")
    if run.rows:
        print(f"on {run.provenance.backend}, seed {run.plan.seed}\nattempt  rank  row")
    for number, row in enumerate(run.rows[:_MOST_ROWS_SHOWN], 1):
        bits = row.bits[:_MOST_BITS_SHOWN] + "…" * (size > _MOST_BITS_SHOWN)
        print(f"{number:7}  {row.rank:4}  {bits}")
    if len(run.rows) > _MOST_ROWS_SHOWN:
        print(f"… and {len(run.rows) - _MOST_ROWS_SHOWN:,} more, which --json lists")
    if run.outcome == "recovered":
        print(f"recovered: mask {run.mask}")
    elif run.outcome == "inconclusive":
        print(f"inconclusive: rank {run.rank} of the {size - 1} needed. Plan more attempts.")
    else:
        print(f"{run.outcome}: no mask")
