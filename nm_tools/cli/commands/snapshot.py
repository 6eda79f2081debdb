from contextlib import suppress
from os.path import lexists
from pathlib import Path
from typing import Annotated

import typer

import nm_core as nm
from nm_core.diagnostics import error
from nm_core.files import protecting_inputs
from nm_core.options import Settings
from nm_passes import records
from nm_tools.cli.report import Report, program_report
from nm_tools.cli.usage import Misuse


def snapshot(
    settings: Settings,
    file: Annotated[Path, typer.Argument(help="An N/M or OpenQASM file; or a snapshot to unpack.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The default for main.nm is main.snapshot.json."),
    ] = None,
    unpack: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Restore a snapshot into a new folder.")
    ] = None,
) -> Report:
    """Store a program's sources, packages, lock and contract version in one file.

    Example: nm snapshot main.nm -o main.snapshot.json --experimental
    """
    if unpack and output:
        raise Misuse("usage.unpack-output")
    if unpack:
        entry = records.unpack(records.read_snapshot(file), unpack)
        return Report(fields={"entry": str(entry)}, show=lambda: print(f"unpacked {entry}"))
    program = nm.Compiler().attempt(file, **settings)

    def store() -> Report:
        path = output or file.with_suffix(".snapshot.json")
        if not output and lexists(path) and not _holds(path, program):
            raise error("tool.other-snapshot", path=path)
        stored = records.write_snapshot(path, program)
        fields = {"output": str(path), "files": sorted(stored.files), "integrity": stored.integrity}
        return Report(
            fields=fields, show=lambda: print(f"{path}: {', '.join(sorted(stored.files))}")
        )

    return program_report(program, store)


def _holds(path: Path, program: nm.Program) -> bool:
    snapshot = records.make_snapshot(path, program)
    # Looking at what is there does not make it an input.
    with protecting_inputs(), suppress(nm.CompileError):
        return records.read_snapshot(path) == snapshot
    return False
