"""Measurement, reset and conditions, compared by distribution."""

import random
from collections import defaultdict
from itertools import product

import numpy as np
import pytest

import nm_core as nm
from nm_core.exporting.conditions import decide
from nm_core.ir import (
    Apply,
    Bit,
    Call,
    Const,
    Entry,
    Gate,
    If,
    Measure,
    Module,
    Repeat,
    Reset,
    Routine,
    bit_string,
    unsigned,
)
from nm_core.semantics.dense import basis_state, evolve
from nm_core.semantics.flatten import flatten
from nm_core.semantics.operators import evaluate
from tests.support.frameworks import FORMATS, assert_distribution, counts, exported


def outcomes(body, state, bits):
    """Every way that a body can end, each as an unnormalised state and its bits."""
    ends = [(state, bits)]
    for op in flatten(body):
        if isinstance(op, Gate):
            ends = [(evolve(state, [op]), bits) for state, bits in ends]
        elif isinstance(op, If):
            arms = [(op.body if evaluate(op.condition, b) else op.otherwise, s, b) for s, b in ends]
            ends = [end for arm in arms for end in outcomes(*arm)]
        else:
            for i in range(len(op.wires)):
                ends = [end for state, bits in ends for end in collapsed(op, i, state, bits)]
    return ends


def collapsed(op, i, state, bits):
    for value in (0, 1):
        part = np.where(np.arange(len(state)) >> op.wires[i] & 1 == value, state, 0)
        if isinstance(op, Reset):
            part = evolve(part, [Gate("X", (op.wires[i],))] * value)
        if np.abs(part).max() > 1e-9:
            written = {op.bits[i]: value} if isinstance(op, Measure) else {}
            yield part, [written.get(j, old) for j, old in enumerate(bits)]


def gate(name, *wires, angle=None):
    return Gate(name, wires[-1:], wires[:-1], () if angle is None else (angle,))


def op(operator, *operands):
    return Apply(operator, operands)


COINS = (gate("H", 0), gate("Ry", 1, angle=1.2), gate("H", 2), Measure((0, 1, 2), (0, 1, 2)))
FLIP = (gate("X", 3),)
FEEDBACK = Routine(
    "feedback", 2, (gate("H", 0), Measure((0,), (0,)), If(Bit(0), (gate("X", 1),))), bit_count=1
)
BODIES = {
    "one bit": (*COINS, If(Bit(1), (*FLIP, Gate("GPhase", (), (), (0.3,))), (gate("H", 0),))),
    "else only": (*COINS, If(Bit(0), (), FLIP)),
    "equality": (*COINS, If(op("==", bit_string(range(3)), Const("110")), FLIP, (gate("X", 0),))),
    "parity": (*COINS, If(op("==", op("^", Bit(0), Bit(1), Bit(2)), Const(1)), FLIP)),
    "less than": (*COINS, If(op("<", unsigned(range(3)), Const(3)), FLIP)),
    "nested": (*COINS, If(Bit(0), (If(Bit(1), FLIP, (gate("X", 1),)),), (gate("X", 2),))),
    "reset": (gate("H", 0), gate("X", 0, 3), Reset((0,)), gate("X", 1)),
    "reset in a branch": (*COINS, gate("H", 3), gate("X", 3, 2), If(Bit(0), FLIP, (Reset((3,)),))),
    "measure in a branch": (
        *(gate("H", 0), Measure((0,), (0,)), gate("H", 1)),
        If(Bit(0), (Measure((1,), (1,)), If(Bit(1), FLIP)), (gate("H", 1),)),
        If(op("!", Bit(1)), (gate("X", 2),)),
    ),
    "measure again in a branch": (
        *COINS,
        If(Bit(0), (gate("X", 1), Measure((1,), (1,)))),
        If(Bit(1), FLIP),
    ),
    "unmeasured bit": (*COINS[:3], Measure((0,), (0,)), If(op("==", Bit(0), Bit(2)), FLIP)),
    "routine": (Repeat(2, (Call(FEEDBACK, (0, 3), (1,)),)), Call(FEEDBACK, (2, 1), (0,))),
}


