from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from nm_core.options import Settings
from nm_tools.cli.output import check_source_output, deliver
from nm_tools.cli.parameters import Force, OutputFile
from nm_tools.report import Report


def import_(
    settings: Settings,
    file: Annotated[Path, typer.Argument(help="An OpenQASM 2 or 3 file.")],
    sidecar: Annotated[
        Path | None, typer.Option(help="Its sidecar, to restore constants, loops and the result.")
    ] = None,
    output: OutputFile = None,
    force: Force = False,
    flat: Annotated[
        bool, typer.Option("--flat", help="Leave the sidecar's loops unrolled.")
    ] = False,
) -> Report:
    """Turn OpenQASM into N/M source that runs to the same counts.

    Example: nm import main.qasm --sidecar main.nm.json -o restored.nm
    """
    from nm_passes.sidecar import import_qasm

    imported = import_qasm(file, sidecar, flat, **settings)
    check_source_output(output, force)
    report = deliver(imported.text, output, imported.options.to_json())
    return replace(report, diagnostics=imported.diagnostics)
