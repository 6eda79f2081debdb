from pathlib import Path
from typing import Annotated, Any

import typer

import nm_core as nm
from nm_core.diagnostics.render import printable
from nm_core.options import Settings
from nm_core.profiles import TOLERANCE
from nm_core.verifying import TIMEOUT
from nm_tools.report import Report
from nm_tools.usage import Misuse


def _qubits(description: str) -> Any:
    return typer.Option(metavar="Q", help=description, show_default=False)


def verify(
    settings: Settings,
    file: Annotated[Path, typer.Argument(help="An OpenQASM 2 or 3 file.")],
    inputs: Annotated[list[str], _qubits("The argument, least significant qubit first.")],
    xor: Annotated[
        bool, typer.Option("--xor", help="It must take |x, y> to |x, y ^ f(x)>.")
    ] = False,
    phase: Annotated[bool, typer.Option("--phase", help="It must take |x> to ±|x>.")] = False,
    outputs: Annotated[list[str] | None, _qubits("The qubits that an XOR oracle flips.")] = None,
    clean: Annotated[list[str] | None, _qubits("Scratch that starts and ends at zero.")] = None,
    implements: Annotated[
        str | None, typer.Option(metavar="EXPR", help="The function that it must compute.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A circuit that it must agree with.")
    ] = None,
    up_to_global_phase: Annotated[
        bool, typer.Option("--up-to-global-phase", help="Allow one phase common to all inputs.")
    ] = False,
    tolerance: Annotated[float, typer.Option(metavar="T", help="The error allowed.")] = TOLERANCE,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="When to answer `undecided`.")
    ] = TIMEOUT,
) -> Report:
    """Prove that a circuit is an oracle, or show the input that breaks it.

    Q is a comma list of registers, elements, numbers and closed ranges: a,b[3],8,10..17. A qubit
    left out is borrowed: it must come back from any state, and affect nothing.

    Example: nm verify less.qasm --xor --inputs a,b --outputs out --implements "a < b"
    """
    if xor == phase:
        raise Misuse("usage.one-kind")
    verdict = nm.verify_oracle(
        file,
        "xor" if xor else "phase",
        inputs,
        outputs or (),
        clean or (),
        implements,
        against,
        timeout,
        tolerance,
        up_to_global_phase,
        **settings,
    )
    return Report(
        ok=verdict.verdict == "proved",
        diagnostics=verdict.diagnostics,
        fields=verdict.to_json(),
        show=lambda: print(
            printable(f"{file}: {verdict.verdict} ({verdict.fault or verdict.tier})")
        ),
    )
