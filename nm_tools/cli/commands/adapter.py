"""Write and check the artifact of an XOR-to-phase adapter."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from nm_core.artifacts import canonical_json
from nm_core.files import write_files
from nm_core.options import Settings
from nm_passes.adapters.artifact import Requested, check_artifact, make_artifact
from nm_tools.cli.output import check_files
from nm_tools.report import Report

SourceFile = Annotated[Path, typer.Argument(help="The N/M file that declares or uses the adapter.")]


def write(
    settings: Settings,
    file: SourceFile,
    output: Annotated[Path, typer.Option("-o", "--output", help="Where to write the artifact.")],
    name: Annotated[str | None, typer.Option(help="Which adapter, if there are several.")] = None,
    backend: Annotated[Requested, typer.Option(help="The backend to record it for.")] = "auto",
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0, help="Seconds for each proof.")
    ] = None,
) -> Report:
    """Prove an adapter, and write its artifact.

    Example: nm adapter write main.nm -o marked.json --experimental
    """
    check_files((output, ".json"))
    artifact = make_artifact(file, name, backend, timeout, **settings)
    fields = msgspec.to_builtins(artifact)
    write_files({output: canonical_json(fields) + "\n"})
    summary = f"proved {artifact.name} ({artifact.verification.tier}); wrote {output}"
    return Report(fields={"artifact": fields}, show=lambda: print(summary))


def check(
    settings: Settings,
    artifact: Annotated[Path, typer.Argument(help="An artifact from `nm adapter write`.")],
    file: SourceFile,
) -> Report:
    """Prove an adapter again, and compare every field of its artifact.

    Example: nm adapter check marked.json main.nm --experimental
    """
    fields = msgspec.to_builtins(check_artifact(artifact, file, **settings))
    return Report(fields={"artifact": fields}, show=lambda: print(f"{artifact}: ok"))


SUBCOMMANDS = {"write": write, "check": check}
