"""From OpenQASM, with or without its sidecar, to N/M source."""

from pathlib import Path
from typing import Unpack

from msgspec import Struct
from msgspec.structs import replace

from nm_core import Compiler, Diagnostic, Program, Source
from nm_core.diagnostics import error
from nm_core.files import read_source
from nm_core.json_fields import locate
from nm_core.options import Options, Settings, resolve_options
from nm_passes.packages.workspace import Workspace
from nm_passes.sidecar.format.carrier import Carrier
from nm_passes.sidecar.format.comptime import ComptimeRecord
from nm_passes.sidecar.format.listing import Listing
from nm_passes.sidecar.format.schema import MOST_BYTES, FirstSidecar, Sidecar
from nm_passes.sidecar.importing.printer import print_source
from nm_passes.sidecar.reading.reader import read_sidecar, settings_of, sidecar_source
from nm_passes.sidecar.reading.validation import not_described, undescribed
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
    circuit = read_source(qasm, MOST_BYTES) if isinstance(qasm, Path) else Source(qasm, "<qasm>")
    source = sidecar_source(sidecar)
    document = read_sidecar(source, circuit, compiler)
    carrier = document.comptime_structures if isinstance(document, Sidecar) else None
    if not flat and (missing := undescribed(carrier, document.comptime)):
        is_first = isinstance(document, FirstSidecar)
        key = "sidecar.needs-source" if is_first else "sidecar.no-carrier"
        at = locate(source, "comptime", "expanded", document.comptime.expanded.index(missing[0]))
        raise not_described(key, missing[0], at)
    options = resolve_options(**settings_of(document))
    return _printed(document.program, document.comptime, None if flat else carrier, options)


def reprint(program: Program, flat: bool = False) -> Imported:
    """The canonical source of a compiled program's `main`."""
    projection = Projection(program)
    listing, record, carrier = projection.listing, projection.record, projection.carrier
    if not flat and (missing := undescribed(carrier, record)):
        raise not_described("sidecar.no-carrier", missing[0], projection.written_at[missing[0]])
    return _printed(listing, record, None if flat else carrier, program.options)


def _compiled_qasm(compiler: Compiler, qasm: Path | str, settings: Settings) -> Program:
    program = compiler.compile(
        qasm if isinstance(qasm, Path) else Source(qasm, "<text>.qasm"), **settings
    )
    if isinstance(program.facts["syntax"], Workspace):
        raise error("sidecar.not-qasm", name=qasm)
    return program


def _printed(
    listing: Listing, record: ComptimeRecord, carrier: Carrier | None, options: Options
) -> Imported:
    with deep_stack():
        text = print_source(listing, record, carrier, options)
    check = Compiler().attempt(text, experimental=options.features, profile=options.profile.name)
    for fault in (found for found in check.diagnostics if found.severity == "error"):
        raise error("sidecar.unprintable", reason=fault.words)
    return Imported(text, options)
