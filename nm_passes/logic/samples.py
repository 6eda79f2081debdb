"""A growing set of input patterns, on which nodes that differ can be told apart."""

from collections.abc import Iterable, Sequence
from random import Random

from nm_passes.logic.effort import Effort
from nm_passes.logic.graph import INPUT, Graph
from nm_passes.logic.simulation import Assignment, node_values

_RANDOM_PATTERNS = 256
_MOST_NEIGHBOURS = 511
_MOST_BITS_HELD = 1 << 31


class Samples:
    """Pattern 0 is all zeros and pattern 1 all ones. The rest are seeded, so runs repeat."""

    def __init__(self, graph: Graph, effort: Effort) -> None:
        self._graph = graph
        self._effort = effort
        self._random = Random(0)
        self._patterns: dict[int, int] = {}
        self._values = {0: 0}
        self.count = _RANDOM_PATTERNS
        self.ones = (1 << self.count) - 1

    def value(self, literal: int) -> int:
        if literal >> 1 not in self._values:
            self.reach([literal])
        return self._values[literal >> 1] ^ (self.ones if literal & 1 else 0)

    def reach(self, literals: Iterable[int]) -> None:
        """Simulates some literals in one pass."""
        nodes = self._graph.cone(literals, self._values.__contains__)
        self._effort.spend(len(nodes))
        for node in nodes:
            if self._graph.nodes[node][0] == INPUT:
                self._patterns[2 * node] = self._draw()
        node_values(self._graph, nodes, self._patterns, self.ones, self._values)

    def assignment(self, among: int) -> Assignment:
        """The first of the patterns whose bits are set in `among`."""
        first = among & -among
        return frozenset([variable for variable, bits in self._patterns.items() if bits & first])

    def learn(self, assignment: Assignment, variables: Sequence[int]) -> None:
        """Adds an assignment, and its neighbours that differ in one of some variables."""
        if len(self._values) * self.count > _MOST_BITS_HELD:
            return
        self._effort.spend(len(self._values) * (1 + self.count // 8192))
        flipped = variables[-_MOST_NEIGHBOURS:]
        flips = {variable: 2 << place for place, variable in enumerate(flipped)}
        block = (2 << len(flipped)) - 1
        for variable in self._patterns:
            bits = (block if variable in assignment else 0) ^ flips.get(variable, 0)
            self._patterns[variable] |= bits << self.count
        self.count += len(flipped) + 1
        self.ones = (1 << self.count) - 1
        node_values(self._graph, list(self._values)[1:], self._patterns, self.ones, self._values)

    def _draw(self) -> int:
        """Fair bits, but for a quarter that are mostly 1 and a quarter that are mostly 0."""
        draw, quarter = self._random.getrandbits, _RANDOM_PATTERNS // 4
        rare = draw(2 * quarter) & draw(2 * quarter) & draw(2 * quarter) & draw(2 * quarter)
        biased = rare ^ ((1 << quarter) - 1)
        return (draw(self.count - 2 * quarter) << 2 * quarter | biased) & ~1 | 2
