"""What a proved oracle computes, in whichever forms are short enough to read."""

from contextlib import suppress

from msgspec import Struct

from nm_core.ir import Routine
from nm_core.semantics.gf2 import to_bits
from nm_core.verdicts import Proof
from nm_passes.logic import Effort, Function, OutOfSteps, Solver, simulate
from nm_passes.logic.simulation import counting_patterns
from nm_passes.precondition.counting import count_ones
from nm_passes.precondition.polynomials import Expansion
from nm_passes.verify import function_of

MOST_TERMS = 128
MOST_TABLE_INPUTS = 5
MOST_MARKED = 16
_STEPS = 300_000

Polynomial = list[tuple[int, ...]]
"""An XOR of terms, each the AND of the inputs at some places."""


class Description(Struct, frozen=True, rename="camel"):
    """A form is `None` where it does not apply, is too long, or takes too long to find."""

    anf: dict[str, str] | None = None
    """Each output as an XOR of ANDs of inputs."""
    table: dict[str, str] | None = None
    marked: list[str] | None = None
    """Some or all of the inputs on which a one-bit function is 1."""
    marked_count: int | None = None


def describe_function(oracle: Routine, proof: Proof) -> Description:
    try:
        function = function_of(oracle, proof)
    except OutOfSteps:
        return Description()
    count, marked = None, None
    if len(function.outputs) == 1:
        with suppress(OutOfSteps):
            count = count_ones(function, Effort(_STEPS))
        marked = _marked(function)
    return Description(_anf_text(oracle, function), _table(function), marked, count)


def polynomials(function: Function) -> list[Polynomial] | None:
    """The algebraic normal form of each output, unless one is long."""
    expansion = Expansion(function.graph, Effort(_STEPS))
    places = {literal: place for place, literal in enumerate(function.inputs)}
    found = []
    for output in function.outputs:
        try:
            monomials = expansion.of(output)
        except OutOfSteps:
            return None
        if len(monomials) > MOST_TERMS:
            return None
        terms = [tuple(sorted(places[literal] for literal in monomial)) for monomial in monomials]
        found.append(sorted(terms, key=lambda term: (len(term), term)))
    return found


def _anf_text(oracle: Routine, function: Function) -> dict[str, str] | None:
    contract = oracle.contract
    if contract is None or (found := polynomials(function)) is None:
        return None
    inputs = [oracle.wire_name(wire) for wire in contract.inputs]
    outputs = [oracle.wire_name(wire) for wire in contract.outputs] or ["f"]

    def text(terms: Polynomial) -> str:
        products = [" & ".join(inputs[place] for place in term) or "1" for term in terms]
        return " ^ ".join(f"({p})" if "&" in p and len(terms) > 1 else p for p in products) or "0"

    return dict(zip(outputs, map(text, found), strict=True))


def _columns(function: Function) -> list[int]:
    width = len(function.inputs)
    patterns = dict(zip(function.inputs, counting_patterns(width), strict=True))
    return simulate(function.graph, function.outputs, patterns, 1 << width)


def _table(function: Function) -> dict[str, str] | None:
    if (width := len(function.inputs)) > MOST_TABLE_INPUTS:
        return None
    columns = _columns(function)
    return {
        to_bits(row, width): "".join(str(column >> row & 1) for column in columns)
        for row in range(1 << width)
    }


def _marked(function: Function) -> list[str] | None:
    if table := _table(function):
        return [bits for bits, value in table.items() if value == "1"][:MOST_MARKED]
    solver = Solver(function.graph, Effort(_STEPS))
    found: list[str] = []
    try:
        while len(found) < MOST_MARKED and (ones := solver.solve(function.outputs[0])) is not None:
            found.append("".join("01"[literal in ones] for literal in function.inputs))
            solver.require(*[literal ^ (literal in ones) for literal in function.inputs])
    except OutOfSteps:
        return sorted(found) or None
    return sorted(found)
