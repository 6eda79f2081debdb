"""The function graph: two-input AND and XOR nodes, each built once.

A literal is `2 * node`, plus 1 for its complement, so `literal ^ 1` negates it. Node 0 is the
constant false, and every node comes after its operands.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce

from msgspec import Struct

from nm_passes.logic.effort import Effort, OutOfSteps

FALSE, TRUE = 0, 1
CONSTANT, INPUT, AND, XOR = range(4)
MOST_NODES = 2_000_000
_BETWEEN_LOOKS = 1 << 14

Node = tuple[int, int, int]
"""A kind and two operand literals."""


class Graph:
    """With an `effort`, even a walk of the whole graph stops at its deadline."""

    def __init__(self, effort: Effort | None = None) -> None:
        self._effort = effort or Effort()
        self.nodes: list[Node] = [(CONSTANT, 0, 0)]
        self._literals: dict[Node, int] = {}

    def input(self) -> int:
        """The literal of a new variable."""
        self.nodes.append((INPUT, 0, 0))
        return 2 * len(self.nodes) - 2

    def and_(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a == FALSE or a == b ^ 1:
            return FALSE
        if a in (TRUE, b):
            return b
        return self._node((AND, a, b))

    def xor(self, a: int, b: int) -> int:
        """An XOR node's operands are never complemented."""
        flip = (a ^ b) & 1
        a, b = (a & ~1, b & ~1) if a < b else (b & ~1, a & ~1)
        if a == b:
            return flip
        return (self._node((XOR, a, b)) if a else b) ^ flip

    def or_(self, a: int, b: int) -> int:
        return self.and_(a ^ 1, b ^ 1) ^ 1

    def majority(self, a: int, b: int, c: int) -> int:
        """With one AND node."""
        a, b, c = sorted((a, b, c))
        if a <= TRUE:
            return self.or_(b, c) if a else self.and_(b, c)
        return self.xor(a, self.and_(self.xor(a, b), self.xor(a, c)))

    def select(self, condition: int, then: int, otherwise: int) -> int:
        return self.xor(otherwise, self.and_(condition, self.xor(then, otherwise)))

    def all(self, literals: Iterable[int]) -> int:
        return reduce(self.and_, literals, TRUE)

    def any(self, literals: Iterable[int]) -> int:
        return reduce(self.or_, literals, FALSE)

    def parity(self, literals: Iterable[int]) -> int:
        return reduce(self.xor, literals, FALSE)

    def cone(self, roots: Iterable[int], known: Callable[[int], bool] | None = None) -> list[int]:
        """The nodes that some literals are built from, operands first, stopping at known ones."""
        seen = {0}
        found = []
        pending = [root >> 1 for root in roots]
        while pending:
            node = pending.pop()
            if node not in seen:
                seen.add(node)
                if not (known and known(node)):
                    found.append(node)
                    if not len(found) % _BETWEEN_LOOKS:
                        self._effort.check_clock()
                    _, a, b = self.nodes[node]
                    pending += a >> 1, b >> 1
        return sorted(found)

    def support(self, roots: Iterable[int]) -> list[int]:
        """The literals of the variables that some literals are built from."""
        return [2 * node for node in self.cone(roots) if self.nodes[node][0] == INPUT]

    def substitute(
        self, roots: Iterable[int], values: Mapping[int, int], into: "Graph | None" = None
    ) -> list[int]:
        """Some literals with variables replaced. To copy them `into` a graph, replace them all."""
        roots, target = list(roots), into or self
        image = {0: FALSE}
        for node in self.cone(roots):
            kind, a, b = self.nodes[node]
            if kind == INPUT:
                image[node] = values[2 * node] if into else values.get(2 * node, 2 * node)
            else:
                combine = target.and_ if kind == AND else target.xor
                image[node] = combine(image[a >> 1] ^ a & 1, image[b >> 1] ^ b & 1)
        return [image[root >> 1] ^ root & 1 for root in roots]

    def _node(self, node: Node) -> int:
        literal = self._literals.get(node)
        if literal is None:
            if len(self.nodes) >= MOST_NODES:
                raise OutOfSteps
            if not len(self.nodes) % _BETWEEN_LOOKS:
                self._effort.check_clock()
            literal = self._literals[node] = 2 * len(self.nodes)
            self.nodes.append(node)
        return literal


class Function(Struct, frozen=True):
    """A function from bits to bits. Its outputs read no variable but its inputs."""

    graph: Graph
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]

    @classmethod
    def from_tables(
        cls, width: int, tables: Iterable[int], effort: Effort | None = None
    ) -> "Function":
        """Bit x of each table is that output's value at x."""
        graph = Graph(effort)
        inputs = tuple(graph.input() for _ in range(width))
        built: dict[tuple[int, int], int] = {}

        def build(table: int, count: int) -> int:
            if not table or not count:
                return table
            if (table, count) not in built:
                if effort:
                    effort.spend(4 + (1 << count >> 12))
                half = 1 << (count - 1)
                low, high = table & ((1 << half) - 1), table >> half
                change = graph.and_(inputs[count - 1], build(low ^ high, count - 1))
                built[table, count] = graph.xor(build(low, count - 1), change)
            return built[table, count]

        return cls(graph, inputs, tuple(build(table, width) for table in tables))

    def on(self, graph: Graph, arguments: Iterable[int]) -> list[int]:
        """Its outputs in any graph, with some literals of that graph as its inputs."""
        values = dict(zip(self.inputs, arguments, strict=True))
        return self.graph.substitute(self.outputs, values, graph)
