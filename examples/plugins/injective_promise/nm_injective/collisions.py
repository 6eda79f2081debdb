"""Searches the function that an oracle was proved to compute for two inputs with one output."""

import nm_core as nm
from nm_passes.logic import Effort, OutOfSteps, Reasoner
from nm_passes.verify import function_of

STEPS = 10_000_000


def check(site: nm.CallSite, context: nm.Context) -> None:
    name, at = site.oracle.name, site.obligation.span
    try:
        pair = collision(site)
    except OutOfSteps:
        message = f"it is undecided whether `{name}` is injective"
        context.error("INJECTIVE-002", message, "Try a narrower oracle.", at)
        return
    if pair:
        message = f"`{name}` is not injective: {pair[0]} and {pair[1]} give the same output"
        context.error("INJECTIVE-001", message, "Pass an oracle that keeps its inputs apart.", at)


def collision(site: nm.CallSite) -> list[int] | None:
    function = function_of(site.oracle, site.proof)
    graph, x = function.graph, function.inputs
    y = [graph.input() for _ in x]
    inputs_differ = graph.any(map(graph.xor, x, y))
    outputs_differ = graph.any(map(graph.xor, function.outputs, function.on(graph, y)))
    # A literal's lowest bit negates it.
    ones = Reasoner(graph, Effort(STEPS)).witness(graph.and_(inputs_differ, outputs_differ ^ 1))
    if ones is None:
        return None
    return sorted(sum(1 << i for i, bit in enumerate(word) if bit in ones) for word in (x, y))
