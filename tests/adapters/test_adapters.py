import numpy as np
import pytest

import nm_core as nm
from nm_core.semantics.dense import unitary
from tests.support.programs import codes, counts, in_main

DERIVE = "derive phase_oracle mark<const N: Int> from xor_oracle f using MinusAncilla<1>;"
APPLY = "algorithm apply<const N: Int>(q: QReg<N>, oracle g: PhaseOracle<N>) { g(q); }"
PLAIN = "xor_oracle f(x: QReg<2>, out: QReg<1>) { CCNOT(x[0], x[1], out[0]); }"
WITH_SCRATCH = """xor_oracle f(x: QReg<2>, out: QReg<1>, w: CleanAncilla<1>) {
  within { CCNOT(x[0], x[1], w[0]); } apply { CNOT(w[0], out[0]); } }"""
RELEASE = "let storage = release_minus(minus);"


def program(body, source=PLAIN, width=2, end=RELEASE, extra=""):
    opening = f"""let q = qreg[{width}];
    let storage: CleanAncilla<1> = qreg[1]; let w: CleanAncilla<2> = qreg[2];
    let minus = prepare_minus(storage);"""
    return in_main(f"{opening} {body} {end}", f"{source} {DERIVE} {APPLY} {extra}")


@pytest.mark.parametrize(
    ("body", "function"),
    [
        ("", lambda x: 0),
        ("X(out);", lambda x: 1),
        ("for i in 0..<4 { CNOT(x[i], out[0]); }", lambda x: x.bit_count() % 2),
        ("CCNOT(x[0], x[3], out[0]); CNOT(x[1], out[0]);", lambda x: (x & 9 == 9) ^ (x >> 1 & 1)),
    ],
)
def test_every_basis_input_gets_its_sign_and_the_carrier_back(body, function):
    source = f"xor_oracle f(x: QReg<4>, out: QReg<1>) {{ {body} }}"
    text = program("apply(q, oracle: mark, using: minus);", source, width=4)
    compiled = nm.compile(text, experimental=True, profile="frozen")
    main = compiled.main.routine
    expected = np.zeros((2**main.width, 16))
    expected[:16] = np.diag([(-1) ** function(x) for x in range(16)])
    np.testing.assert_allclose(unitary(main.body, main.width)[:, :16], expected, atol=1e-12)
    assert compiled.proofs["mark<4>"].tier == "exhaustive"


USE = "apply(q, oracle: mark, using: minus);"


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("002", program(USE, PLAIN.replace("out: QReg<1>", "out: QReg<2>"))),
        ("002", program(USE, "phase_oracle f(q: QReg<2>) { Z(q[0]); }")),
        ("003", program("apply(q, oracle: mark);")),
        ("003", program("apply(q, oracle: mark, using: w[0]);")),
        ("003", program("apply(q, oracle: mark, using: q[0]);")),
        ("003", program("apply(q, oracle: mark, using: minus, using: minus);")),
        (
            "003",
            program("apply(q, oracle: z, using: minus);", extra="phase_oracle z(q: QReg<2>) {}"),
        ),
        ("004", program(USE, WITH_SCRATCH)),
        ("004", program("apply(q, oracle: mark, using: minus, clean: w[0]);")),
        ("004", program("apply(q, oracle: mark, using: minus, clean: w);", WITH_SCRATCH)),
        ("004", program("apply(q, oracle: mark, using: minus, clean: storage);", WITH_SCRATCH)),
        ("005", program(USE, end="")),
        ("005", program("H(minus);")),
        ("005", program("H(minus[0]);")),
        ("005", program("let m = measure(minus);")),
        ("005", program("let alias = minus;")),
        ("005", program("let again = prepare_minus(storage);")),
        ("005", program(RELEASE + USE, end="")),
        ("005", program(RELEASE)),
        ("005", program("return minus;", end="")),
        ("005", program("if measure(q[0]) == 1 { return; }")),
        ("005", program("if measure(q[0]) == 1 { let s = release_minus(minus); }")),
        ("005", program("repeat 2 { let m = prepare_minus(w[0]); }")),
        (
            "005",
            program(
                "end(minus);", extra="fn end(m: MinusAncilla<1>) { let s = release_minus(m); }"
            ),
        ),
        ("006", program(USE, PLAIN.replace("; }", "; GPhase(PI); }"))),
        ("006", program(USE, PLAIN.replace("; }", "; GPhase(0.001); }"))),
        (
            "006",
            program(
                USE[:-2] + ", clean: w[0]);",
                WITH_SCRATCH.replace(
                    "within { CCNOT(x[0], x[1], w[0]); }", "CNOT(x[0], w[0]); within {}"
                ),
            ),
        ),
        ("008", program("adjoint mark(q, using: minus);")),
        ("008", program("pow(2) @ apply(q, oracle: mark, using: minus);")),
        (
            "008",
            program(
                "twice(q, oracle: mark, using: minus);",
                extra="algorithm twice(q: QReg<2>, oracle g: PhaseOracle<2>) { pow(2) @ g(q); }",
            ),
        ),
        ("008", program("", extra="phase_oracle outer(q: QReg<2>) { mark(q); }")),
        (
            "008",
            program(
                "", extra="derive phase_oracle again from xor_oracle mark using MinusAncilla<1>;"
            ),
        ),
    ],
)
def test_misuse_is_refused(code, text):
    assert f"NM-ADAPTER-{code}" in codes(text)


