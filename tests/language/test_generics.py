import numpy as np
import pytest

import nm_core as nm
from tests.support.programs import codes, counts, in_main, matrix

PARITY = """xor_oracle parity<const N: Int>(x: QReg<N>, out: QReg<1>) {
  for i in 0..<N { CNOT(x[i], out[0]); } }"""
BOTH = """xor_oracle both(x: QReg<2>, out: QReg<1>, w: CleanAncilla<1>) {
  within { CCNOT(x[0], x[1], w[0]); } apply { CNOT(w[0], out[0]); } }"""
QUERY = (
    "algorithm query<const N: Int>(x: QReg<N>, y: QReg<1>, oracle f: XorOracle<N, 1>) { f(x, y); }"
)
ALL = PARITY + BOTH + QUERY
OPENING = "let x = qreg[2]; let y = qreg[1]; let w: CleanAncilla<2> = qreg[2];"


def inferred(generics, widths, sizes):
    declared = ", ".join(f"const {name}: Int" for name in generics)
    parameters = ", ".join(f"r{i}: QReg<{width}>" for i, width in enumerate(widths))
    registers = "".join(f"let r{i} = qreg[{size}];" for i, size in enumerate(sizes))
    call = f"f({', '.join(f'r{i}' for i in range(len(sizes)))});"
    program = nm.check(
        in_main(registers + call, f"circuit f<{declared}>({parameters}) {{}}"), experimental=True
    )
    if not program.ok:
        return program.diagnostics[0].code
    return tuple(program.to_json()["instantiations"][0]["arguments"].values())


@pytest.mark.parametrize(
    ("generics", "widths", "sizes", "expected"),
    [
        ("N", ["N - 1"], [4], (5,)),
        ("N", ["2 * N + 1"], [7], (3,)),
        ("N", ["N / 2"], [3], (6,)),
        ("N", ["2 ** N"], [8], (3,)),
        ("AB", ["A + B", "A - B"], [7, 3], (5, 2)),
        ("AB", ["A * B", "A"], [12, 3], (3, 4)),
        ("N", ["2 * N"], [7], "NM-ORACLE-004"),
        ("N", ["N % 3 + 1"], [2], "NM-ORACLE-004"),
        ("AB", ["A + B"], [7], "NM-ORACLE-004"),
        ("N", ["N", "N"], [2, 3], "NM-ORACLE-004"),
    ],
)
def test_inference_takes_only_a_forced_value(generics, widths, sizes, expected):
    assert inferred(generics, widths, sizes) == expected


def test_a_generic_program_is_its_expansion_by_hand():
    generic = in_main("let x = qreg[3]; let y = qreg[1]; query(x, y, oracle: parity);", ALL)
    by_hand = in_main("let q = qreg[4]; CNOT(q[0], q[3]); CNOT(q[1], q[3]); CNOT(q[2], q[3]);")
    assert np.array_equal(matrix(generic), matrix(by_hand))


def test_each_instantiation_is_one_routine_and_rounds_stay_a_repeat():
    body = """let x = qreg[3]; let y = qreg[1];
    for r in 0..<1000 { parity(x, y); parity<3>(x, y); parity(x[0..1], y); }"""
    module = nm.compile(in_main(body, PARITY), experimental=True).module
    assert [routine.name for routine in module.routines] == ["parity<3>", "parity<2>", "main"]
    (loop,) = module.main.routine.body
    assert (loop.count, len(loop.body)) == (1000, 3)


