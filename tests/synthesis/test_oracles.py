"""Synthesised oracles, run gate by gate against Python's own arithmetic."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nm_core as nm
from nm_core.semantics.flatten import gates
from nm_passes.estimating import estimate
from nm_passes.formatting import format_text
from nm_passes.synthesis import synthesise, synthesise_cnf, synthesise_table


def value_at(oracle, x):
    """Also checks that the input is kept and the scratch left clean."""
    state, sign = x, 0
    for gate in gates(oracle.program.module.oracles[0].body):
        fires = all(state >> wire & 1 for wire in gate.controls)
        if gate.name == "X":
            state ^= fires << gate.targets[0]
        else:
            assert gate.name in ("Z", "GPhase")
            sign ^= fires and all(state >> wire & 1 for wire in gate.targets)
    value, kept = divmod(state, 1 << oracle.inputs)
    assert kept == x
    assert value >> oracle.outputs == 0
    return int(sign) if oracle.kind == "phase" else value


def assert_uses_all_its_scratch(oracle):
    written = set(re.findall(r"CCNOT\(.*, w\[(\d+)\]\)", oracle.source))
    assert written == set(map(str, range(oracle.scratch)))
    assert ("CleanAncilla" in oracle.source) == bool(oracle.scratch)
    statements = re.sub(r"//.*", "", oracle.source)
    assert all(statements.count(f"w[{k}]") > 1 for k in range(oracle.scratch))


def combined(children):
    operators = st.sampled_from(["+", "-", "*", "&", "|", "^", "<", "<=", "==", "!="])
    return st.builds(
        lambda a, operator, b: tuple(f"({a[i]} {operator} {b[i]})" for i in (0, 1)),
        children,
        operators,
        children,
    )


# Each is N/M text, and Python text for the same value.
EXPRESSIONS = st.recursive(
    st.sampled_from(
        [
            ("x", "x"),
            ("x[0]", "(x & 1)"),
            ("x[1..3]", "(x >> 1 & 7)"),
            ("~x[3..<6]", "(7 - (x >> 3))"),
            ("popcount(x)", "x.bit_count()"),
            ("(x % 5)", "(x % 5)"),
            ("3", "3"),
            ("22", "22"),
        ]
    ),
    combined,
    max_leaves=5,
)


@given(EXPRESSIONS, st.integers(0, 4))
def test_an_expression_is_computed(expression, outputs):
    text, python = expression
    oracle = synthesise(text, 6, "f", outputs or None, phase=not outputs)
    for x in range(64):
        value = eval(python, {"x": x})
        assert value_at(oracle, x) == (value % 2**outputs if outputs else bool(value))
    assert format_text(oracle.source) == oracle.source
    assert oracle.toffoli_count == estimate(oracle.program).total.toffoli_count
    assert_uses_all_its_scratch(oracle)


@given(st.integers(1, 6), st.integers(0, 3), st.integers(0, 1000))
def test_a_table_is_computed(inputs, outputs, seed):
    draw = random.Random(seed).getrandbits
    values = [draw(outputs or 1) for _ in range(2**inputs)]
    oracle = synthesise_table(values, "f", outputs=outputs or None, phase=not outputs)
    assert [value_at(oracle, x) for x in range(2**inputs)] == values
    assert "implements" in oracle.source
    assert_uses_all_its_scratch(oracle)


@given(st.lists(st.lists(st.integers(-5, 5).filter(bool), max_size=4), max_size=8), st.booleans())
def test_a_formula_is_computed(clauses, phase):
    lines = [f"p cnf 5 {len(clauses)}", *(" ".join(map(str, [*clause, 0])) for clause in clauses)]
    oracle = synthesise_cnf("\n".join(lines), "f", phase=phase)
    for x in range(32):
        holds = all(any((x >> abs(v) - 1 & 1) == (v > 0) for v in clause) for clause in clauses)
        assert value_at(oracle, x) == holds
    assert "implements" in oracle.source


@pytest.mark.parametrize("n", [12, 24, 48, 96])
def test_a_sum_and_comparison_is_linear_in_its_width(n):
    oracle = synthesise(f"x[0..<{n}] + x[{n}..<{2 * n}] < x[{2 * n}..<{3 * n}]", 3 * n, "f")
    cost = estimate(oracle.program).total
    assert cost.toffoli_count <= 4 * n + 1
    assert cost.gates <= 25 * n
    assert "within {" in oracle.source
    draw = random.Random(n).getrandbits
    for step in (-1, 0, 1):
        a, b = draw(n - 1), draw(n - 1)
        assert value_at(oracle, a | b << n | (a + b + step) << 2 * n) == (step == 1)


def test_long_xors_are_formed_in_place():
    small, large = (synthesise("popcount(x)", n, "f", outputs=9).program for n in (64, 256))
    assert estimate(large).total.gates <= 4.5 * estimate(small).total.gates


@pytest.mark.parametrize(
    ("expression", "scratch", "toffolis"),
    [
        ("popcount(x) % 2", 0, 0),
        ("x[0] & x[1] ^ x[2] & x[3]", 0, 2),
        ("x == 9", 2, 5),
        ("x[0] && (!x[0] || !x[1])", 0, 1),
        ("x % 3 == 0 && x < 4", 1, 3),
        ("x == 3 && x == 5", 0, 0),
        ("(x[0] & x[1] & x[2] ^ x[3]) ^ (x[0] & x[1] & x[2] ^ x[0])", 0, 0),
    ],
)
def test_nothing_needless_is_computed(expression, scratch, toffolis):
    oracle = synthesise(expression, 4, "f")
    assert (oracle.scratch, oracle.toffoli_count) == (scratch, toffolis)


def test_the_source_stands_alone_and_a_change_to_it_is_refuted():
    source = synthesise("x[0..<8] + x[8..<16] > 300", 16, "f").source
    assert list(nm.compile(source, experimental="genericOracles").proofs) == ["f"]
    changed = nm.check(re.sub(r"CCNOT.*", "", source, count=1), experimental=True)
    assert "NM-ORACLE-021" in [found.code for found in changed.diagnostics]


def test_a_comment_in_the_expression_swallows_nothing():
    oracle = synthesise("x[0] /* { } */ & // the first\n x[1] // } fn main() {", 2, "çarpım")
    assert "çarpım(x: QReg<2>, out: QReg<1>) implements x[0] & x[1] {" in oracle.source
    assert oracle.program.module.main is None


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        *(
            (("x", 2, name), "NM-SYNTH-001")
            for name in ("", "1f", "fn", "H", "main", "f() {} fn g")
        ),
        (("x", 0, "f"), "NM-SYNTH-002"),
        (("x", 10**9, "f"), "NM-SYNTH-002"),
        (("x", 2, "f", 0), "NM-SYNTH-002"),
        (("x", 2, "f", 1, True), "NM-SYNTH-002"),
        (("x * x", 400, "f", 400), "NM-SYNTH-003"),
        (("x {} fn main() {}", 2, "f"), "NM-SYNTAX-001"),
        (("", 2, "f"), "NM-SYNTAX-001"),
        (("y", 2, "f"), "NM-NAME-001"),
    ],
)
def test_a_bad_request_is_refused(arguments, code):
    with pytest.raises(nm.CompileError) as refusal:
        synthesise(*arguments)
    assert [found.code for found in refusal.value.diagnostics] == [code]