@pytest.mark.parametrize(
    "text",
    [
        program(
            "repeat 3 { let m = prepare_minus(w[0]); mark(q, using: m); let s = release_minus(m); }"
        ),
        program("apply(q, oracle: mark<2>, clean: w[1], using: minus);", WITH_SCRATCH),
        program(
            "lend(q, minus);",
            extra="fn lend(q: QReg<2>, m: MinusAncilla<1>) { mark(q, using: m); }",
        ),
        program(RELEASE + "let minus = prepare_minus(storage);" + USE),
    ],
)
def test_balanced_uses_compile(text):
    assert codes(text) == []


def test_a_source_that_is_not_unitary_is_no_oracle():
    assert "NM-ORACLE-002" in codes(
        program(USE, "xor_oracle f(x: QReg<2>, out: QReg<1>) { reset(out); }")
    )


def standard(name, width, call):
    uses = "use package.algorithms.oracle_adapters@0.1; use package.algorithms.textbook@0.1;"
    body = f"""let q = qreg[{width}]; let s: CleanAncilla<1> = qreg[1];
    let minus = prepare_minus(s);
    {call.replace("NAME", name)} let s = release_minus(minus); return measure_all(q);"""
    return in_main(body, uses)


def test_the_standard_adapters_at_a_width_past_the_matrix():
    wide = standard("parity_phase", 300, "H(q); NAME(q, using: minus); H(q);")
    assert counts(wide, shots=10) == {"1" * 300: 10}
    assert nm.compile(wide, experimental=True).proofs["parity_phase<300>"].tier == "symbolic"
    search = counts(standard("all_ones_phase", 8, "grover<8, 12>(q, oracle: NAME, using: minus);"))
    assert search["1" * 8] >= 1020


def test_the_frozen_ceiling_counts_data_carrier_and_scratch():
    call = "NAME(q, using: minus);"
    assert codes(standard("parity_phase", 4, call), profile="frozen") == []
    assert codes(standard("parity_phase", 5, call), profile="frozen") == ["NM-ADAPTER-007"]


def test_an_adapter_can_give_its_source_other_const_arguments():
    derived = """use package.algorithms.oracle_adapters@0.1;
    derive phase_oracle pairs<const K: Int> from xor_oracle parity<2 * K> using MinusAncilla<1>;"""
    compiled = nm.compile(
        derived + standard("pairs", 4, "NAME(q, using: minus);"), experimental=True
    )
    assert set(compiled.proofs) == {"parity<4>", "pairs<2>"}


def test_the_feature_changes_nothing_in_a_program_without_adapters():
    text = in_main(
        "let q = qreg[2]; apply(q, oracle: z);", APPLY + "phase_oracle z(q: QReg<2>) { Z(q[0]); }"
    )
    without, with_it = (
        nm.compile(text, experimental=on) for on in ("genericOracles", "oracleAdapters")
    )
    assert without.main.routine.digest == with_it.main.routine.digest
    assert without.to_json()["oracles"] == with_it.to_json()["oracles"]


def test_a_cached_adapter_is_not_proved_again():
    compiler = nm.Compiler(proof_cache={})
    first, second = (compiler.compile(program(USE), experimental=True) for _ in range(2))
    assert first.proofs["mark<2>"] is second.proofs["mark<2>"]
