from pathlib import Path
from typing import Annotated

import typer

import nm_core as nm
from nm_core.options import Settings
from nm_tools.report import Report, program_report


def check(
    settings: Settings, file: Annotated[Path, typer.Argument(help="An N/M or OpenQASM file.")]
) -> Report:
    """Compile a program and prove its oracles.

    Example: nm check main.nm --experimental
    """
    program = nm.check(file, **settings)

    def show() -> None:
        print_proofs(program)
        print(f"{file}: ok")

    return program_report(program, lambda: Report(show=show))


def print_proofs(program: nm.Program) -> None:
    for oracle in program.module.oracles:
        assert oracle.contract is not None
        what = f"{oracle.contract.kind} oracle on {oracle.width} qubits"
        print(f"proved {oracle.name}: {what} ({program.proofs[oracle.name].tier})")
