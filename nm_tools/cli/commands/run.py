from pathlib import Path
from typing import Annotated, Literal

import typer

import nm_core as nm
from nm_core.files import write_files
from nm_core.options import Settings
from nm_tools.cli.flags import assignments, option_value
from nm_tools.cli.output import check_files
from nm_tools.cli.parameters import BackendOptions, ProgramFile, Shots
from nm_tools.cli.views.histogram import print_result
from nm_tools.cli.views.progress import ProgressLine
from nm_tools.cli.views.proofs import print_proofs
from nm_tools.report import Report, program_report


def run(
    settings: Settings,
    file: ProgramFile,
    shots: Shots = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed gives the same counts.")
    ] = None,
    backend: Annotated[
        str, typer.Option(metavar="NAME", help="reference, statevector, stabilizer or a plugin's.")
    ] = "auto",
    precision: Annotated[
        Literal["single", "double"], typer.Option(help="Of the dense simulator's amplitudes.")
    ] = "double",
    backend_option: BackendOptions = None,
    record: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Write a record for `nm replay`.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="OUT.svg", help="Also draw the counts.")
    ] = None,
) -> Report:
    """Compile a program, prove its oracles and simulate it.

    Example: nm run main.nm --shots 4096 --seed 7
    """
    given = assignments(backend_option or [], "--backend-option")
    options = {name: option_value(text) for name, text in given.items()}
    program = nm.Compiler().attempt(file, **settings)

    def simulate() -> Report:
        check_files((record, ".json"), (plot, ".svg"))
        with ProgressLine() as monitor:
            result = nm.run(
                program, shots, seed, backend, precision, backend_options=options, monitor=monitor
            )
        if record:
            from nm_passes.records import write_record

            write_record(record, program, result, options)
        if plot:
            from nm_passes.drawing import histogram_svg

            write_files({plot: histogram_svg(result)})

        def show() -> None:
            print_proofs(program)
            print_result(result)

        return Report(fields=result.to_json(), show=show)

    return program_report(program, simulate)
