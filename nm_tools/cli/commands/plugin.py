"""Start a plugin of your own."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from nm_core.options import Settings
from nm_tools.report import Report
from nm_tools.scaffolding.plugin import Kind, distribution_of, write_skeleton


def new(
    settings: Settings,
    name: Annotated[str, typer.Argument(help="What users will call it, such as `my-sim`.")],
    kind: Annotated[Kind, typer.Option(help="What the plugin offers.")],
    folder: Annotated[
        Path | None, typer.Option(help="The folder to create. Default: nm-NAME.")
    ] = None,
) -> Report:
    """Write a working plugin with its tests.

    Example: nm plugin new my-sim --kind backend
    """
    folder = folder or Path(distribution_of(name))
    written = write_skeleton(name, kind, folder)

    def show() -> None:
        print(*(f"wrote {path}" for path in written), sep="\n")
        place = shlex.quote(str(folder))
        print(f"\nInstall and test it:\n  cd {place} && pip install -e '.[test]' && pytest")

    return Report(fields={"folder": str(folder), "files": list(map(str, written))}, show=show)


SUBCOMMANDS = {"new": new}
