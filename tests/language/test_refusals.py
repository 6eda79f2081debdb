"""Mistakes that must get one particular set of codes."""

import pytest

import nm_core as nm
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


@pytest.mark.parametrize(
    ("statement", "warns"),
    [
        ("repeat 3 { let c = c + measure(q); }", True),
        ("repeat 3 { let c = c + 1; Rz(q, c); }", True),
        ("if measure(q) == 1 { let c = 1; }", True),
        ("if measure(q) == 1 { let c = c + 1; Rz(q, c); }", False),
        ("repeat 3 { let c = 2; Rz(q, c); }", False),
        ("repeat 3 { let d = c + measure(q); }", False),
        ("let c = c + 1;", False),
    ],
)
def test_a_let_that_looks_like_an_update_of_an_outer_name(statement, warns):
    text = in_main(f"let q = qreg[1]; let c = 0; {statement} return c;")
    assert codes(text) == []
    assert codes(text, severity="warning") == ["NM-NAME-005"] * warns


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("H(q[0:2]);", "`..<`"),
        ("if true and false {}", "`&&`"),
        ("if not true {}", "`!`"),
        ("while measure(q[0]) {}", "`repeat`"),
        ("while (true) {}", "`repeat`"),
        ("# a remark", "`//`"),
        ("return (1, 0);", "`[a, b]`"),
        ("Rz(q, PI / 2 ^ 3);", "`**`"),
        ("Rz(PI / 2, q[0]);", "qubits first"),
        ("Rx(q[1], measure(q[0]) * PI);", "branch on it"),
        ("MCX(q[0], q[1]);", "ctrl(controls) @ X"),
    ],
)
def test_another_languages_habit_gets_our_spelling(statement, advice):
    (only,) = nm.check(in_main(f"let q = qreg[2]; {statement}")).diagnostics
    assert advice in only.hint
