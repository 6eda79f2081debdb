import pytest

import nm_core as nm
from tests.support.programs import codes, counts, in_main


def folded(expression, **settings):
    program = nm.compile(
        f"const B: Int = 6; const N: Int = {expression};", experimental=True, **settings
    )
    return program.module.folded[-1]


@pytest.mark.parametrize("profile", ["full", "frozen"])
@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2 + 3 * B", 20),
        ("(2 + 4) / -B", -1),
        ("-7 % 3", -1),
        ("7 % -3", 1),
        ("B - 2 - 1", 3),
        ("9007199254740991", 2**53 - 1),
    ],
)
def test_the_closed_grammar(expression, value, profile):
    assert folded(expression, profile=profile).value == value


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2 ** 3 ** 2", 512),
        ("-2 ** 2", -4),
        ("1 << 2 + 1", 8),
        ("B & 3 | 8 ^ 1", 11),
        ("B >> 1 == 3", 1),
        ("B > 9 && 1 / 0", 0),
        ("!0 + 1", 2),
        ("- -1", 1),
    ],
)
def test_the_full_grammar(expression, value):
    assert folded(expression).value == value
    assert codes(f"const B: Int = 6; const N: Int = {expression};", profile="frozen") == [
        "NM-COMPTIME-002"
    ]


def test_the_source_expression_is_kept():
    record = folded("B * (B -  1)")
    assert (record.name, record.expression, record.references) == ("N", "B * (B -  1)", ("B",))


def test_every_structural_position_takes_an_expression():
    text = """const N: Int = 2; param w: Angle[N + 1] = [1, 2, 3];
    fn main() {
      let q: QReg<N * 2> = qreg[N + N];
      repeat N + 1 { X(q[0]); }
      for i in N - 1..N + 1 { X(q[i]); }
      sample N * 5 { let bits: BitVec<N + 1> = measure_all(q[N - 2..N * 1]); }
    }"""
    assert counts(text) == {"111": 10}
    found = {
        record.position: record.value
        for record in nm.compile(text, experimental=True).module.folded
    }
    assert found == {
        "const": 2,
        "Angle": 3,
        "QReg": 4,
        "qreg": 4,
        "repeat": 3,
        "for-start": 1,
        "for-end": 3,
        "sample": 10,
        "BitVec": 3,
        "slice-start": 0,
        "slice-end": 2,
    }
    assert set(codes(text, experimental=False)) == {"NM-COMPTIME-001"}


def test_a_literal_constant_and_loop_offsets_need_no_feature():
    text = in_main(
        "let q = qreg[N]; for i in 0..2 { X(q[i + 1]); } return measure_all(q);",
        "const N: Int = 3;",
    )
    assert counts(text, shots=1, experimental=False) == {"011": 1}
    off, on = (nm.compile(text, experimental=flag).main.routine.digest for flag in (False, True))
    assert off == on


@pytest.mark.parametrize(
    ("declarations", "size", "code"),
    [
        ("", "1.5", "002"),
        ("", "~1", "002"),
        ("", "K", "003"),
        ("const K: Int = K + 1;", "K", "003"),
        ("const K = 2;", "K", "004"),
        ("const K: Angle = 2;", "K", "004"),
        ("param K: Int = 2;", "K", "004"),
        ("", "PI", "004"),
        ("", "m", "004"),
        ("", "1 % 0", "005"),
        ("", "7 / 2 * 2", "006"),
        ("", "9 ** 9 ** 9 ** 9", "007"),
        ("", "1 << 10 ** 30", "007"),
        ("", "9" * 2000, "007"),
        ("", "9" * 9000, "007"),
        ("", "0", "008"),
        ("", "1 - 2", "008"),
        ("", "10 ** 6 + 1", "009"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_sizes(declarations, size, code):
    body = f"let p = qreg[1]; let m = measure(p[0]); let q = qreg[{size}]; H(q);"
    assert codes(in_main(body, declarations)) == [f"NM-COMPTIME-{code}"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("const N: Int = 9007199254740991 + 1 - 1;", "007"),
        (in_main("let q = qreg[101];"), "009"),
        (f"param w: Angle[33] = [{'0, ' * 33}];", "009"),
        (in_main("let q = qreg[1]; let r = collect<4097> { return measure_all(q); };"), "009"),
    ],
)
def test_the_frozen_limits(text, code):
    assert codes(text, profile="frozen") == [f"NM-COMPTIME-{code}"]
    assert codes(text) == []


def gate_count(text, **settings):
    return nm.compile(text, experimental=True, **settings).main.routine.budget.gates


@pytest.mark.parametrize(
    ("kind", "bounds", "iterations"),
    [
        ("fn", "0..3", 3),
        ("circuit", "0..3", 3),
        ("circuit", "0..=3", 4),
        ("algorithm", "0..3 - 1", 3),
        ("algorithm", "0..0 - 1", 0),
        ("algorithm", "1..<3", 2),
        ("fn", "5..<2", 0),
    ],
)
def test_what_a_range_means(kind, bounds, iterations):
    callee = f"{kind} f(q: QReg<1>) {{ for i in {bounds} {{ Rz(q[0], i); }} }}"
    assert gate_count(in_main("let q = qreg[1]; f(q);", callee)) == iterations


def test_a_bare_range_in_an_algorithm_is_only_a_warning_when_frozen():
    text = in_main("let q = qreg[1]; f(q);", "algorithm f(q: QReg<1>) { for i in 0..3 { X(q); } }")
    assert codes(text) == codes(text, "warning", profile="frozen") == ["NM-SYNTAX-003"]
    assert gate_count(text, profile="frozen") == 4
    generic = "circuit f<const N: Int>(q: QReg<1>) { for i in 0..N - 1 { X(q); } }"
    assert codes(generic, profile="frozen") == ["NM-SYNTAX-003"]


def test_the_loop_cap_never_changes_an_oracle():
    loop = "repeat 34 { Z(q[0]); }"
    called = f"circuit c(q: QReg<1>) {{ {loop} }} circuit d(q: QReg<1>) {{ c(q); }}"
    assert gate_count(in_main("let q = qreg[1]; d(q);", called), profile="frozen") == 32
    assert codes(called + "phase_oracle f(q: QReg<1>) { d(q); }", profile="frozen") == [
        "NM-COMPTIME-009"
    ]
    own = in_main("let q = qreg[1]; f(q);", f"phase_oracle f(q: QReg<1>) {{ {loop} }}")
    assert gate_count(own, profile="frozen") == 34


TURNS = """param theta: Angle = LATER; param w: Angle[2] = [0, theta]; const LATER: Angle = 0;
fn main() { let q = qreg[2]; Rx(q[0], w[0]); Rx(q[1], w[1]); return measure_all(q); }"""


@pytest.mark.parametrize(
    ("params", "key"),
    [
        ({}, "00"),
        ({"theta": "PI"}, "01"),
        ({"w": "PI, 0"}, "10"),
        ({"w": [3.141592653589793] * 2}, "11"),
    ],
)
def test_parameters_can_be_overridden(params, key):
    assert counts(TURNS, shots=5, params=params) == {key: 5}


@pytest.mark.parametrize(
    "params", [{"thetta": 1}, {"theta": "1 +"}, {"theta": float("nan")}, {"w": [1]}]
)
def test_a_bad_override_is_an_error(params):
    assert len(codes(TURNS, params=params)) == 1


def test_an_override_applies_before_verification():
    text = "param a: Angle = PI; phase_oracle f(q: QReg<1>) { P(q[0], a); }"
    assert codes(text) == []
    assert codes(text, params={"a": 3}) == ["NM-ORACLE-015"]
