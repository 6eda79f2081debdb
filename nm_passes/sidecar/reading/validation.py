"""The eight rules that a carrier must meet before anything is printed from it.

The schema does most of rule 1, as the document is read.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import zip_longest

from nm_core.diagnostics import CompileError, diagnostic, phrase
from nm_core.profiles import Profile
from nm_core.source import Span
from nm_passes.sidecar.format.angles import (
    AngleExpression,
    ScalarReference,
    Scalars,
    Unresolved,
    VectorElement,
    Vectors,
    leaves,
    lowered_angle,
    value_of,
)
from nm_passes.sidecar.format.carrier import (
    Carrier,
    ForRange,
    LoopNode,
    RepeatNode,
    StructureNode,
    VectorParam,
    lowered_loop,
    register_wires,
)
from nm_passes.sidecar.format.comptime import (
    CapDiagnostic,
    ComptimeRecord,
    Expanded,
    StructureKind,
    capped,
)
from nm_passes.sidecar.format.listing import Listing, Parameter, Statement
from nm_passes.sidecar.format.names import is_free_name, listed_names

INVALID = "comptime-structure-provenance-invalid"
_MISSING = "comptime-expanded-structure-source-preservation"

_KINDS: dict[type, StructureKind] = {
    VectorParam: "vector-param",
    RepeatNode: "repeat",
    ForRange: "for-range",
}


def broken_rule(rule: int, line: int, **arguments: object) -> CompileError:
    why = phrase(f"sidecar.rule-{rule}", line=line, **arguments)
    found = diagnostic("sidecar.invalid-carrier", rule=rule, why=why, reason=INVALID)
    return CompileError(found.with_data(reason=INVALID, rule=rule))


def validate_carrier(
    carrier: Carrier, listing: Listing, record: ComptimeRecord, profile: Profile
) -> None:
    if not carrier.experimental:
        raise broken_rule(1, 0)
    _check_spans(carrier, listing)
    _check_sources(carrier, record)
    taken = set(listed_names(listing, record))
    _check_aliases(carrier, taken)
    scalars, registers = listing.scalars(record.constants), register_wires(listing)
    vectors, diagnostics = carrier.vectors, set(record.diagnostics)
    for node in carrier.nodes:
        covered = listing.statements[node.span.indices]
        if isinstance(node, VectorParam):
            _check_vector(node, covered, scalars, vectors)
            continue
        rule = 6 if isinstance(node, ForRange) else 5
        if node.effective_iterations != capped(node.requested, profile.loop_cap):
            raise broken_rule(rule, node.line)
        if isinstance(node, ForRange) and not is_free_name(node.variable, taken, vectors):
            raise broken_rule(rule, node.line)
        if not reproduces(node, covered, registers, vectors):
            raise broken_rule(rule, node.line)
        if (cap := cap_diagnostic(node)) and cap not in diagnostics:
            raise broken_rule(8, node.line)


def cap_diagnostic(node: LoopNode) -> CapDiagnostic | None:
    if node.requested <= node.effective_iterations:
        return None
    return CapDiagnostic("NM-COMPTIME-009", node.line, node.requested, node.effective_iterations)


def reproduces(
    node: LoopNode, covered: tuple[Statement, ...], registers: Mapping[str, range], vectors: Vectors
) -> bool:
    """Whether lowering a loop again gives exactly the statements that it covers."""
    try:
        return all(a == b for a, b in zip_longest(lowered_loop(node, registers, vectors), covered))
    except (Unresolved, OverflowError):
        return False


def _check_spans(carrier: Carrier, listing: Listing) -> None:
    cursor = 0
    for node in carrier.nodes:
        start, end = node.span.indices.start, node.span.indices.stop
        has_content = isinstance(node, VectorParam) or bool(node.body)
        if not cursor <= start <= end <= len(listing.statements) or has_content != (start < end):
            raise broken_rule(2, node.line)
        cursor = end


def undescribed(carrier: Carrier | None, record: ComptimeRecord) -> list[Expanded]:
    """The vectors and loops of the source that a carrier has no node for."""
    nodes = carrier.nodes if carrier else ()
    described = Counter(Expanded(_KINDS[type(node)], node.line) for node in nodes)
    return list(Counter(record.expanded) - described)


def not_described(key: str, structure: Expanded, at: Span | None = None) -> CompileError:
    """The refusal to print a structure that is `undescribed`."""
    found = diagnostic(key, at, kind=structure.kind, line=structure.line, reason=_MISSING)
    return CompileError(found.with_data(reason=_MISSING))


def _check_sources(carrier: Carrier, record: ComptimeRecord) -> None:
    recorded = set(record.uses)
    strays = [use.line for node in carrier.nodes for use in node.uses if use not in recorded]
    if lines := strays + [structure.line for structure in undescribed(carrier, record)]:
        raise broken_rule(3, lines[0])


def _check_aliases(carrier: Carrier, taken: set[str]) -> None:
    vectors: dict[str, tuple[str, ...]] = {}
    aliases: set[str] = set()
    for node in carrier.nodes:
        if isinstance(node, VectorParam):
            if not is_free_name(node.name, taken, vectors) or aliases & set(node.scalar_names):
                raise broken_rule(7, node.line)
            vectors[node.name] = node.scalar_names
            aliases.update(node.scalar_names)
    for node in carrier.nodes:
        for leaf in (leaf for tree in _trees(node) for leaf in leaves(tree)):
            if isinstance(leaf, VectorElement) and leaf.index >= len(vectors.get(leaf.name, ())):
                raise broken_rule(7, node.line)


def _trees(node: StructureNode) -> list[AngleExpression]:
    if isinstance(node, VectorParam):
        return list(node.elements)
    return [angle for template in node.body for angle in template.angles]


def _check_vector(
    node: VectorParam, covered: tuple[Statement, ...], scalars: Scalars, vectors: Vectors
) -> None:
    names = node.scalar_names
    sizes = {node.size.folded_value, len(node.elements), len(names), len(set(names)), len(covered)}
    own = {ScalarReference("param", name) for name in names}
    try:
        angles = [lowered_angle(element, vectors, {}) for element in node.elements]
        values = [value_of(angle, scalars) for angle in angles]
    except Unresolved:
        raise broken_rule(4, node.line) from None
    circular = any(own.intersection(leaves(a)) for a in angles if not isinstance(a, float))
    if len(sizes) > 1 or circular or covered != tuple(map(Parameter, names, values)):
        raise broken_rule(4, node.line)
