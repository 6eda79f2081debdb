from typing import Annotated

import typer
from msgspec.structs import astuple

import nm_core as nm
from nm_core.options import Settings
from nm_tools.cli.parameters import ProgramFile
from nm_tools.cli.views.tables import print_table
from nm_tools.report import Report, program_report

_HEADER = [
    "routine",
    "calls",
    "qubits",
    "gates",
    "Toffoli",
    "T",
    "rotations",
    "two-qubit",
    "measured",
    "depth",
]


def estimate(
    settings: Settings,
    file: ProgramFile,
    routine: Annotated[
        str | None, typer.Option(metavar="NAME", help="What to total. The default is main.")
    ] = None,
) -> Report:
    """Count qubits, Toffolis, T gates, rotations, two-qubit gates and depth.

    Example: nm estimate main.nm --routine all_ones
    """
    from nm_passes import estimating

    program = nm.Compiler().attempt(file, **settings)

    def work() -> Report:
        found = estimating.estimate(program, routine)

        def show() -> None:
            print_table(_HEADER, map(astuple, found.routines))
            print("\nEach row is one call, callees included. T includes seven for each Toffoli.")

        return Report(fields=found.to_json(), show=show)

    return program_report(program, work)
