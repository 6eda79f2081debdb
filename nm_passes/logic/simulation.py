"""Bit-parallel simulation: bit k of each Python integer belongs to pattern k."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from nm_passes.logic.effort import Effort
from nm_passes.logic.graph import AND, INPUT, Graph

Assignment = frozenset[int]
"""The literals of the variables that are 1. All others are 0."""

_BLOCK_VARIABLES = 16
_MOST_BITS_HELD = 1 << 31


def simulate(
    graph: Graph, roots: Sequence[int], patterns: Mapping[int, int], count: int
) -> list[int]:
    """Each root's value in `count` patterns, given each variable's. One left out is 0."""
    ones = (1 << count) - 1
    values = node_values(graph, graph.cone(roots), patterns, ones, {0: 0})
    return [values[root >> 1] ^ (ones if root & 1 else 0) for root in roots]


def values_at(graph: Graph, roots: Sequence[int], assignment: Assignment) -> list[int]:
    return simulate(graph, roots, dict.fromkeys(assignment, 1), 1)


def node_values(
    graph: Graph,
    nodes: Iterable[int],
    patterns: Mapping[int, int],
    ones: int,
    values: dict[int, int],
) -> dict[int, int]:
    """Adds some nodes to `values`, which holds their operands by the time each is reached."""
    table = graph.nodes
    for node in nodes:
        kind, a, b = table[node]
        if kind == INPUT:
            values[node] = patterns.get(2 * node, 0)
        elif kind == AND:
            left, right = values[a >> 1], values[b >> 1]
            values[node] = (left ^ ones if a & 1 else left) & (right ^ ones if b & 1 else right)
        else:
            values[node] = values[a >> 1] ^ values[b >> 1]
    return values


def counting_patterns(width: int) -> list[int]:
    """For each of `width` variables, its value in every assignment, in counting order."""
    patterns: list[int] = []
    for known in range(width):
        size = 1 << known
        patterns = [pattern | pattern << size for pattern in patterns]
        patterns.append(((1 << size) - 1) << size)
    return patterns


def exhaustion_steps(nodes: int, variables: int) -> int:
    """What `truth_tables` spends in all."""
    return (nodes << variables >> 15) + nodes


def truth_tables(
    graph: Graph, roots: Sequence[int], variables: Sequence[int], effort: Effort
) -> Iterator[tuple[int, list[int]]]:
    """The roots' truth tables, a block at a time, each with the index of its first row.

    Bit i of a row's index is `variables[i]`.
    """
    cone = graph.cone(roots)
    fitting = (_MOST_BITS_HELD // (len(cone) + 1)).bit_length() - 1
    inner = min(len(variables), _BLOCK_VARIABLES, fitting)
    ones = (1 << (1 << inner)) - 1
    patterns = dict(zip(variables, counting_patterns(inner), strict=False))
    for block in range(1 << (len(variables) - inner)):
        effort.spend(exhaustion_steps(len(cone), inner))
        for place, variable in enumerate(variables[inner:]):
            patterns[variable] = ones if block >> place & 1 else 0
        values = node_values(graph, cone, patterns, ones, {0: 0})
        yield block << inner, [values[root >> 1] ^ (ones if root & 1 else 0) for root in roots]
