"""Mistakes that must get one particular set of codes."""

import pytest

from tests.support.programs import codes, in_main

ADAPTED = """
xor_oracle f(x: QReg<2>, y: QReg<1>) { CCNOT(x[0], x[1], y); }
derive phase_oracle d from xor_oracle f using MinusAncilla<1>;
fn both(a: MinusAncilla<1>, b: MinusAncilla<1>) {}
"""
WITH_CARRIER = """
let q = qreg[2]; let w: CleanAncilla<1> = qreg[1]; let minus = prepare_minus(w);
{} let _w = release_minus(minus);
"""

MISTAKES = {
    "module a; module b;": ["NAME-002"],
    "derive xor_oracle e from phase_oracle f using MinusAncilla<1>;": ["SYNTAX-001"],
    in_main("let q = qreg[2]; let b = measure_all(q); return b[bits_to_int(b)];"): ["COMPTIME-004"],
    in_main("let q = qreg[2]; for i in 1..<3 { let v: QReg<i>= q[0]; }"): ["TYPE-001"],
    in_main(WITH_CARRIER.format("both(minus, minus);"), ADAPTED): ["ORACLE-006", "ADAPTER-005"],
    in_main(WITH_CARRIER.format("d(q, using: minus, clean: q[0]);"), ADAPTED): [
        "ORACLE-007",
        "ADAPTER-004",
    ],
}
ONLY_WHEN_FROZEN = {
    in_main(
        "let c = qreg[3]; let q = qreg[1]; ctrl(c) @ u(q);", "circuit u(q: QReg<1>) {}"
    ): "ORACLE-017",
    in_main(f"return {[1] * 101};"): "COMPTIME-009",
}


@pytest.mark.parametrize("text", MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake(text):
    assert codes(text) == [f"NM-{code}" for code in MISTAKES[text]]


@pytest.mark.parametrize("text", ONLY_WHEN_FROZEN, ids=range(len(ONLY_WHEN_FROZEN)))
def test_a_mistake_under_the_frozen_profile(text):
    assert codes(text) == []
    assert codes(text, profile="frozen") == [f"NM-{ONLY_WHEN_FROZEN[text]}"]
