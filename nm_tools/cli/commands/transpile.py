import sys
from typing import Annotated

import typer
from msgspec.structs import replace

import nm_core as nm
from nm_core.options import Settings
from nm_tools.cli.output import check_export, deliver
from nm_tools.cli.parameters import Format, OutputFile, ProgramFile
from nm_tools.report import Report, program_report


def transpile(
    settings: Settings,
    file: ProgramFile,
    basis: Annotated[
        str, typer.Option(metavar="GATES", help="Gate names with commas between, or clifford+t.")
    ] = "rz,sx,cx",
    to: Format = "qasm3",
    output: OutputFile = None,
    timeout: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="The time for each proof.")
    ] = None,
) -> Report:
    """Lower a program to a basis, simplify it, and prove each oracle equal to its source.

    Example: nm transpile main.nm --basis rz,sx,cx
    """
    program = nm.Compiler().attempt(file, **settings)

    def work() -> Report:
        program.registry.find(nm.Exporter, to)
        check_export(output, to)
        result = nm.transpile(program, basis, timeout)
        counts = result.counts
        proofs = [
            {"name": name, "verdict": verdict.verdict, "tier": verdict.tier}
            for name, verdict in result.verdicts.items()
        ]
        fields = {"basis": result.basis.name, "format": to, "gates": counts, "lowered": proofs}
        report = deliver(result.export(to), output, fields)

        def show() -> None:
            if report.show:
                report.show()
            for name, verdict in result.verdicts.items():
                print(f"proved {name} equal to its source ({verdict.tier})", file=sys.stderr)
            totals = ", ".join(f"{count:,} {name}" for name, count in counts.items())
            print(f"gates: {totals or 'none'}", file=sys.stderr)

        return replace(report, show=show, diagnostics=result.lowered.diagnostics)

    return program_report(program, work)
