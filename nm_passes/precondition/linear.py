"""The linear parts of a function, as vectors over GF(2)."""

from collections.abc import Iterator

from nm_core.semantics.gf2 import RowSpace
from nm_passes.logic import AND, FALSE, INPUT, XOR, Effort, Graph


class MeteredSpace(RowSpace):
    """A row space whose eliminations count as steps."""

    def __init__(self, effort: Effort, width: int) -> None:
        super().__init__()
        self._effort = effort
        self._steps_per_row = 0.25 + width / 8000

    def remainder(self, row: int) -> int:
        """The row, reduced until its lowest bit is no pivot. It is zero for one in the span."""
        used = 0
        while row and (known := self._rows.get((row & -row).bit_length() - 1)):
            row ^= known
            used += 1
        self._effort.spend(1 + int(used * self._steps_per_row))
        return row

    def add(self, row: int) -> None:
        """Each pivot keeps the newer row, so rows that share a bit do not form one long chain."""
        used = 0
        while row:
            pivot = (row & -row).bit_length() - 1
            known, self._rows[pivot] = self._rows.get(pivot, row), row
            row ^= known
            used += 1
        self._effort.spend(1 + int(used * self._steps_per_row))

    def above(self, skipped: int) -> RowSpace:
        """The part of the span that is zero in its lowest bits, without those bits."""
        return RowSpace(row >> skipped for pivot, row in self._rows.items() if pivot >= skipped)


def in_own_basis(graph: Graph, literal: int, effort: Effort) -> tuple[Graph, int] | None:
    """A literal with the same density, whose variables are independent parities of the old ones.

    `None` unless that leaves fewer variables, or takes every parity away.
    """
    cone, variables = graph.cone([literal]), graph.support([literal])
    width = len(variables)
    effort.spend(len(cone) * (2 + width // 400))
    vectors = {variable >> 1: 1 << place for place, variable in enumerate(variables)}
    for node in cone:
        kind, a, b = graph.nodes[node]
        if kind == XOR and a >> 1 in vectors and b >> 1 in vectors:
            vectors[node] = vectors[a >> 1] ^ vectors[b >> 1]
    others = [node for node in cone if node not in vectors]
    used = {literal >> 1, *(edge >> 1 for node in others for edge in graph.nodes[node][1:])}
    parities = sorted(used & vectors.keys())
    if all(graph.nodes[node][0] == INPUT for node in parities):
        return None
    # Each row carries, above its own bits, the new variables whose XOR it is.
    space, image, basis, rebuilt = MeteredSpace(effort, 2 * width), {0: FALSE}, list[int](), Graph()
    for node in parities:
        rest = space.remainder(vectors[node])
        if rest & ((1 << width) - 1):
            space.add(rest | 1 << (width + len(basis)))
            basis.append(image.setdefault(node, rebuilt.input()))
        else:
            effort.spend(rest.bit_count())
            image[node] = rebuilt.parity(basis[place] for place in ones_of(rest >> width))
    if len(basis) == width < len(parities):
        return None
    for node in others:
        kind, a, b = graph.nodes[node]
        combine = rebuilt.and_ if kind == AND else rebuilt.xor
        image[node] = combine(image[a >> 1] ^ a & 1, image[b >> 1] ^ b & 1)
    return rebuilt, image[literal >> 1] ^ literal & 1


def ones_of(mask: int) -> Iterator[int]:
    """The places of an integer's set bits, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
