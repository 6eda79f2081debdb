import re
import sys
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from nm_core.options import Settings
from nm_tools.cli.output import check_source_output, deliver
from nm_tools.cli.parameters import Force, OutputFile
from nm_tools.report import Report
from nm_tools.usage import Misuse


def synth(
    settings: Settings,
    name: Annotated[str, typer.Option(help="What to call the oracle.")],
    expression: Annotated[
        str | None, typer.Argument(metavar="[EXPR]", help="An `implements` expression over x.")
    ] = None,
    inputs: Annotated[
        int | None, typer.Option(metavar="N", help="The width of x. Only EXPR needs it.")
    ] = None,
    outputs: Annotated[
        int | None, typer.Option(metavar="M", help="Output bits. Default: 1, or the table's.")
    ] = None,
    phase: Annotated[bool, typer.Option("--phase", help="Write a phase oracle.")] = False,
    table: Annotated[
        str | None,
        typer.Option(metavar="FILE|VALUES", help="A truth table, or values: 0110, or 0,1,3,2."),
    ] = None,
    cnf: Annotated[Path | None, typer.Option(metavar="FILE", help="A DIMACS formula.")] = None,
    output: OutputFile = None,
    force: Force = False,
) -> Report:
    """Write a proved oracle for an expression, a truth table or a CNF formula.

    Example: nm synth "x[0..<4] + x[4..<8] < 10" --inputs 8 --name small_sum -o small_sum.nm
    """
    from nm_passes.synthesis import synthesise, synthesise_cnf, synthesise_table

    if [expression, table, cnf].count(None) != 2:
        raise Misuse("usage.one-function")
    if outputs is not None and (phase or (cnf and outputs != 1)):
        raise Misuse("usage.outputs-conflict")
    check_source_output(output, force)
    if table is not None:
        values = table if re.fullmatch(r"[0-9,\s\[\]]*", table) else Path(table)
        oracle = synthesise_table(values, name, inputs, outputs, phase, **settings)
    elif cnf:
        oracle = synthesise_cnf(cnf, name, inputs, phase, **settings)
    elif expression is None or inputs is None:
        raise Misuse("usage.needs-inputs")
    else:
        oracle = synthesise(expression, inputs, name, outputs, phase, **settings)

    def show() -> None:
        cost = f"scratch qubits: {oracle.scratch:,}, Toffolis: {oracle.toffoli_count:,}"
        sys.stdout.write(f"wrote {output}: `{name}` is proved ({cost})\n")

    report = deliver(oracle.source, output, oracle.to_json())
    return replace(report, diagnostics=oracle.program.diagnostics, show=report.show or show)
