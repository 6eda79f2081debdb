"""Tier A: gates that each XOR one monomial of the inputs into one output."""

from collections.abc import Mapping
from functools import partial

from msgspec import Struct

from nm_core.diagnostics import Phrase, phrase
from nm_core.gates import spelling
from nm_core.ir import (
    Body,
    Contract,
    Gate,
    Module,
    Operation,
    Repeat,
    Routine,
    map_operations,
    map_routines,
)
from nm_core.semantics.flatten import gates
from nm_core.source import Span
from nm_passes.logic import Effort, Function, Graph
from nm_passes.verify.results import MOST_GATES, Established

_FEW_GATES = 50_000


class Cause(Struct, frozen=True):
    """The first reason why Tier A does not apply."""

    words: Phrase
    span: Span | None = None


def establish_structurally(
    oracle: Routine, contract: Contract, effort: Effort
) -> Established | Cause:
    if contract.kind == "phase":
        return Cause(phrase("verify.cause-phase"))
    if contract.clean:
        return Cause(phrase("verify.cause-ancilla"))
    places = {wire: place for place, wire in enumerate(contract.inputs)}
    monomials: dict[int, set[tuple[int, ...]]] = {wire: set() for wire in contract.outputs}
    shortened = _with_short_repeats(oracle)
    if shortened.budget.gates > MOST_GATES:
        return Cause(phrase("verify.too-long", gates=oracle.budget.gates, limit=MOST_GATES))
    for gate in gates(shortened.body):
        effort.spend(3)
        if words := _objection(gate, oracle, places, monomials):
            return Cause(words, gate.span)
        monomials[gate.targets[0]] ^= {tuple(sorted([places[wire] for wire in gate.controls]))}
    anf = [[list(monomial) for monomial in sorted(monomials[wire])] for wire in contract.outputs]
    return Established(
        "structural",
        partial(_function, len(places), anf),
        {"form": "anf", "inputs": len(places), "outputs": anf},
    )


def _with_short_repeats(oracle: Routine) -> Routine:
    """Tier A's gates commute and undo themselves, so only the parity of a count matters."""
    if oracle.budget.gates < _FEW_GATES:
        return oracle

    def shorten(op: Operation) -> Body | None:
        if isinstance(op, Repeat) and op.count > 2:
            return (Repeat(2 - op.count % 2, op.body, op.span),)
        return None

    module = Module(roots=(oracle,))
    return map_routines(module, lambda routine: map_operations(routine.body, shorten)).roots[0]


def _objection(
    gate: Gate, oracle: Routine, inputs: Mapping[int, object], outputs: Mapping[int, object]
) -> Phrase | None:
    if gate.name != "X" or len(gate.controls) > 2:
        key, wire = "cause-gate", 0
    elif gate.targets[0] not in outputs:
        key, wire = "cause-target", gate.targets[0]
    elif strangers := [wire for wire in gate.controls if wire not in inputs]:
        key, wire = "cause-control", strangers[0]
    else:
        return None
    name = spelling(gate.name, len(gate.controls))
    return phrase(f"verify.{key}", gate=name, qubit=oracle.wire_name(wire))


def _function(width: int, anf: list[list[list[int]]], effort: Effort) -> Function:
    graph = Graph(effort)
    inputs = tuple(graph.input() for _ in range(width))
    outputs = (
        graph.parity(graph.all(inputs[place] for place in monomial) for monomial in monomials)
        for monomials in anf
    )
    return Function(graph, inputs, tuple(outputs))
