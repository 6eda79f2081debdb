"""Recognises a circuit that is its own specification, product for product."""

from nm_core.ir import Contract
from nm_passes.logic import AND, Effort, Function, Graph, OutOfSteps
from nm_passes.verify.comparison import specified
from nm_passes.verify.symbolic.action import Shape
from nm_passes.verify.symbolic.forms import ONE, ZERO, Form


def mirrors_specification(shape: object, contract: Contract, width: int, effort: Effort) -> bool:
    """Whether the clause has the same forms as the circuit. If not, it may still be equal."""
    assert isinstance(shape, Shape)
    forms, graph = shape.forms, Graph(effort)
    bits = tuple(graph.input() for _ in contract.inputs)
    image = {0: ZERO} | {b >> 1: forms.input(w) for b, w in zip(bits, contract.inputs, strict=True)}

    def form(literal: int) -> Form:
        return image[literal >> 1] ^ ONE if literal & 1 else image[literal >> 1]

    try:
        with effort.at_most(100_000 + 100 * len(forms.definitions) + 2 * effort.spent):
            wanted = specified(Function(graph, bits, ()), contract, width, effort)
            for node in graph.cone(wanted, image.__contains__):
                kind, a, b = graph.nodes[node]
                u, v = form(a), form(b)
                effort.spend(2 + (len(u) + len(v)) // 8)
                image[node] = forms.product(u, v) if kind == AND else u ^ v
    except OutOfSteps:
        return False
    return tuple(map(form, wanted)) == shape.outputs
