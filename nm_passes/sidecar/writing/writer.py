"""Writes the sidecar of a program's OpenQASM 3 export."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import PurePath

import msgspec
from msgspec.structs import replace

from nm_core import Program, Source, ir
from nm_core.artifacts import check_size, text_digest
from nm_core.diagnostics import error, phrase
from nm_core.diagnostics.render import printable
from nm_core.identity import Argument
from nm_core.pipeline.plan import select_passes
from nm_core.plugins.first_party import is_first_party
from nm_passes.packages.workspace import Workspace
from nm_passes.sidecar.format import schema
from nm_passes.sidecar.reading.binding import exports_to, qasm_positions
from nm_passes.sidecar.reading.rebuilding import Rebuilder, rebuilt_entry
from nm_passes.sidecar.writing.oracles import oracle_records
from nm_passes.sidecar.writing.projection import Projection
from nm_passes.stack import deep_stack

_NO_DIGEST = text_digest("")


def write_sidecar(program: Program, qasm: str) -> str:
    """The sidecar's text, bound to `qasm`, which is the program's own export."""
    with deep_stack():
        text = sidecar_text(build_sidecar(program, qasm))
    check_size(text, phrase("sidecar.the-sidecar"), schema.MOST_BYTES)
    return text


def build_sidecar(program: Program, qasm: str) -> schema.Sidecar:
    projection = Projection(program)
    listing, expansion = projection.listing, projection.expansion
    scalars = listing.scalars(projection.record.constants)
    entry = rebuilt_entry(listing, scalars)
    if _is_lowered_by_strangers(program) and not exports_to(entry, qasm, program.registry):
        raise error("sidecar.rewritten")
    declarations, instantiations = _instances(program)
    sidecar = schema.Sidecar(
        format="nm-qasm3-sidecar@0.2",
        integrity=_NO_DIGEST,
        qasm_digest=text_digest(Source(qasm).text),
        features=msgspec.convert(program.options.to_json()["features"], schema.Features),
        profile="frozen" if program.options.profile.name == "frozen" else "full",
        declarations=declarations,
        instantiations=instantiations,
        oracles=oracle_records(
            program, expansion.oracle_calls, listing, Rebuilder(listing, scalars)
        ),
        preconditions=tuple(map(_precondition, program.facts["promises"])),
        selections=tuple(
            schema.Selection(s.package, s.facade, s.arguments, s.export)
            for s in program.module.selections
        ),
        comptime=projection.record,
        source_map=tuple(_source_map(program, projection, entry)),
        program=listing,
        comptime_structures=projection.carrier,
    )
    return replace(sidecar, integrity=sidecar.digest())


def sidecar_text(sidecar: schema.Sidecar | schema.FirstSidecar) -> str:
    """JSON with a line for each field and each statement, so that it can be read and diffed."""

    def lines(value: object, depth: int) -> str:
        indent = "\n" + " " * (depth + 1)
        if isinstance(value, dict) and value and depth < 2:
            items = [f"{json.dumps(key)}: {lines(item, depth + 1)}" for key, item in value.items()]
            return f"{{{indent}{f',{indent}'.join(items)}{indent[:-1]}}}"
        if isinstance(value, list | tuple) and value:
            items = [msgspec.json.encode(item).decode() for item in value]
            return f"[{indent}{f',{indent}'.join(items)}{indent[:-1]}]"
        return msgspec.json.encode(value).decode()

    return lines(msgspec.to_builtins(sidecar), 0) + "\n"


def _is_lowered_by_strangers(program: Program) -> bool:
    """Whether a pass other than our own makes or rewrites the circuit."""
    return any(
        "circuit" in (step.provides, step.rewrites) and not is_first_party(step.plugin)
        for step in select_passes(program.registry, program.options.passes)
    )


def _precondition(record: dict[str, object]) -> schema.Precondition:
    findings = dict(record)
    promise, algorithm, oracle = (
        str(findings.pop(key)) for key in ("promise", "algorithm", "oracle")
    )
    return schema.Precondition(promise, algorithm, oracle, msgspec.to_builtins(findings))


def _instances(
    program: Program,
) -> tuple[tuple[schema.Declaration, ...], tuple[schema.Instantiation, ...]]:
    places: dict[schema.Declaration, int] = {}
    instances, file_name = [], _file_names(program)
    promised = {obligation.algorithm for obligation in program.module.obligations}
    for routine in program.module.routines:
        origin = routine.origin or ir.Origin(routine.name, "")
        if (
            routine.contract
            or origin.arguments
            or origin.kind == "algorithm"
            or routine.name in promised
        ):
            declaration = schema.Declaration(
                name=origin.name,
                keyword=origin.kind,
                module=origin.module,
                package=origin.package or None,
                const_parameters=tuple(name for name, _ in origin.arguments),
                file=file_name(origin.span.source) if origin.span else "",
                line=origin.span.line if origin.span else 0,
            )
            place = places.setdefault(declaration, len(places))
            arguments = tuple(Argument(*argument) for argument in origin.arguments)
            instances.append(schema.Instantiation(routine.name, place, arguments, routine.width))
    return tuple(places), tuple(instances)


def _source_map(
    program: Program, projection: Projection, entry: ir.Entry
) -> Iterator[schema.SourceRun]:
    places = projection.expansion.places
    positions = qasm_positions(entry, len(places) - len(entry.routine.body))
    file_name = _file_names(program)
    previous, previous_span = None, None
    for index, (routine, span) in enumerate(places):
        if span is None or span == previous_span:
            continue
        place = routine.name, file_name(span.source), span.line
        if place != previous:
            yield schema.SourceRun(index, positions[index], *place)
        previous, previous_span = place, span


def _file_names(program: Program) -> Callable[[Source], str]:
    """From the package, or the project's folder, so that no path of this machine is recorded."""
    workspace, entry = program.facts["syntax"], program.source and program.source.path
    units = workspace.units if isinstance(workspace, Workspace) else ()
    packaged = {file.source for unit in units if unit.package for file in unit.files}
    root = program.options.project.root or (entry and entry.parent)

    @cache
    def name(source: Source) -> str:
        if source in packaged:
            return printable(source.name)
        if root and source.path and (path := source.path.resolve()).is_relative_to(root.resolve()):
            return printable(path.relative_to(root.resolve()).as_posix())
        return printable(PurePath(source.name).name)

    return name
