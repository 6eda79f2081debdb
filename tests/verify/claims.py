"""Checks what is claimed of an oracle's function, `implements` and the promises, by brute force."""

from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import combinations

from msgspec.structs import replace

from nm_core import CompileError
from nm_core.ir import Apply, Bit, Const, Contract, Gate, Obligation, Routine, unsigned
from nm_core.semantics.operators import evaluate
from nm_core.verdicts import CallSite, Terms
from nm_passes.logic import Effort, OutOfSteps
from nm_passes.precondition import affine, balance, pairing
from nm_passes.precondition.collisions import possible_differences
from nm_passes.precondition.counting import Counting
from nm_passes.precondition.diagrams import Diagram
from nm_passes.verify import decide, function_of
from tests.support.functions import random_expression
from tests.support.oracles import flip, global_phase, rewritten
from tests.support.proving import around

SYMBOLIC_WIDTH = 6


def check_claims(rng, routine, tables, terms, context, tally):
    """`tables` are the function's outputs, as the routine's dense matrix has them."""
    contract = routine.contract
    rows = range(1 << len(contract.inputs))
    values = [sum((table >> x & 1) << i for i, table in enumerate(tables)) for x in rows]
    claimed = list(values)
    if rng.random() < 0.5:
        claimed[rng.choice(rows)] ^= 1 << rng.randrange(len(tables))
    elif rng.random() < 0.2:
        claimed = [value ^ 1 for value in values]
    clause = rng.choice([by_rows, by_monomials])(claimed, contract.inputs)
    verdict = check_clause(rng, routine, clause, values, terms, context)
    tally["implements", verdict.verdict] += 1
    if verdict.proof:
        site = CallSite(Obligation("", "f", "a"), routine, routine, verdict.proof)
        check_promises(site, values, context, tally)


def check_expression(rng, context, tally):
    """An oracle built row by row from a random expression, against that or another expression."""
    count, size = rng.randint(2, 4), rng.randint(0, 3)
    wires = rng.sample(range(count + size), count + size)
    inputs, outputs = tuple(wires[:count]), tuple(wires[count:])
    contract = Contract("xor" if size else "phase", inputs, outputs)
    clause, other = (random_expression(rng, inputs, rng.randint(1, 3)) for _ in range(2))
    values, body = values_of(clause, contract), []
    for x, value in enumerate(values):
        marks = [flip(wire, *inputs) for i, wire in enumerate(outputs) if value >> i & 1]
        if value and not outputs:
            marks = [Gate("Z", inputs[:1], inputs[1:])]
        zeros = [flip(wire) for i, wire in enumerate(inputs) if not x >> i & 1]
        body += around(zeros, marks) if marks else []
    routine = Routine("f", count + size, (*body, global_phase(0.0)), contract=contract)
    routine = rewritten(rng, routine) if len(body) < 30 else routine
    verdict = check_clause(rng, routine, rng.choice([clause, other]), values, Terms(), context)
    tally["expression", verdict.verdict] += 1


def check_clause(rng, routine, clause, values, terms, context):
    contract = replace(routine.contract, implements=clause)
    # Idle qubits take a narrow oracle to the symbolic tier.
    width = max(routine.width, rng.choice([0, SYMBOLIC_WIDTH, SYMBOLIC_WIDTH]))
    verdict = decide(replace(routine, width=width, contract=contract), context, None, terms)
    claimed = values_of(clause, contract)
    if contract.kind == "phase" and terms.up_to_global_phase:
        claimed = [value ^ claimed[0] ^ values[0] for value in claimed]
    assert not verdict.proof or claimed == values, "proved, but the clause is another function"
    if verdict.counterexample:
        bits = verdict.counterexample.input
        row = sum(int(bits[wire]) << i for i, wire in enumerate(contract.inputs))
        assert claimed[row] != values[row], "the clause is right on its counterexample"
    return verdict


def values_of(clause, contract):
    values = []
    for x in range(1 << len(contract.inputs)):
        value = evaluate(clause, {wire: x >> i & 1 for i, wire in enumerate(contract.inputs)})
        values.append(value % (1 << len(contract.outputs)) if contract.outputs else int(value != 0))
    return values


def by_rows(values, inputs):
    tests = (Apply("==", (unsigned(inputs), Const(x))) for x in range(len(values)))
    terms = [Apply("*", (Const(v), test)) for v, test in zip(values, tests, strict=True) if v]
    return Apply("+", (Const(0), Const(0), *terms))


def by_monomials(values, inputs):
    terms = [
        Apply("*", (Const(1), Const(weight), *(Bit(w) for i, w in enumerate(inputs) if m >> i & 1)))
        for m, weight in enumerate(coefficients(values))
        if weight
    ]
    return Apply("^", (Const(0), Const(0), *terms))


def coefficients(values):
    """Of the algebraic normal form, by the Moebius transform."""
    for place in range(len(values).bit_length() - 1):
        bit = 1 << place
        values = [v ^ values[x ^ bit] if x & bit else v for x, v in enumerate(values)]
    return values


def check_promises(site, values, context, tally):
    function, ones = function_of(site.oracle, site.proof), sum(value & 1 for value in values)
    is_affine = not any(c for m, c in enumerate(coefficients(values)) if m.bit_count() > 1)
    is_balanced = len(function.outputs) == 1 and 2 * ones % len(values) == 0
    for name, check, expected in (
        ("affine", affine.check, is_affine),
        ("constant_or_balanced", balance.check, is_balanced),
    ):
        holds = False
        with suppress(CompileError):
            check(site, context)
            holds = True
        assert holds == expected, name
        tally[name, "proved" if holds else "refuted"] += 1
    assert (affine.by_search(function, Effort()) is None) == is_affine
    if function.outputs[0] > 1:
        check_counts(function, Fraction(ones, len(values)))
    tally["hidden_mask", check_pairing(function, values)] += 1


def check_counts(function, density):
    graph, literal, effort = function.graph, function.outputs[0], Effort()
    counting, variables = Counting(graph, effort), graph.support([literal])
    for method in (
        partial(counting.density, literal),
        partial(counting.by_polynomial, literal),
        partial(counting.by_enumeration, literal, variables),
        Diagram(graph, literal, variables, effort).density,
    ):
        with suppress(OutOfSteps):
            assert method() == density


def check_pairing(function, values):
    gaps = [x ^ y for x, y in combinations(range(len(values)), 2) if values[x] == values[y]]
    is_paired = len(set(gaps)) == 1 and 2 * len(gaps) == len(values)
    for found in (
        pairing.by_table(function, Effort()),
        pairing.by_search(function, possible_differences(function, Effort()), Effort()),
        pairing.by_search(function, None, Effort()),
    ):
        assert isinstance(found, pairing.Paired) == is_paired
    return "proved" if is_paired else "refuted"
