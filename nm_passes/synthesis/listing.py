"""The statements of a placed network, as N/M text."""

from collections.abc import Iterable
from itertools import islice

from nm_passes.synthesis.network import Network
from nm_passes.synthesis.placement import Placement, Product
from nm_passes.synthesis.wires import ONE, Fold

_MOST_TERMS_SHOWN = 4


def _within(compute: list[str], body: list[str]) -> list[str]:
    return ["within {", *compute, "} apply {", *body, "}"] if compute else body


class Listing:
    def __init__(self, network: Network, is_phase: bool) -> None:
        self._network = network
        self._is_phase = is_phase
        self._placement = Placement(network)
        self._inputs = len(network.inputs)
        self._names = {literal >> 1: f"x[{i}]" for i, literal in enumerate(network.inputs)}
        self._names |= {product.node: f"t{k}" for k, product in enumerate(self._placement.stored)}

    def statements(self) -> list[str]:
        compute: list[str] = []
        body: list[str] = []
        for product in self._placement.stored:
            gate = f"CCNOT({self._operands(*product.controls, product.target)});"
            meaning = f"{self._names[product.node]} = {self._meaning(product)}"
            compute += self._prepared(product, f"{gate} // {meaning}")
        for product in self._placement.direct:
            gate = f"{self._flip(product.target, *product.controls)} // {self._meaning(product)}"
            *folds, last = self._prepared(product, gate)
            (body if product.is_restored else compute).extend(folds)
            body.append(last)
        for place, wires in enumerate(self._placement.sums):
            body += [self._flip(place, wire) for wire in sorted(wires - {ONE})]
            body += [self._flip(place)] * (ONE in wires)
        return _within(compute, body)

    def _prepared(self, product: Product, gate: str) -> list[str]:
        folds = list(self._folded(product.folds))
        return _within(folds, [gate]) if product.is_restored else [*folds, gate]

    def _folded(self, folds: Iterable[Fold]) -> Iterable[str]:
        for target, sources in folds:
            yield from (
                f"CNOT({self._operands(wire, target)});" for wire in sorted(sources - {ONE})
            )
            if ONE in sources:
                yield f"X({self._operands(target)});"

    def _flip(self, place: int, *controls: int) -> str:
        """Flips an output, or the sign, where every control is 1."""
        if self._is_phase:
            gate = ("GPhase", "Z", "CZ")[len(controls)]
            return f"{gate}({self._operands(*controls) or 'PI'});"
        operands = filter(None, (self._operands(*controls), f"out[{place}]"))
        return f"{('X', 'CNOT', 'CCNOT')[len(controls)]}({', '.join(operands)});"

    def _operands(self, *wires: int) -> str:
        inputs = self._inputs
        return ", ".join(f"x[{wire}]" if wire < inputs else f"w[{wire - inputs}]" for wire in wires)

    def _meaning(self, product: Product) -> str:
        return " & ".join(map(self._factor, self._network.factors(product.node)))

    def _factor(self, literal: int) -> str:
        terms = islice(self._network.terms(literal), _MOST_TERMS_SHOWN + 1)
        names = [self._names[node] for node in terms]
        if len(names) > _MOST_TERMS_SHOWN:
            names[_MOST_TERMS_SHOWN - 1 :] = ["..."]
        return "!" * (literal & 1) + (f"({' ^ '.join(names)})" if names[1:] else names[0])
