"""Where a command's text goes: to files, to the terminal, or into the JSON report."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from nm_core.diagnostics import error
from nm_core.files import write_files
from nm_tools.cli.report import Report


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """Refuses an output that is an input, or another output, under any of its names."""
    used = {path.resolve() for path in inputs}
    for path in filter(None, outputs):
        if path.resolve() in used:
            raise error("file.would-overwrite", path=path)
        used.add(path.resolve())


def deliver(
    text: str, output: Path | None, fields: Mapping[str, object], others: Mapping[Path, str] = {}
) -> Report:
    """Writes the text to `output` with any other files. Without one, the report carries it."""
    write_files({**others, output: text} if output else others)
    if output:
        return Report(fields={**fields, "output": str(output)})
    return Report(fields={**fields, "text": text}, show=lambda: sys.stdout.write(text))
