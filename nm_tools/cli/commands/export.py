from pathlib import Path
from typing import Annotated

import msgspec
import typer

import nm_core as nm
from nm_core.exporting.driver import lowered_for, write
from nm_core.options import Settings
from nm_tools.cli.output import check_export, check_files, deliver
from nm_tools.cli.parameters import Format, OutputFile, ProgramFile
from nm_tools.report import Report, program_report
from nm_tools.usage import Misuse


def export(
    settings: Settings,
    file: ProgramFile,
    to: Format = "qasm3",
    output: OutputFile = None,
    sidecar: Annotated[
        Path | None, typer.Option(help="Also write the sidecar that `nm import` reads (qasm3).")
    ] = None,
) -> Report:
    """Write a proved program for another framework, exact in global phase.

    Example: nm export main.nm --to qasm3 -o main.qasm --sidecar main.nm.json
    """
    if sidecar and to != "qasm3":
        raise Misuse("usage.sidecar-format")
    program = nm.Compiler().attempt(file, **settings)

    def work() -> Report:
        exporter = program.registry.find(nm.Exporter, to)
        check_export(output, to)
        check_files((sidecar, ".json"))
        lowered = lowered_for(program, exporter.target)
        text = write(exporter, lowered)
        fields = {"format": to, "provenance": msgspec.to_builtins(lowered.provenance)}
        others = {}
        if sidecar:
            from nm_passes.sidecar import write_sidecar

            others[sidecar], fields["sidecar"] = write_sidecar(program, text), str(sidecar)
        report = deliver(text, output, fields, others)
        return msgspec.structs.replace(report, diagnostics=lowered.diagnostics)

    return program_report(program, work)
