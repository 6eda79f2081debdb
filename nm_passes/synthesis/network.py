"""A function graph reduced to the products that it needs. Each costs a Toffoli; XORs are free."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from nm_passes.logic import AND, FALSE, Effort, Function, Graph, OutOfSteps, Reasoner

MOST_TERMS = 20_000
"""Of inputs and products together."""
_MERGING_STEPS = 300_000
# Past this many inputs, a proof relies on the circuit having the shape of its specification.
_MOST_INPUTS_MERGED = 16


class Network:
    """Each literal is an XOR of terms: the constant 1, inputs and products."""

    def __init__(self, function: Function) -> None:
        self.graph = Graph()
        self.inputs = [self.graph.input() for _ in function.inputs]
        self._terms = [0, *(literal >> 1 for literal in self.inputs)]
        self._sums = {node: 1 << place for place, node in enumerate(self._terms)} | {0: 0}
        self.outputs = self._rebuilt(function)

        read, readers = 0, defaultdict(list)
        for place, output in enumerate(self.outputs):
            for node in self.terms(output):
                readers[node].append(place)
        self.stored: set[int] = set()
        """The products that are read more than once, or by another product."""
        self.direct: list[tuple[int, int]] = []
        """Each other product, with the one output that it can go straight to."""
        for place in range(len(self._terms) - 1, len(self.inputs), -1):
            node = self._terms[place]
            if read >> place & 1 or len(readers[node]) > 1:
                self.stored.add(node)
            elif readers[node]:
                self.direct.append((node, readers[node][0]))
            else:
                continue
            a, b = self.factors(node)
            read |= self._sums[a >> 1] | self._sums[b >> 1]
        self.direct.reverse()

    @property
    def cost(self) -> tuple[int, int]:
        """Its Toffolis, and then its scratch."""
        return 2 * len(self.stored) + len(self.direct), len(self.stored)

    def factors(self, node: int) -> tuple[int, int]:
        return self.graph.nodes[node][1:]

    def terms(self, literal: int) -> Iterator[int]:
        """The nodes of the inputs and products whose XOR it is, but for its complement."""
        rest = self._sums[literal >> 1]
        while rest:
            lowest = rest & -rest
            yield self._terms[lowest.bit_length() - 1]
            rest ^= lowest

    def _rebuilt(self, function: Function) -> list[int]:
        """Copies a graph so that equal XORs are one literal, however they were bracketed."""
        graph, sums, outputs = self.graph, self._sums, _merged(function)
        image = {0: FALSE} | {a >> 1: b for a, b in zip(function.inputs, self.inputs, strict=True)}
        literals = {terms: 2 * node for node, terms in sums.items()}
        for node in function.graph.cone(outputs, image.__contains__):
            kind, a, b = function.graph.nodes[node]
            a, b = image[a >> 1] ^ a & 1, image[b >> 1] ^ b & 1
            if kind == AND:
                image[node] = product = graph.and_(a, b)
                if product >> 1 not in sums:
                    self._add_term(product >> 1)
                    literals[sums[product >> 1]] = product
            else:
                terms = sums[a >> 1] ^ sums[b >> 1]
                if terms not in literals:
                    literals[terms] = graph.xor(a & ~1, b & ~1)
                    sums[literals[terms] >> 1] = terms
                image[node] = literals[terms] ^ (a ^ b) & 1
        return [image[output >> 1] ^ output & 1 for output in outputs]

    def _add_term(self, node: int) -> None:
        if len(self._terms) > MOST_TERMS:
            raise OutOfSteps
        self._sums[node] = 1 << len(self._terms)
        self._terms.append(node)


def _merged(function: Function) -> list[int]:
    """Its outputs, with equal nodes made one if that is quick to prove."""
    if len(function.inputs) <= _MOST_INPUTS_MERGED:
        with suppress(OutOfSteps):
            return Reasoner(function.graph, Effort(_MERGING_STEPS)).merged(function.outputs)
    return list(function.outputs)
