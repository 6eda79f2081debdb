from os.path import isfile
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from nm_core.diagnostics import error
from nm_core.files import write_files
from nm_core.options import Settings, resolve_options
from nm_passes.packages.checking import options_at
from nm_passes.packages.lock import LOCK, entries, lock_text
from nm_passes.packages.locking import project_packages
from nm_passes.packages.resolve import Resolver
from nm_tools.report import Report


def lock(
    settings: Settings,
    place: Annotated[
        Path, typer.Argument(metavar="[PATH]", help="A folder or file of the project.")
    ] = Path(),
    update: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME@VERSION", help="Accept a change to this locked package."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if the lock is out of date.")
    ] = False,
) -> Report:
    """Write nm.lock, which fixes the contents of the project's packages.

    Example: nm lock --update acme.adders@1.2.3
    """
    options = resolve_options(place, **settings) if isfile(place) else options_at(place, **settings)
    assert options.project.root is not None
    path = options.project.root / LOCK
    locked = {p.identity: p.integrity for p in project_packages(options, update or ())}
    if locked != Resolver(options).locked:
        if check:
            raise error("package.lock-stale", path=path)
        write_files({path: lock_text(locked)}, in_place=True)

    def show() -> None:
        for identity, integrity in locked.items():
            print(f"locked {identity}  {integrity}")
        print(f"{path}: ok")

    fields = {"lock": str(path), "packages": msgspec.to_builtins(entries(locked))}
    return Report(fields=fields, show=show)
