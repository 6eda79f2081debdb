"""The arguments and options that several subcommands have."""

from pathlib import Path
from typing import Annotated

import typer

from nm_core.profiles import MOST_SHOTS

ProgramFile = Annotated[Path, typer.Argument(help="An N/M or OpenQASM file.")]
SourcePaths = Annotated[
    list[Path] | None, typer.Argument(help="N/M files or folders. The default is this folder.")
]
OutputFile = Annotated[
    Path | None, typer.Option("--output", "-o", help="The file to write. Default: stdout.")
]
Format = Annotated[
    str, typer.Option("--to", metavar="FORMAT", help="qasm3, qiskit, cirq or pennylane.")
]
Shots = Annotated[
    int | None,
    typer.Option(
        metavar="N", min=1, max=MOST_SHOTS, help="The default is `sample`'s count, else 1024."
    ),
]
BackendOptions = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="A setting for the backend.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace a `.nm` file that exists.")]
