"""Follows an operation's span back to the syntax, to learn how its angles were written."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import get_args

from msgspec import Struct

from nm_core import Source, Span
from nm_passes.parse.nm import syntax
from nm_passes.sidecar.format.angles import (
    AngleExpression,
    Arithmetic,
    Binary,
    Number,
    Pi,
    ScalarReference,
    Unary,
    Unresolved,
    lowered_angle,
    value_of,
)

Meaning = AngleExpression | tuple[AngleExpression, ...] | None
"""What a name stands for: an angle, a vector of them, or something that no tree can say."""
Scope = Mapping[str, Meaning]

_MOST_NODES = 100
_NO_ANGLES = (syntax.Call, syntax.Allocation, syntax.Collect)


class Site(Struct, frozen=True, eq=False):
    """A statement, and the local bindings that it can see and that may hold angles."""

    node: syntax.Node
    bindings: "Mapping[str, Site]"


class Tracer:
    def __init__(self, files: list[syntax.File]) -> None:
        self._files = {file.source: file for file in files}
        self._entry = files[-1].source if files else None
        self._sites = cache(self._index)
        self._names: dict[Site, set[str]] = {}
        self.globals: dict[str, Meaning] = {}
        self.scalars: dict[ScalarReference, float] = {}
        self.vectors: dict[str, tuple[str, ...]] = {}
        self.induction: dict[str, int] = {}
        """The present value of the one loop variable that trees leave as a name."""

    def site(self, span: Span | None) -> Site | None:
        if span is None or span.source not in self._files:
            return None
        return self._sites(span.source).get(span.start)

    def arguments(self, span: Span | None, scope: Scope) -> list[Meaning]:
        """The meanings of the positional arguments of the call at a span."""
        site = self.site(span)
        if span is None or site is None or not isinstance(site.node, syntax.Call):
            return []
        return [self.meaning(part, span.source, scope, site) for part in site.node.arguments]

    def angles(self, span: Span | None, scope: Scope, count: int) -> list[Meaning]:
        """The meanings of a gate's last arguments, or nothing where numbers say as much."""
        site = self.site(span)
        if span is None or site is None or not isinstance(site.node, syntax.Call):
            return []
        written = site.node.arguments[-count:]
        for name in self._names_in(site, written):
            found = scope.get(name, self.globals.get(name))
            if name in site.bindings or not (found is None or type(found) is Number):
                return [self.meaning(angle, span.source, scope, site) for angle in written]
        return []

    def bound_names(self, loop: Span | None) -> set[str]:
        """The names in a loop's count or range."""
        site = self.site(loop)
        if site is None or not isinstance(site.node, syntax.For | syntax.Repeat):
            return set()
        node = site.node
        return self._names_in(site, [node.range if isinstance(node, syntax.For) else node.count])

    def _names_in(self, site: Site, parts: Iterable[syntax.Node]) -> set[str]:
        if site not in self._names:
            nodes = (node for part in parts for node in syntax.descendants(part))
            self._names[site] = {node.text for node in nodes if type(node) is syntax.Name}
        return self._names[site]

    def parameters(self, declaration: Span | None) -> list[str]:
        """The names that a definition gives to its positional arguments."""
        site = self.site(declaration)
        if site is None or not isinstance(site.node, syntax.Definition):
            return []
        return [p.name.text for p in site.node.parameters if not p.type.name.endswith("Oracle")]

    def meaning(
        self, node: syntax.Expression, source: Source, scope: Scope, site: Site | None = None
    ) -> Meaning:
        outer = self.globals if source is self._entry else {}
        return _Reading(self, scope, outer).meaning(node, site.bindings if site else {})

    def value(self, meaning: Meaning) -> float | None:
        if meaning is None or isinstance(meaning, tuple):
            return None
        try:
            return value_of(lowered_angle(meaning, self.vectors, self.induction), self.scalars)
        except (Unresolved, OverflowError):
            return None

    def _index(self, source: Source) -> dict[int, Site]:
        """Definitions and statements, by each offset at which a span of the IR may start."""
        sites: dict[int, Site] = {}
        for definition in self._files[source].declarations:
            if isinstance(definition, syntax.Definition):
                sites[definition.start] = sites[definition.name.start] = Site(definition, {})
                for site in statements_in(definition.body):
                    start = site.node.start
                    if isinstance(site.node, syntax.Modified):
                        site = Site(site.node.call, site.bindings)
                    sites[start] = sites[site.node.start] = site
                    value = getattr(site.node, "value", None)
                    if isinstance(value, syntax.Call):
                        sites[value.start] = Site(value, site.bindings)
        return sites


