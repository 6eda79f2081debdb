"""Where a command's text goes: to files, to the terminal, or into the JSON report."""

import sys
from collections.abc import Mapping
from pathlib import Path

from nm_core.diagnostics import error
from nm_core.files import check_outputs, write_files
from nm_tools.report import Report
from nm_tools.usage import Misuse

_STANDARD_OUTPUT = Path("-")
_EXPORT_SUFFIXES = {"qasm3": [".qasm"], "qiskit": [".py"], "cirq": [".py"], "pennylane": [".py"]}
_TELLING_SUFFIXES = {
    ".nm",
    ".qasm",
    ".py",
    ".toml",
    ".lock",
    ".cnf",
    ".png",
    ".pdf",
    ".jpg",
    ".jpeg",
}


def check_files(*wanted: tuple[Path | None, str]) -> None:
    """Refuses, ahead of the work, outputs that can only be files. Each comes with its suffix."""
    check_outputs(*(path for path, _ in wanted))
    for path, suffix in wanted:
        if path == _STANDARD_OUTPUT:
            raise Misuse("usage.needs-a-file", suffix=suffix)
        _check_suffix(path, suffix)


def check_output(output: Path | None, *suffixes: str) -> None:
    """The same for what `deliver` is to write, which may go to the standard output."""
    if output != _STANDARD_OUTPUT:
        check_outputs(output)
        _check_suffix(output, *suffixes)


def check_export(output: Path | None, to: str) -> None:
    """Another plugin's format may be of either kind."""
    fitting = _EXPORT_SUFFIXES.get(to, [".py", ".qasm"])
    suffix = output and output.suffix.lower()
    meant = [name for name, own in _EXPORT_SUFFIXES.items() if suffix in own]
    if meant and suffix not in fitting:
        check_outputs(output)
        raise Misuse("usage.other-format", path=output, format=to, meant="|".join(meant))
    check_output(output, *fitting)


def _check_suffix(output: Path | None, *fitting: str) -> None:
    """Refuses a name that promises other contents, as in `--junit *.nm` with its value left out."""
    if output and output.suffix.lower() in _TELLING_SUFFIXES - {*fitting}:
        raise Misuse("usage.wrong-suffix", path=output, suffix=fitting[0])


def check_source_output(output: Path | None, force: bool) -> None:
    """For N/M source. A file that is there already may be a person's work, and is not added to."""
    check_output(output, ".nm")
    if output and output.suffix.lower() == ".nm" and output.is_file() and not force:
        raise error("tool.source-exists", path=output)


def deliver(
    text: str, output: Path | None, fields: Mapping[str, object], others: Mapping[Path, str] = {}
) -> Report:
    """Writes the text to `output` with any other files. Without one, the report carries it."""
    output = None if output == _STANDARD_OUTPUT else output
    # Two equal paths would be one key below.
    check_outputs(output, *others)
    write_files({**others, output: text} if output else others)
    if output:
        return Report(fields={**fields, "output": str(output)})
    return Report(fields={**fields, "text": text}, show=lambda: sys.stdout.write(text))
