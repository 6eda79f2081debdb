"""From OpenQASM, with or without its sidecar, to N/M source."""

from pathlib import Path
from typing import Unpack

from msgspec import Struct
from msgspec.structs import replace

from nm_core import CompileError, Compiler, Diagnostic, Program, Source
from nm_core.diagnostics import diagnostic, error
from nm_core.files import read_source
from nm_core.options import Options, Settings, resolve_options
from nm_passes.packages.workspace import Workspace
from nm_passes.sidecar.format.schema import MOST_BYTES, FirstSidecar, Sidecar, as_current
from nm_passes.sidecar.importing.printer import print_source
from nm_passes.sidecar.reading.reader import migrate_sidecar, read_sidecar, settings_of
from nm_passes.sidecar.reading.validation import MISSING, undescribed
from nm_passes.sidecar.writing.projection import Projection
from nm_passes.stack import deep_stack


class Imported(Struct, frozen=True):
    text: str
    options: Options
    """The features and the profile to compile it with."""
    diagnostics: tuple[Diagnostic, ...] = ()
    """What reading the OpenQASM had to say."""


def import_qasm(
    qasm: Path | str,
    sidecar: Path | str | None = None,
    flat: bool = False,
    **settings: Unpack[Settings],
) -> Imported:
    """N/M source that runs as some OpenQASM does. Each input is a path or a text.

    A sidecar restores what the export dropped, under its own features and profile. With `flat`,
    its loops stay unrolled, so it need not describe them.
    """
    compiler = Compiler()
    if sidecar is None:
        program = _compiled_qasm(compiler, qasm, settings)
        return replace(reprint(program, flat=True), diagnostics=program.diagnostics)
    source = read_source(qasm, MOST_BYTES) if isinstance(qasm, Path) else Source(qasm, "<qasm>")
    document = read_sidecar(sidecar, source, compiler)
    if isinstance(document, FirstSidecar):
        document = as_current(document) if flat else migrate_sidecar(document)
    return _printed(document, resolve_options(**settings_of(document)), flat)


def reprint(program: Program, flat: bool = False) -> Imported:
    """The canonical source of a compiled program's `main`."""
    return _printed(Projection(program), program.options, flat)


def _compiled_qasm(compiler: Compiler, qasm: Path | str, settings: Settings) -> Program:
    program = compiler.compile(
        qasm if isinstance(qasm, Path) else Source(qasm, "<text>.qasm"), **settings
    )
    if isinstance(program.facts["syntax"], Workspace):
        raise error("sidecar.not-qasm", name=qasm)
    return program


def _printed(content: Sidecar | Projection, options: Options, flat: bool) -> Imported:
    if isinstance(content, Sidecar):
        listing, record, carrier = content.program, content.comptime, content.comptime_structures
    else:
        listing, record, carrier = content.listing, content.record, content.carrier
    if not flat and (missing := undescribed(carrier, record)):
        first = missing[0]
        found = diagnostic("sidecar.no-carrier", kind=first.kind, line=first.line, reason=MISSING)
        raise CompileError(found.with_data(reason=MISSING))
    with deep_stack():
        text = print_source(listing, record, None if flat else carrier, options)
    check = Compiler().attempt(text, experimental=options.features, profile=options.profile.name)
    for fault in (found for found in check.diagnostics if found.severity == "error"):
        raise error("sidecar.unprintable", reason=fault.words)
    return Imported(text, options)