def test_scratch_follows_its_oracle_through_algorithms():
    two = """algorithm two(x: QReg<2>, y: QReg<1>,
      oracle f: XorOracle<2, 1>, oracle g: XorOracle<2, 1>) {
      query(x, y, oracle: f); g(x, y); }"""
    body = OPENING + "X(x); two(x, y, g: parity, f: both, clean: w[1]); return measure(y);"
    assert counts(in_main(body, ALL + two), shots=2) == {"1": 2}


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("query(x, y);", "ORACLE-003"),
        ("query(x, y, oracle: parity<3>);", "ORACLE-003"),
        ("query(x, y, g: parity);", "ORACLE-003"),
        ("both(x, y);", "ORACLE-003"),
        ("both(x[0], y, w[0]);", "ORACLE-003"),
        ("query<2, 1>(x, y, oracle: parity);", "ORACLE-004"),
        ("query<0 - 2>(x, y, oracle: parity);", "ORACLE-004"),
        ("query(x, x[0], oracle: parity);", "ORACLE-006"),
        ("both(x, y, x[0]);", "ORACLE-007"),
        ("both(w, y, w[0]);", "ORACLE-007"),
        ("let r: QReg<2> = w;", "ORACLE-007"),
        ("let c: CleanAncilla<2> = x;", "ORACLE-007"),
        ("let m = measure_all(w);", "ORACLE-007"),
        ("ctrl(w[0]) @ X(y);", "ORACLE-007"),
        ("let r = qreg[1]; query(x, y, oracle: both, clean: r);", "ORACLE-007"),
        ("query(x, y, oracle: nothing);", "ORACLE-011"),
        ("query(x, y, oracle: query);", "ORACLE-011"),
        ("let f = parity;", "ORACLE-011"),
        ("query(x, y, oracle: both);", "ADAPTER-004"),
        ("query(x, y, oracle: both, clean: w);", "ADAPTER-004"),
        ("query(x, y, oracle: parity, clean: w[0]);", "ADAPTER-004"),
    ],
)
def test_bad_calls(statement, code):
    assert codes(in_main(OPENING + statement, ALL)) == [f"NM-{code}"]


@pytest.mark.parametrize("generics", ["", "<const N: Int>"])
@pytest.mark.parametrize(
    "statement",
    [
        "let m = measure(q[0]);",
        "reset(q);",
        "let r = qreg[1];",
        "sample 5 {}",
        "return;",
        "n = 1;",
        "expect Z(q);",
        "@noise(0.1)",
        "until done {}",
    ],
)
def test_an_oracle_is_gates_only_even_if_nothing_calls_it(generics, statement):
    assert codes(f"phase_oracle f{generics}(q: QReg<1>) {{ {statement} }}") == ["NM-ORACLE-002"]


@pytest.mark.parametrize("kind", ["circuit", "fn"])
def test_what_an_oracle_calls_is_held_to_the_same_rule(kind):
    text = (
        f"{kind} c(q: QReg<1>) {{ reset(q); }} phase_oracle f<const N: Int>(q: QReg<N>) {{ c(q); }}"
    )
    assert "NM-ORACLE-002" in codes(in_main("let q = qreg[1]; c(q); f(q);", text))


def test_a_generic_oracle_is_verified_at_each_instantiation():
    oracle = "phase_oracle f<const N: Int>(q: QReg<1>) { repeat N { S(q); } }"
    assert codes(in_main("let q = qreg[1]; f<2>(q);", oracle)) == []
    program = nm.check(in_main("let q = qreg[1]; f<2>(q);\nf<3>(q);", oracle), experimental=True)
    (found,) = program.diagnostics
    assert found.code == "NM-ORACLE-015"
    assert ("`f<3>` is called here", 4) in [(r.message, r.span.line) for r in found.related]


def test_a_callee_gets_no_credit_for_scratch_that_is_dirty():
    outer = """xor_oracle outer(x: QReg<2>, out: QReg<1>, w: CleanAncilla<1>) implements x == 3 {
      within { X(w); } apply { both(x, out, w); } }"""
    assert codes(BOTH + outer) == ["NM-ORACLE-021"]


def test_recursion_on_a_smaller_argument_is_still_recursion():
    text = "circuit f<const N: Int>(q: QReg<1>) { if N > 0 { f<N - 1>(q); } }"
    assert codes(in_main("let q = qreg[1]; f<2>(q);", text)) == ["NM-ORACLE-010"]