def dynamic_program(body):
    returned = (6, 4, 5, 3)
    main = Routine("main", 4, (*body, Measure((0, 1, 2, 3), (3, 4, 5, 6))), bit_count=7)
    expected = defaultdict(float)
    for state, bits in outcomes(main.body, basis_state(4), [0] * 7):
        expected[evaluate(bit_string(returned), bits)] += np.vdot(state, state).real
    return nm.compile(Module(main=Entry("main", main, bit_string(returned)))), expected


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", BODIES)
def test_distribution(format, name):
    program, expected = dynamic_program(BODIES[name])
    shots = 2000 if format in ("qasm3", "qiskit") else 80
    assert_distribution(counts(exported(program, format), format, "result", shots), expected)


@pytest.mark.parametrize("name", BODIES)
def test_dynamic_qasm_reads_back(name):
    import openqasm3

    program, expected = dynamic_program(BODIES[name])
    text = nm.export(program, "qasm3")
    openqasm3.parse(text)
    found = defaultdict(int)
    for key, count in nm.run(nm.compile(text), shots=2000, seed=1).counts.items():
        found[key[-4:]] += count
    assert_distribution(found, expected)


def random_condition(rng, depth):
    def number(depth):
        match rng.randrange(7 if depth else 3):
            case 0:
                return Const(rng.randint(-2, 9))
            case 1:
                return unsigned(rng.sample(range(5), rng.randint(1, 4)))
            case 2:
                return Bit(rng.randrange(5))
            case 3:
                return op("popcount", unsigned(rng.sample(range(5), 3)))
            case 4:
                return op("select", random_condition(rng, depth - 1), number(0), number(0))
        return op(rng.choice("+-*^&|"), number(depth - 1), number(depth - 1))

    match rng.randrange(5 if depth else 2):
        case 0:
            return op(rng.choice(["==", "!=", "<", "<=", ">", ">="]), number(depth), number(depth))
        case 1:
            text = "".join(rng.choices("01", k=3))
            return op(rng.choice(["==", "!="]), bit_string(rng.choices(range(5), k=3)), Const(text))
        case 2:
            return op("!", random_condition(rng, depth - 1))
    return op(rng.choice(["&&", "||"]), *(random_condition(rng, depth - 1) for _ in range(2)))


def test_the_cases_of_a_condition_are_disjoint_complete_and_right():
    rng = random.Random(0)
    for _ in range(300):
        condition = random_condition(rng, 2)
        decision = decide(condition)
        for bits in product((0, 1), repeat=5):
            fitting = [
                truth
                for truth, cases in ((True, decision.holds), (False, decision.fails))
                for case in cases
                if all(bits[bit] == value for bit, value in case.items())
            ]
            assert fitting == [bool(evaluate(condition, bits))]


def wide_program(condition, width):
    measure = Measure(tuple(range(width)), tuple(range(width)))
    main = Routine("main", width, (measure, If(condition, (gate("X", 0),))), bit_count=width)
    return nm.compile(Module(main=Entry("main", main)))


@pytest.mark.parametrize("format", FORMATS)
def test_a_wide_equality_exports_and_a_wide_parity_is_refused(format):
    exported(wide_program(op("==", bit_string(range(100)), Const("01" * 50)), 100), format)
    with pytest.raises(nm.CompileError, match="NM-EXPORT-004"):
        nm.export(wide_program(op("^", *map(Bit, range(40))), 40), format)


@pytest.mark.parametrize("format", FORMATS)
def test_measuring_into_the_bit_that_a_branch_tests(format):
    body = (*COINS, If(Bit(0), (gate("H", 0), Measure((0,), (0,)), *FLIP)))
    program, expected = dynamic_program(body)
    if format in ("cirq", "pennylane"):
        with pytest.raises(nm.CompileError, match="NM-EXPORT-005"):
            nm.export(program, format)
    else:
        assert_distribution(counts(exported(program, format), format, "result", 2000), expected)
