"""Where a command's text goes: to files, to the terminal, or into the JSON report."""

import sys
from collections.abc import Mapping
from pathlib import Path

from nm_core.files import write_files
from nm_tools.report import Report
from nm_tools.usage import Misuse

_TELLING_SUFFIXES = {".nm", ".qasm", ".py", ".png", ".pdf", ".jpg", ".jpeg"}


def check_suffix(output: Path | None, *fitting: str) -> None:
    """Refuses a name that promises other contents, as in `--junit *.nm` with its value left out."""
    if output and output.suffix.lower() in _TELLING_SUFFIXES - {*fitting}:
        raise Misuse("usage.wrong-suffix", path=output, suffix=fitting[0])


def check_export_suffix(output: Path | None, to: str) -> None:
    check_suffix(output, *([".qasm"] if to == "qasm3" else [".py", ".qasm"]))


def deliver(
    text: str, output: Path | None, fields: Mapping[str, object], others: Mapping[Path, str] = {}
) -> Report:
    """Writes the text to `output` with any other files. Without one, the report carries it."""
    output = None if output == Path("-") else output
    write_files({**others, output: text} if output else others)
    if output:
        return Report(fields={**fields, "output": str(output)})
    return Report(fields={**fields, "text": text}, show=lambda: sys.stdout.write(text))
