import json
import shlex
from collections.abc import Iterator
from contextlib import suppress
from os.path import lexists
from pathlib import Path
from typing import Annotated

import typer

import nm_core as nm
from nm_core.diagnostics import error
from nm_core.diagnostics.render import printable
from nm_core.files import protecting_inputs
from nm_core.options import Settings
from nm_passes import records
from nm_passes.records.schema import Compilation
from nm_tools.cli.output import check_files
from nm_tools.report import Report, program_report
from nm_tools.usage import Misuse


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
        return _unpacked(file, unpack)
    program = nm.Compiler().attempt(file, **settings)

    def store() -> Report:
        check_files((output, ".json"))
        path = output or file.with_suffix(".snapshot.json")
        if not output and lexists(path) and not _holds(path, program):
            raise error("tool.other-snapshot", path=path)
        stored = records.write_snapshot(path, program)
        fields = {"output": str(path), "files": sorted(stored.files), "integrity": stored.integrity}
        return Report(
            fields=fields, show=lambda: print(f"{path}: {', '.join(sorted(stored.files))}")
        )

    return program_report(program, store)


def _unpacked(file: Path, folder: Path) -> Report:
    stored = records.read_snapshot(file)
    entry = records.unpack(stored, folder)
    flags = list(_flags_beyond_the_project(stored.settings))
    command = printable(shlex.join(["nm", "run", str(entry), *flags]))
    return Report(
        fields={"entry": str(entry), "flags": flags},
        show=lambda: print(f"unpacked {printable(str(entry))}\n\nNext: {command}"),
    )


def _flags_beyond_the_project(settings: Compilation) -> Iterator[str]:
    """What the unpacked `nm.toml` does not hold, and without which the program is another."""

    def spelt(value: object) -> str:
        return value if isinstance(value, str) else json.dumps(value)

    yield from (f"--param={name}={spelt(value)}" for name, value in settings.params.items())
    yield from (f"--add-pass={name}" for name in settings.add_passes)
    yield from (f"--replace-pass={old}={new}" for old, new in settings.replace_passes.items())
    yield from (f"--drop-pass={name}" for name in settings.drop_passes)
    for step, options in settings.pass_options.items():
        yield from (f"--pass-option={step}.{key}={spelt(value)}" for key, value in options.items())


def _holds(path: Path, program: nm.Program) -> bool:
    snapshot = records.make_snapshot(path, program)
    # Looking at what is there does not make it an input.
    with protecting_inputs(), suppress(nm.CompileError):
        return records.read_snapshot(path) == snapshot
    return False
