"""Compares a proved function with what it should be."""

from collections.abc import Sequence

from nm_core.ir import Contract
from nm_passes.logic import FALSE, Effort, Function, Reasoner, truth_of, value_of, values_at
from nm_passes.verify.examiner import mask_of
from nm_passes.verify.results import Finding


def specified(function: Function, contract: Contract, width: int, effort: Effort) -> list[int]:
    """The literals, in a function's own graph, of what its `implements` clause says."""
    assert contract.implements is not None
    bits = [FALSE] * width
    for wire, literal in zip(contract.inputs, function.inputs, strict=True):
        bits[wire] = literal
    if contract.kind == "phase":
        return [truth_of(function.graph, contract.implements, bits, effort)]
    return value_of(function.graph, contract.implements, bits, len(contract.outputs), effort)


def first_difference(
    function: Function,
    wanted: Sequence[int],
    contract: Contract,
    up_to_global_phase: bool,
    effort: Effort,
) -> Finding | None:
    graph, outputs = function.graph, function.outputs
    if contract.kind == "phase" and up_to_global_phase:
        # Marking the other states instead is a global phase of -1.
        ours, theirs = values_at(graph, [outputs[0], wanted[0]], frozenset())
        outputs = (outputs[0] ^ ours ^ theirs,)
    differences = [graph.xor(a, b) for a, b in zip(outputs, wanted, strict=True)]
    witness = Reasoner(graph, effort).witness(*differences)
    if witness is None:
        return None
    state = mask_of(
        w for w, bit in zip(contract.inputs, function.inputs, strict=True) if bit in witness
    )
    expected, actual = (
        mask_of(place for place, bit in enumerate(values_at(graph, roots, witness)) if bit)
        for roots in (wanted, outputs)
    )
    wrong = expected ^ actual
    wire = contract.outputs[(wrong & -wrong).bit_length() - 1] if contract.outputs else None
    return Finding("wrong-function", state, wire, expected, actual, replayed=False)
