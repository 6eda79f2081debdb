"""The report of `--time-passes`."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from msgspec.structs import replace

from nm_core import PassRun
from nm_tools.cli.views.tables import print_table
from nm_tools.report import Report


def with_pass_times(report: Report, runs: Sequence[PassRun]) -> Report:
    """The same report with a row for each run of a pass. For people, the table goes to stderr."""

    def show() -> None:
        if report.show:
            report.show()
        rows = [(r.name, r.seconds, r.check_seconds, "yes" * r.changed) for r in runs]
        rows.append(("total", sum(row[1] for row in rows), sum(row[2] for row in rows), ""))
        sys.stdout.flush()
        with redirect_stdout(sys.stderr):
            print_table(
                ("pass", "  running", " checking", "changed"),
                [(name, _ms(ran), _ms(checked), mark) for name, ran, checked, mark in rows],
            )

    times = [
        {
            "pass": r.name,
            "seconds": r.seconds,
            "checkSeconds": r.check_seconds,
            "changed": r.changed,
        }
        for r in runs
    ]
    return replace(report, fields={**report.fields, "passTimes": times}, show=show)


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:6.1f} ms"
