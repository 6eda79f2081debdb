"""What a switch, or a name for a number, may not change."""

import json
from itertools import combinations
from pathlib import Path

import pytest

import nm_core as nm
from nm_core.features import FEATURES
from tests.support.programs import in_main

FORMATS = "qasm3", "qiskit", "cirq", "pennylane"
SWITCHES = [chosen for count in range(5) for chosen in combinations(FEATURES, count)]

STABLE = {
    "constants and parameters": """module demo;
    const N: Int = 3; const HALF: Angle = PI / 2;
    param theta: Angle = 0.3; param w: Angle[2] = [0.1, PI / 4];
    circuit layer(q: QReg<N>, a: Angle) { for i in 0..2 { CRy(q[i], q[i + 1], a); } }
    fn main() -> BitVec<N> {
      let q: QReg<N> = qreg[N];
      Ry(q, HALF); layer(q, theta); inverse layer(q, w[1]); repeat 3 { T(q[0]); }
      return measure_all(q);
    }""",
    "feedback": in_main(
        """let q = qreg[2]; H(q[0]); let m = measure(q[0]);
        if m == 1 { X(q[1]); } else { reset(q[1]); }
        barrier(q); return measure_all(q);"""
    ),
    "a fixed package": in_main(
        "let q = qreg[3]; grover3(q); sample 50 { let bits = measure_all(q); }",
        "use package.algorithms.grover@0.2;",
    ),
    "the features' words as names": in_main(
        "let ctrl = qreg[1]; let oracle = qreg[1]; pow(ctrl, oracle); return measure(oracle);",
        "circuit pow(a: QReg<1>, b: QReg<1>) { H(a); CNOT(a, b); }",
    ),
}

WITH_ORACLES = in_main(
    "let q = qreg[3]; grover<3, 2>(q, oracle: mark); return measure_all(q);",
    """use package.algorithms.textbook@0.1;
    phase_oracle mark(q: QReg<3>) { H(q[2]); CCNOT(q[0], q[1], q[2]); H(q[2]); }""",
)


def behaviour(program):
    return {
        "ir": nm.format_ir(program.module),
        "run": json.dumps(nm.run(program, seed=11).to_json()),
        **{name: nm.export(program, name) for name in FORMATS},
    }


def everything(text, features, profile):
    program = nm.compile(text, experimental=features, profile=profile)
    report = program.to_json() | {"features": None}
    return behaviour(program), report, [found.to_json() for found in program.diagnostics]


@pytest.mark.parametrize("profile", ["full", "frozen"])
@pytest.mark.parametrize("name", STABLE)
def test_no_switch_changes_a_byte_of_a_stable_program(name, profile):
    off = everything(STABLE[name], (), profile)
    for features in SWITCHES[1:]:
        assert everything(STABLE[name], features, profile) == off, features


@pytest.mark.parametrize("profile", ["full", "frozen"])
def test_the_later_features_change_no_byte_of_a_program_with_oracles(profile):
    alone = everything(WITH_ORACLES, "genericOracles", profile)
    for feature in FEATURES:
        assert everything(WITH_ORACLES, ("genericOracles", feature), profile) == alone, feature


@pytest.mark.parametrize("profile", ["full", "frozen"])
def test_named_constants_compile_as_their_literals_do(profile):
    template = """{declarations} param w: Angle[{two}] = [0.4, 1.1];
    fn main() {{
      let q: QReg<{six}> = qreg[{six}];
      Ry(q[0], w[1]);
      for i in 0..{five} {{ CNOT(q[i], q[i + 1]); }}
      repeat {two} {{ Rx(q[{two}..{five}], w[0]); }}
      sample {shots} {{ let bits: BitVec<{six}> = measure_all(q[0..{five}]); }}
    }}"""
    literal = template.format(declarations="", two=2, five=5, six=6, shots=300)
    named = template.format(
        declarations="const N: Int = 6; const LAST: Int = N - 1;",
        two="N / 3",
        five="LAST",
        six="N",
        shots="N * (LAST % N) * 10",
    )
    plain = nm.compile(literal, profile=profile)
    folded = nm.compile(named, experimental="comptimeConst", profile=profile)
    assert folded.main.routine.digest == plain.main.routine.digest
    assert nm.run(folded, seed=3).counts == nm.run(plain, seed=3).counts
    assert sum(nm.run(folded).counts.values()) == 300
    assert [nm.export(folded, name) for name in FORMATS] == [
        nm.export(plain, name) for name in FORMATS
    ]


def test_vs_code_offers_each_switch_and_starts_with_it_off():
    manifest = json.loads((Path(__file__).parents[2] / "editors/vscode/package.json").read_text())
    settings = manifest["contributes"]["configuration"]["properties"]
    defaults = {
        name.removeprefix("nm.experimental."): setting["default"]
        for name, setting in settings.items()
        if name.startswith("nm.experimental.")
    }
    assert defaults == dict.fromkeys(FEATURES, False)
