"""The branches of strict OpenQASM do what the source's conditions say, and stay small."""

import random
from itertools import product

import pytest

import nm_core as nm
from nm_core.exporting.layout import BitRegister
from nm_core.exporting.strict import Branches
from nm_core.ir import Apply, Bit, Const, Gate, If, Measure, unsigned
from nm_core.semantics.operators import evaluate

BITS = 4


def random_condition(draw):
    number = unsigned(range(BITS) if draw.random() < 0.5 else draw.sample(range(BITS), 2))
    compared = Apply(draw.choice(["==", "!=", "<", ">="]), (number, Const(draw.randrange(8))))
    bit = Bit(draw.randrange(BITS))
    return draw.choice([compared, compared, bit, Apply("||", (bit, compared))])


def random_block(draw, depth):
    ops = []
    for _ in range(draw.randrange(4)):
        if depth and draw.random() < 0.6:
            arms = random_block(draw, depth - 1), random_block(draw, depth - 1)
            ops.append(If(random_condition(draw), *arms))
        elif draw.random() < 0.4:
            ops.append(Measure((draw.randrange(2),), (draw.randrange(BITS),)))
        else:
            ops.append(Gate("P", (0,), (), (draw.random(),)))
    return tuple(ops)


def performed(body, bits):
    """What runs, if measuring wire i always gives i."""
    for op in body:
        if type(op) is If:
            yield from performed(op.body if evaluate(op.condition, bits) else op.otherwise, bits)
            continue
        if type(op) is Measure:
            bits[op.bits[0]] = op.wires[0]
        yield op


@pytest.mark.parametrize("registers", [[], [BitRegister("c", tuple(range(BITS)))]])
def test_nested_branches_that_measure_again_run_the_same_operations(registers):
    for seed in range(150):
        body = random_block(random.Random(seed), 4)
        strict = tuple(Branches(registers).simplified(body))
        for bits in product((0, 1), repeat=BITS):
            assert list(performed(strict, list(bits))) == list(performed(body, list(bits)))


def test_a_long_table_of_cases_grows_with_its_length():
    cases = " else ".join(f"if n == {i} {{ Rz(t, {i}); }}" for i in range(100))
    start = "let q = qreg[7]; let t = qreg[1]; H(q); let n = bits_to_int(measure_all(q));"
    qasm = nm.export(nm.compile(f"fn main() {{ {start} {cases} }}"), "qasm3")
    assert all(f"rz({i}.0)" in qasm for i in range(100))
    assert qasm.count("\n") < 1000


def test_copies_that_multiply_are_refused():
    tests = "".join(f"if b[{2 * i}] == 1 || b[{2 * i + 1}] == 1 {{ " for i in range(30))
    start = "let q = qreg[60]; let t = qreg[1]; let b = measure_all(q);"
    with pytest.raises(nm.CompileError, match="NM-EXPORT-003"):
        nm.export(nm.compile(f"fn main() {{ {start} {tests} X(t); {'}' * 30} }}"), "qasm3")