def statements_in(block: syntax.Node, bindings: Mapping[str, Site] = {}) -> Iterator[Site]:
    """Each statement of a block, nested ones too."""
    for node in block.statements if isinstance(block, syntax.Block) else (block,):
        yield (site := Site(node, bindings))
        if type(node) is syntax.Call:
            continue
        if isinstance(node, syntax.Binding) and not isinstance(node.value, _NO_ANGLES):
            if len(bindings) < _MOST_NODES:
                bindings = {**bindings, node.name.text: site}
            continue
        holder = getattr(node, "value", node)
        for inner in syntax.children(holder) if isinstance(holder, syntax.Node) else ():
            if isinstance(inner, syntax.Block | syntax.If):
                yield from statements_in(inner, bindings)


class _Reading:
    """One expression's tree, of bounded size however its bindings refer to each other."""

    def __init__(self, tracer: Tracer, scope: Scope, outer: Scope) -> None:
        self._tracer = tracer
        self._scope = scope
        self._outer = outer
        self._nodes = 0

    def meaning(self, node: syntax.Expression, bindings: Mapping[str, Site]) -> Meaning:
        match syntax.ungrouped(node):
            case syntax.Name(text=name):
                bound = bindings.get(name)
                if bound and isinstance(bound.node, syntax.Binding) and name not in self._outer:
                    return self.meaning(bound.node.value, bound.bindings)
                return Pi() if name == "PI" else self._scope.get(name, self._outer.get(name))
            case syntax.Constant(value=int() | float() as value) if abs(value) < 1e300:
                return Number(float(value))
            case syntax.Unary(operator="+" | "-" as sign, operand=operand):
                inner = self._angle(operand, bindings)
                return inner and Unary("-" if sign == "-" else "+", inner)
            case syntax.Chain(first=first, rest=rest):
                tree = self._angle(first, bindings)
                for operator, operand in rest:
                    tree = tree and self._joined(operator, tree, self._angle(operand, bindings))
                return tree
            case syntax.Index(base=base, index=index):
                vector = self.meaning(base, bindings)
                at = self._tracer.value(self.meaning(index, bindings))
                if isinstance(vector, tuple) and at is not None and 0 <= at < len(vector):
                    return vector[int(at)]
            case syntax.Array(elements=elements):
                trees = [self._angle(element, bindings) for element in elements]
                return tuple(filter(None, trees)) if all(trees) else None
        return None

    def _angle(
        self, node: syntax.Expression, bindings: Mapping[str, Site]
    ) -> AngleExpression | None:
        self._nodes += 1
        found = self.meaning(node, bindings) if self._nodes <= _MOST_NODES else None
        if found is None or isinstance(found, tuple):
            return None
        return found if _size(found) <= _MOST_NODES else None

    def _joined(
        self, operator: str, left: AngleExpression, right: AngleExpression | None
    ) -> AngleExpression | None:
        if right is None:
            return None
        for arithmetic in get_args(Arithmetic):
            if operator == arithmetic:
                return Binary(arithmetic, left, right)
        base, exponent = self._tracer.value(left), self._tracer.value(right)
        if operator != "**" or base is None or exponent is None:
            return None
        try:
            return Number(math.pow(base, exponent))
        except (OverflowError, ValueError):
            return None


def _size(tree: AngleExpression) -> int:
    if isinstance(tree, Binary):
        return 1 + _size(tree.left) + _size(tree.right)
    return 1 + _size(tree.operand) if isinstance(tree, Unary) else 1
