import pytest

import nm_core as nm
from nm_passes.sidecar.format.expressions import MeasuredBit, Operator, Value, restored, stored
from tests.support.programs import in_main

BIT = MeasuredBit(0)


@pytest.mark.parametrize(
    "expression",
    [
        Operator("==", (Operator("bits", (BIT,)), Value("bit"))),
        Operator("+", (BIT, Value("01"))),
        Operator("int", (BIT,)),
        Operator("%", (BIT, Value(0))),
        Operator("<<", (BIT, Value(2**70))),
        Operator(">>", (BIT, BIT)),
        Operator("index", (Operator("bits", (BIT,)), Value(1))),
        Operator("!", ()),
    ],
)
def test_an_expression_that_cannot_be_evaluated_is_refused(expression):
    with pytest.raises(nm.CompileError, match="NM-ORACLE-012"):
        restored(expression, 1)


def test_what_the_compiler_makes_reads_back():
    body = """let q = qreg[3]; let b = measure_all(q);
    if b == "101" || [b[0] ^ b[1], 1][0] { return err("odd"); }
    return ok((popcount(b) << 2) % 3 - -b[2]);"""
    result = nm.compile(in_main(body)).main.result
    assert restored(stored(result), 3) == result
