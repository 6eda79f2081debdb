"""The strict reader. It believes nothing that it can work out again."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import msgspec
from msgspec.structs import replace

from nm_core import CompileError, Compiler, Context, Source, ir
from nm_core.artifacts import artifact_source, read_artifact, text_digest
from nm_core.diagnostics import diagnostic, error
from nm_core.exporting.sizes import MOST_WIRES
from nm_core.json_fields import locate
from nm_core.options import Settings, resolve_options
from nm_passes.sidecar.format.comptime import CapDiagnostic, capped
from nm_passes.sidecar.format.listing import MOST_STATEMENTS, Measurement
from nm_passes.sidecar.format.names import is_free_name, listed_names
from nm_passes.sidecar.format.records import inconsistent
from nm_passes.sidecar.format.schema import (
    FIRST_FORMAT,
    FORMAT,
    MOST_BYTES,
    FirstSidecar,
    Sidecar,
    as_current,
)
from nm_passes.sidecar.reading.binding import exports_to, qasm_positions
from nm_passes.sidecar.reading.folding import check_record
from nm_passes.sidecar.reading.oracles import check_oracles
from nm_passes.sidecar.reading.rebuilding import Rebuilder, rebuilt_entry
from nm_passes.sidecar.reading.validation import INVALID, not_described, validate_carrier
from nm_passes.stack import deep_stack

_SCHEMAS: dict[str, type[Sidecar | FirstSidecar]] = {FORMAT: Sidecar, FIRST_FORMAT: FirstSidecar}
_CODE = "NM-ORACLE-012"


def read_sidecar(
    origin: Path | Source | str, qasm: Source | str, compiler: Compiler | None = None
) -> Sidecar | FirstSidecar:
    """A sidecar of either version, checked against itself and its OpenQASM, or `CompileError`."""
    source = sidecar_source(origin)
    sidecar = _parsed(source)
    qasm = qasm if isinstance(qasm, Source) else Source(qasm)
    if sidecar.qasm_digest != text_digest(qasm.text):
        raise error("sidecar.other-qasm", locate(source, "qasmDigest"), name=qasm.name)
    if sidecar.integrity != sidecar.digest():
        raise error("sidecar.changed", locate(source, "integrity"))
    options = resolve_options(**settings_of(sidecar))
    context = Context(options, (compiler or Compiler()).registry)
    with deep_stack():
        current = sidecar if isinstance(sidecar, Sidecar) else as_current(sidecar)
        _check(current, source, qasm, context)
    return sidecar


def sidecar_source(origin: Path | Source | str) -> Source:
    return artifact_source(origin, MOST_BYTES, _CODE)


def migrate_sidecar(first: FirstSidecar) -> Sidecar:
    """The same content as version 0.2. A carrier cannot be made up from expanded statements."""
    if first.comptime.expanded:
        raise not_described("sidecar.needs-source", first.comptime.expanded[0])
    return as_current(first)


def settings_of(sidecar: Sidecar | FirstSidecar) -> Settings:
    """The features and the profile that its program was compiled with."""
    features = [name for name, is_on in msgspec.to_builtins(sidecar.features).items() if is_on]
    return Settings(experimental=features, profile=sidecar.profile)


def _parsed(source: Source) -> Sidecar | FirstSidecar:
    try:
        return read_artifact(source, _SCHEMAS, limit=MOST_BYTES, code=_CODE)
    except CompileError as refusal:
        (found,) = refusal.diagnostics
        if "`$.comptimeStructures" not in found.message:
            raise
        breach = diagnostic(
            "sidecar.invalid-carrier", found.span, rule=1, why=found.words, reason=INVALID
        )
        raise CompileError(breach.with_data(reason=INVALID, rule=1)) from None


def _check(sidecar: Sidecar, source: Source, qasm: Source, context: Context) -> None:
    listing, record, options = sidecar.program, sidecar.comptime, context.options
    with _about(source, "features"):
        if msgspec.to_builtins(sidecar.features) != options.to_json()["features"]:
            raise inconsistent("dangling", name="features")
    with _about(source, "program"):
        _check_extent_and_names(sidecar)
    with _about(source, "comptime"):
        check_record(record, context)
        _check_sizes(sidecar, options.profile.sample_cap)
    with _about(source, "comptimeStructures"):
        if sidecar.comptime_structures:
            validate_carrier(sidecar.comptime_structures, listing, record, options.profile)
    with _about(source, "program"):
        scalars = listing.scalars(record.constants)
        entry = rebuilt_entry(listing, scalars)
        _check_circuit(entry, qasm, context)
    with _about(source, "sourceMap"):
        _check_source_map(sidecar, entry)
    with _about(source, "oracles"):
        check_oracles(sidecar, Rebuilder(listing, scalars), context)


@contextmanager
def _about(source: Source, field: str) -> Iterator[None]:
    """Points a refusal at the field that is being checked."""
    try:
        yield
    except CompileError as refusal:
        at = locate(source, field)
        located = (replace(found, span=found.span or at) for found in refusal.diagnostics)
        raise CompileError(*located) from None


def _check_extent_and_names(sidecar: Sidecar) -> None:
    listing = sidecar.program
    is_too_wide = max(listing.width, listing.bit_count) > MOST_WIRES
    if is_too_wide or len(listing.statements) > MOST_STATEMENTS:
        raise error("sidecar.too-large", limit=MOST_STATEMENTS)
    seen: set[str] = set()
    for name in listed_names(listing, sidecar.comptime):
        if not is_free_name(name, seen):
            raise inconsistent("bad-name", name=ascii(name[:40]))
        seen.add(name)


def _check_sizes(sidecar: Sidecar, sample_cap: int | None) -> None:
    """Each expression kept beside a number is a recorded use, and comes to that number."""
    listing, record = sidecar.program, sidecar.comptime
    lines = {(use.position, use.source): use.line for use in record.uses}
    claims = [("qreg", register.size_source, register.size) for register in listing.qubits]
    for step in listing.statements:
        if type(step) is Measurement:
            claims.append(("BitVec", step.width_source, len(step.bits)))
            if bounds := step.slice_source:
                start = bounds.start.folded_value
                claims.append(("slice-start", bounds.start, start))
                claims.append(("slice-end", bounds.end, start + len(step.bits) - bounds.inclusive))
    if (shots := listing.shots) and (source := shots.count_source):
        requested, position = source.folded_value, "collect" if shots.row else "sample"
        is_capped = not shots.row and capped(requested, sample_cap) == shots.count < requested
        warning = CapDiagnostic(
            "NM-COMPTIME-009", lines.get((position, source), 0), requested, shots.count
        )
        claims.append(
            (
                position,
                source,
                requested if is_capped and warning in record.diagnostics else shots.count,
            )
        )
    for position, source, value in claims:
        if source and ((position, source) not in lines or source.folded_value != value):
            raise inconsistent("wrong-size", position=position, value=value)


def _check_circuit(entry: ir.Entry, qasm: Source, context: Context) -> None:
    try:
        is_same = exports_to(entry, qasm.text, context.registry)
    except CompileError as refusal:
        if refusal.diagnostics[0].code in ("NM-PLUGIN-002", "NM-PLUGIN-003"):
            raise
        # Such as a condition that adds a number to a bit string.
        is_same = False
    if not is_same:
        raise inconsistent("other-circuit", name=qasm.name)


def _check_source_map(sidecar: Sidecar, entry: ir.Entry) -> None:
    runs, count = sidecar.source_map, len(sidecar.program.statements)
    positions = qasm_positions(entry, count - len(entry.routine.body))
    in_order = all(earlier.statement < later.statement for earlier, later in pairwise(runs))
    if not in_order or any(
        run.statement >= count or positions[run.statement] != run.qasm_statement for run in runs
    ):
        raise inconsistent("dangling", name="sourceMap")
