"""Where a command's text goes: to files, to the terminal, or into the JSON report."""

import sys
from collections.abc import Mapping
from pathlib import Path

from nm_core.files import write_files
from nm_tools.cli.report import Report


def deliver(
    text: str, output: Path | None, fields: Mapping[str, object], others: Mapping[Path, str] = {}
) -> Report:
    """Writes the text to `output` with any other files. Without one, the report carries it."""
    write_files({**others, output: text} if output else others)
    if output:
        return Report(fields={**fields, "output": str(output)})
    return Report(fields={**fields, "text": text}, show=lambda: sys.stdout.write(text))
