from pathlib import Path
from typing import Annotated

import typer

from nm_core.options import Settings
from nm_passes import records
from nm_tools.cli.flags import assignments, option_value
from nm_tools.cli.parameters import BackendOptions
from nm_tools.cli.views.progress import ProgressLine
from nm_tools.report import Report, program_report


def replay(
    settings: Settings,
    record: Annotated[Path, typer.Argument(help="What `nm run --record` wrote.")],
    origin: Annotated[
        Path | None,
        typer.Argument(
            metavar="[SOURCE]", help="A source file or a snapshot. Default: the record's source."
        ),
    ] = None,
    backend_option: BackendOptions = None,
) -> Report:
    """Repeat a recorded run, and say what differs. The settings come from the record.

    Example: nm replay run.json main.snapshot.json
    """
    given = assignments(backend_option or [], "--backend-option")
    options = {name: option_value(text) for name, text in given.items()}
    with ProgressLine() as monitor:
        done = records.replay(record, origin, backend_options=options, monitor=monitor, **settings)
    result = done.result

    def show() -> None:
        verdict = "reproduced" if done.same else "not reproduced"
        outcome = "the same result" if done.same_result else "another result"
        print(f"{record}: {verdict}, with {outcome} on {result.backend}, seed {result.seed}")

    fields = {
        **result.to_json(),
        "reproduced": done.same,
        "sameResult": done.same_result,
        "differences": [difference.to_json() for difference in done.differences],
    }
    report = Report(ok=done.same, diagnostics=done.diagnostics, fields=fields, show=show)
    return program_report(done.program, lambda: report)
