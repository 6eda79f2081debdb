"""Derives the carrier's loop nodes from the loops of the IR."""

from collections.abc import Iterator, Sequence

from nm_core import Source, Span, ir
from nm_core.features import COMPTIME_CONST
from nm_passes.parse.nm import syntax
from nm_passes.sidecar.format.angles import AngleExpression
from nm_passes.sidecar.format.carrier import (
    ForRange,
    GateTemplate,
    InductionIndex,
    LiteralIndex,
    LoopNode,
    RepeatNode,
    TargetTemplate,
    register_wires,
)
from nm_passes.sidecar.format.comptime import ComptimeSource, capped
from nm_passes.sidecar.format.listing import GateCall, Listing, Statement
from nm_passes.sidecar.format.names import is_free_name
from nm_passes.sidecar.reading.validation import reproduces
from nm_passes.sidecar.writing.constants import Constants
from nm_passes.sidecar.writing.expansion import ExpandedLoop
from nm_passes.sidecar.writing.tracing import Tracer


class LoopDescriber:
    def __init__(
        self, listing: Listing, constants: Constants, tracer: Tracer, taken: set[str]
    ) -> None:
        self._listing = listing
        self._constants = constants
        self._tracer = tracer
        self._taken = taken
        self._cap = constants.options.profile.loop_cap
        self._registers = register_wires(listing)
        self._elements = [(n, i) for n, wires in self._registers.items() for i in range(len(wires))]

    def describe(self, expanded: ExpandedLoop) -> LoopNode | None:
        """The node that lowers to exactly a loop's statements, if the carrier has one."""
        loop, at = expanded.loop, expanded.loop.span
        site = self._tracer.site(at)
        covered = self._listing.statements[expanded.span.indices]
        if at is None or site is None or not loop.count or len(covered) % loop.count:
            return None
        if not (self._constants.options.has(COMPTIME_CONST) or _has_plain_bounds(site.node)):
            return None
        bounds = [self._constants.source(text) for text in _bounds(site.node, at.source)]
        sources = [source for source in bounds if source]
        if not sources or len(sources) < len(bounds):
            return None
        start = sources[0].folded_value
        body = self._templates(covered, len(covered) // loop.count, expanded.trees, start)
        node = self._node(site.node, at.line, sources, loop, body, expanded)
        fits = node and node.effective_iterations == capped(node.requested, self._cap)
        vectors = self._tracer.vectors
        return (
            node if node and fits and reproduces(node, covered, self._registers, vectors) else None
        )

    def _node(
        self,
        written: syntax.Node,
        line: int,
        sources: list[ComptimeSource],
        loop: ir.Loop | ir.Repeat,
        body: tuple[GateTemplate, ...],
        expanded: ExpandedLoop,
    ) -> LoopNode | None:
        if not isinstance(written, syntax.For):
            return RepeatNode(line, sources[0], loop.count, body, expanded.span)
        if not is_free_name(written.variable.text, self._taken):
            return None
        start, end = sources
        return ForRange(line, written.variable.text, start, end, loop.count, body, expanded.span)

    def _templates(
        self,
        covered: Sequence[Statement],
        each: int,
        trees: list[tuple[AngleExpression, ...]],
        start: int,
    ) -> tuple[GateTemplate, ...]:
        """A guess from the first two iterations, to be checked against all of them."""
        second = covered[each : 2 * each] or covered
        return tuple(
            GateTemplate(first.gate, tuple(self._targets(first, then, start)), angles)
            for first, then, angles in zip(covered[:each], second, trees, strict=False)
            if isinstance(first, GateCall) and isinstance(then, GateCall)
        )

    def _targets(self, first: GateCall, then: GateCall, start: int) -> Iterator[TargetTemplate]:
        for qubit, later in zip(first.qubits, then.qubits, strict=False):
            name, index = self._elements[qubit]
            moves = later != qubit
            yield TargetTemplate(
                name, InductionIndex(index - start) if moves else LiteralIndex(index)
            )


def _has_plain_bounds(node: syntax.Node) -> bool:
    """Whether `main` could say them with no feature, as a generic routine need not."""
    ends = (node.range.low, node.range.high) if isinstance(node, syntax.For) else ()
    bounds = (node.count,) if isinstance(node, syntax.Repeat) else ends
    return all(isinstance(bound, syntax.Name | syntax.Constant) for bound in bounds)


def _bounds(node: syntax.Node, source: Source) -> list[str]:
    """A loop's count, or its start and its exclusive end."""
    if isinstance(node, syntax.Repeat):
        return [source.text[node.count.start : node.count.end]]
    if not isinstance(node, syntax.For):
        return []
    low, high = (Span(source, end.start, end.end) for end in (node.range.low, node.range.high))
    return [low.text, _plus_one(node.range.high, high) if node.range.inclusive else high.text]


def _plus_one(expression: syntax.Expression, span: Span) -> str:
    match expression:
        case syntax.Constant(value=int(value)):
            return str(value + 1)
        case syntax.Chain(first=first, rest=(*before, ("-", syntax.Constant(value=1)))):
            return span.source.text[span.start : (before[-1][1] if before else first).end]
        case syntax.Chain(rest=((operator, _), *_)) if operator not in ("+", "-", "*", "/", "%"):
            return f"({span.text}) + 1"
    return f"{span.text} + 1"
