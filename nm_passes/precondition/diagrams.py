"""Counts a function by its binary decision diagram, which is small for comparators and sums."""

from collections.abc import Sequence
from fractions import Fraction

from nm_passes.logic import AND, FALSE, INPUT, TRUE, Effort, Graph

_STEPS_PER_VISIT = 3


class Diagram:
    """A literal's diagram, in which the last of `order` is tested first."""

    def __init__(self, graph: Graph, literal: int, order: Sequence[int], effort: Effort) -> None:
        self._graph, self._literal = graph, literal
        self._store = _Store(effort)
        self._edges = {0: FALSE}
        for level, variable in enumerate(order):
            self._edges[variable >> 1] = self._store.branch(level, FALSE, TRUE)

    @property
    def progress(self) -> int:
        return len(self._edges)

    def density(self) -> Fraction:
        """The share of inputs on which it is true. After `OutOfSteps`, another call goes on."""
        edges, literal = self._edges, self._literal
        for node in self._graph.cone([literal], edges.__contains__):
            kind, a, b = self._graph.nodes[node]
            edges[node] = self._store.apply(kind, edges[a >> 1] ^ a & 1, edges[b >> 1] ^ b & 1)
        return self._store.density(edges[literal >> 1] ^ literal & 1)


def deepest_first(graph: Graph, literal: int) -> list[int]:
    """The variables as the longest chains meet them, which suits a carry."""
    depth = {0: 0}
    for node in graph.cone([literal]):
        _, a, b = graph.nodes[node]
        depth[node] = 1 + max(depth[a >> 1], depth[b >> 1])
    order, seen, pending = [], {0}, [literal >> 1]
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            kind, a, b = graph.nodes[node]
            if kind == INPUT:
                order.append(2 * node)
            pending += sorted((b >> 1, a >> 1), key=depth.__getitem__)
    return order


def interleaved(graph: Graph, literal: int) -> list[int]:
    """Each variable just after those that it is first combined with, which suits several words."""
    place: dict[int, int] = {}
    last = 0
    for node in graph.cone([literal]):
        kind, a, b = graph.nodes[node]
        if kind != INPUT:
            after = max((place[n] for n in (a >> 1, b >> 1) if n in place), default=last)
            place[node] = max(place.setdefault(n, after + 1) for n in (a >> 1, b >> 1))
            last = max(last, place[node])
    return sorted(graph.support([literal]), key=lambda variable: place.get(variable >> 1, 0))


class _Store:
    """Edges are numbered as literals are. The edge taken where a variable is 0 is never negated."""

    def __init__(self, effort: Effort) -> None:
        self._effort = effort
        self._nodes = [(-1, FALSE, FALSE)]
        self._edges: dict[tuple[int, int, int], int] = {}
        self._results: dict[tuple[int, int, int], int] = {}

    def branch(self, level: int, low: int, high: int) -> int:
        if low == high:
            return low
        flip = low & 1
        node = (level, low ^ flip, high ^ flip)
        if node not in self._edges:
            self._edges[node] = 2 * len(self._nodes)
            self._nodes.append(node)
        return self._edges[node] ^ flip

    def apply(self, kind: int, left: int, right: int) -> int:
        """AND or XOR, on a stack of its own: a diagram is as deep as its function is wide."""
        pending: list[tuple[int, int, int | None]] = [(left, right, None)]
        done: list[int] = []
        while pending:
            a, b, level = pending.pop()
            if level is not None:
                high, low = done.pop(), done.pop()
                done.append(self.branch(level, low, high))
                self._results[kind, a, b] = done[-1]
                continue
            if a > b:
                a, b = b, a
            if (known := self._known(kind, a, b)) is not None:
                done.append(known)
                continue
            self._effort.spend(_STEPS_PER_VISIT)
            level = max(self._nodes[a >> 1][0], self._nodes[b >> 1][0])
            (a_low, a_high), (b_low, b_high) = self._halves(a, level), self._halves(b, level)
            pending += (a, b, level), (a_high, b_high, None), (a_low, b_low, None)
        return done[0]

    def density(self, root: int) -> Fraction:
        width = self._nodes[root >> 1][0] + 1
        reached = {root >> 1}
        for node in range(root >> 1, 0, -1):
            if node in reached:
                reached.update(edge >> 1 for edge in self._nodes[node][1:])
        self._effort.spend(len(reached) * (1 + width // 500))
        total, ones = 1 << width, {0: 0}

        def ones_at(edge: int) -> int:
            return total - ones[edge >> 1] if edge & 1 else ones[edge >> 1]

        for node in sorted(reached - {0}):
            _, low, high = self._nodes[node]
            ones[node] = (ones_at(low) + ones_at(high)) >> 1
        return Fraction(ones_at(root), total)

    def _known(self, kind: int, a: int, b: int) -> int | None:
        if a <= TRUE:
            return (b if a else FALSE) if kind == AND else a ^ b
        if a >> 1 == b >> 1:
            return (a if a == b else FALSE) if kind == AND else a ^ b
        return self._results.get((kind, a, b))

    def _halves(self, edge: int, level: int) -> tuple[int, int]:
        tested, low, high = self._nodes[edge >> 1]
        return (low ^ edge & 1, high ^ edge & 1) if tested == level else (edge, edge)
