"""Algebraic normal forms: a function as an XOR of monomials."""

from heapq import heappop, heappush

from nm_passes.logic import INPUT, XOR, Effort, Graph

Monomial = frozenset[int]
"""The literals of its variables. The empty one is the constant 1."""
Polynomial = set[Monomial]


def summands(graph: Graph, literal: int, effort: Effort) -> list[int]:
    """The variables and AND nodes whose XOR is a literal, but for its complement."""
    odd, pending, found = {literal >> 1}, [-(literal >> 1)], []
    # Later nodes first, so that all uses of a shared node have cancelled before it is opened.
    while pending:
        node = -heappop(pending)
        if node and node in odd:
            effort.spend(1)
            odd.remove(node)
            kind, a, b = graph.nodes[node]
            if kind != XOR:
                found.append(2 * node)
                continue
            for operand in a >> 1, b >> 1:
                odd ^= {operand}
                heappush(pending, -operand)
    return found[::-1]


class Expansion:
    """Multiplies out literals of one graph, each AND node once."""

    def __init__(self, graph: Graph, effort: Effort) -> None:
        self._graph = graph
        self._effort = effort
        self._known: dict[int, Polynomial] = {}

    def of(self, literal: int) -> Polynomial:
        for node in self._graph.cone([literal], self._known.__contains__):
            kind, a, b = self._graph.nodes[node]
            self._effort.spend(1)
            if kind == INPUT:
                self._known[node] = {frozenset([2 * node])}
            elif kind != XOR:
                self._known[node] = self._product(self._sum(a), self._sum(b))
        return self._sum(literal)

    def _sum(self, literal: int) -> Polynomial:
        total: Polynomial = {frozenset()} if literal & 1 else set()
        for term in summands(self._graph, literal, self._effort):
            self._effort.spend(len(self._known[term >> 1]) // 4)
            total ^= self._known[term >> 1]
        return total

    def _product(self, left: Polynomial, right: Polynomial) -> Polynomial:
        degree = max(map(len, left), default=0) + max(map(len, right), default=0)
        self._effort.spend(len(left) * len(right) * (2 + degree // 4))
        product: Polynomial = set()
        for one in left:
            for other in right:
                product ^= {one | other}
        return product
