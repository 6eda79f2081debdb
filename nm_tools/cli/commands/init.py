import shlex
from pathlib import Path
from typing import Annotated

import typer

from nm_core.options import Settings
from nm_tools.report import Report
from nm_tools.scaffolding.project import start_project


def init(
    settings: Settings,
    folder: Annotated[Path, typer.Argument(help="Where the project goes.")] = Path(),
) -> Report:
    """Start a project with an oracle and a test. Nothing is overwritten.

    Example: nm init search
    """
    written = start_project(folder, settings.get("profile") or "full")

    def show() -> None:
        for path in written:
            print(f"wrote {path}")
        print(f"\nNext: nm run {shlex.quote(str(written[-1]))}")

    return Report(fields={"files": list(map(str, written))}, show=show)
