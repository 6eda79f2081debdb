"""Puts a network on qubits: the inputs, and after them one scratch qubit per stored product."""

from collections import Counter
from typing import NamedTuple

from nm_passes.logic import XOR
from nm_passes.synthesis.network import Network
from nm_passes.synthesis.wires import ONE, Fold, Value, Wires


class Product(NamedTuple):
    node: int
    folds: tuple[Fold, ...]
    """These bring its factors onto the controls."""
    controls: tuple[int, int]
    target: int
    """A scratch wire or, for a direct product, the place of an output."""
    is_restored: bool
    """Whether the folds are undone at once."""


class Placement:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._wires = Wires()
        self._values: dict[int, Value] = {}
        graph = network.graph
        products = [*network.stored, *(node for node, _ in network.direct)]
        roots = [*network.outputs, *(f for node in products for f in network.factors(node))]
        nodes = graph.cone([*roots, *(2 * node for node in network.stored)])
        parts = [part for n in nodes if graph.nodes[n][0] == XOR for part in graph.nodes[n][1:]]
        self._uses = Counter(literal >> 1 for literal in (*roots, *parts))

        self.stored: list[Product] = []
        for wire, literal in enumerate(network.inputs):
            self._hold(literal >> 1, self._wires.value({wire}))
        for node in nodes:
            self._place(node)
        is_shared = len(network.direct) > 1
        self.direct = [self._product(node, place, is_shared) for node, place in network.direct]
        self.sums = [self._take(output).wires.copy() for output in network.outputs]
        """By output: the wires to XOR onto it, beside its direct products."""

    def _place(self, node: int) -> None:
        kind, a, b = self._network.graph.nodes[node]
        if kind == XOR:
            short, long = sorted((self._take(a), self._take(b)), key=lambda v: len(v.wires))
            self._wires.forget(short)
            self._wires.add(long, short.wires)
            self._hold(node, long)
        elif node in self._network.stored:
            wire = len(self._network.inputs) + len(self.stored)
            self.stored.append(self._product(node, wire, must_restore=False))
            self._hold(node, self._wires.value({wire}))

    def _hold(self, node: int, value: Value) -> None:
        self._values[node] = value
        if not self._uses[node]:
            self._wires.forget(value)

    def _take(self, literal: int) -> Value:
        """A value that the caller may change. A product that is not stored counts as 0."""
        node = literal >> 1
        self._uses[node] -= 1
        value = self._values.get(node, Value())
        if self._uses[node]:
            value = self._wires.value(value.wires)
        if literal & 1:
            self._wires.add(value, {ONE})
        return value

    def _product(self, node: int, target: int, must_restore: bool) -> Product:
        a, b = map(self._take, self._network.factors(node))
        a, b = sorted((a, b), key=lambda value: len(value.wires - {ONE}))
        first, grown = self._wires.gather(a)
        second, more = self._wires.gather(b, spared=first.target)
        self._wires.forget(a)
        self._wires.forget(b)
        folds = tuple(fold for fold in (first, second) if fold.sources)
        is_restored = must_restore or grown + more > sum(len(fold.sources) for fold in folds)
        for fold in reversed(folds if is_restored else ()):
            self._wires.apply(fold)
        return Product(node, folds, (first.target, second.target), target, is_restored)