def test_uncalled_definitions_are_checked():
    assert codes("circuit c(q: QReg<1>, a: Angle) { Rz(q[1], 1 / (a - a)); }") == ["NM-TYPE-004"]
    assert codes("circuit c(q: QReg<1>, a: Angle) { Rz(q[0], sqrt(a - 1)); }") == []
    assert codes("circuit c<const N: Int>(q: QReg<N>) { Hadamard(q[M]); }") == ["NM-NAME-001"] * 2
    assert codes("algorithm a(oracle f: XorOracle<1, 1>) requires afine(f) {}") == ["NM-PLUGIN-001"]


def test_the_withdrawn_coercions_do_not_compile():
    assert "NM-ORACLE-011" in codes(in_main(OPENING + "let mark = phase_kickback(both, y);", BOTH))
    from_xor = """phase_oracle from_xor<const N: Int>(
      q: QReg<N>, f: XorOracle<N, 1>, aux: MinusAncilla<1>) { f(q, aux); }"""
    assert codes(from_xor) == ["NM-ORACLE-011"]


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("x == 3", []),
        ("x[0] & x[1]", []),
        ("popcount(x) >> 1", []),
        ("~x == 0", []),
        ("(x + 1) * 5 >> 2 & 4 != 0 || x > 2 ** 5000", []),
        ("x * 2 + (x > 2)", []),
        ("x >= 2", ["NM-ORACLE-021"]),
        ("out == 1", ["NM-TYPE-001"]),
        ("x / 2", ["NM-TYPE-003"]),
        ("3 % x", ["NM-TYPE-003"]),
        ("~(x + 1)", ["NM-TYPE-003"]),
        ("0 < x < 3", ["NM-SYNTAX-001"]),
    ],
)
def test_implements(claim, expected):
    assert codes(BOTH.replace(") {", f") implements {claim} {{", 1)) == expected


def test_both_profiles_give_one_circuit_and_one_identity():
    text = in_main(OPENING + "query(x, y, oracle: both, clean: w[0]); parity(x, y);", ALL)
    full, frozen = (nm.compile(text, experimental=True, profile=p) for p in ("full", "frozen"))
    assert full.main.routine.digest == frozen.main.routine.digest
    assert full.to_json()["oracles"] == frozen.to_json()["oracles"]


def test_an_identity_tells_apart_name_module_arguments_and_function():
    def identity(module="m", name="f", k=0, target="x[K]"):
        oracle = f"xor_oracle {name}<const K: Int>(x: QReg<2>, y: QReg<1>) {{ CNOT({target}, y); }}"
        text = in_main(f"{OPENING} {name}<{k}>(x, y);", f"module {module}; {oracle}")
        return nm.compile(text, experimental=True).to_json()["oracles"][0]["identity"]

    variants = [
        identity(module="n"),
        identity(name="g"),
        identity(k=1, target="x[0]"),
        identity(target="x[1]"),
    ]
    assert len({identity(), *variants}) == 5
    assert identity(target="x[0] /* the same */") == identity()


@pytest.mark.parametrize("dropped", ["if 1 > 2", "if 2 > 1 {} else", "for i in 0..<0"])
def test_names_are_checked_in_code_that_compiling_drops(dropped):
    assert codes(in_main(f"let q = qreg[1]; {dropped} {{ let r = q; X(r[5]); }}")) == []
    assert codes(in_main(f"let q = qreg[1]; {dropped} {{ nope(q); }}")) == ["NM-NAME-001"]


def test_only_a_const_parameter_may_take_a_constants_name():
    assert codes("const N: Int = 2; circuit c<const N: Int>(q: QReg<N>) {}") == []
    assert codes("const N: Int = 2; circuit c(N: QReg<1>) {}") == ["NM-COMPTIME-004"]
