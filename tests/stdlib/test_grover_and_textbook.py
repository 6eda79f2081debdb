import math

import numpy as np
import pytest
from qiskit import qasm3

import nm_core as nm
from nm_core.artifacts import json_digest
from nm_core.semantics.flatten import gates
from tests.support.programs import codes, counts, in_main, matrix

TEXTBOOK = "use package.algorithms.textbook@0.1;"


def primitive(version, call, width):
    return in_main(
        f"let q = qreg[{width}]; {call}(q);", f"use package.algorithms.grover_primitives@{version};"
    )


@pytest.mark.parametrize(
    ("version", "width"), [*(("0.2", n) for n in range(2, 6)), *(("0.3", n) for n in range(1, 8))]
)
def test_the_primitives_are_their_ideal_matrices(version, width):
    size = 2**width
    mcz, diffusion = (
        matrix(primitive(version, f"{name}<{width}>", width)) for name in ("mcz", "diffusion")
    )
    np.testing.assert_allclose(mcz, np.diag([1] * (size - 1) + [-1]), atol=1e-10)
    np.testing.assert_allclose(diffusion, 2 / size - np.eye(size), atol=1e-10)


@pytest.mark.parametrize(
    ("width", "size", "depth", "sequence"),
    [
        (2, 1, 1, "dc4762e6b8a8"),
        (3, 13, 11, "af0c3a07fb04"),
        (4, 29, 24, "3b340d3e6909"),
        (5, 61, 53, "c141be61e862"),
    ],
)
def test_the_frozen_sequences_angles_and_budgets(width, size, depth, sequence):
    program = nm.compile(primitive("0.2", f"mcz{width}", width), profile="frozen")
    found = [(g.name, g.controls, g.targets, g.angles) for g in gates(program.main.routine.body)]
    assert {(name, len(controls)) for name, controls, _, _ in found} <= {
        ("P", 0),
        ("P", 1),
        ("X", 1),
    }
    assert {abs(a) for *_, angles in found for a in angles} == {
        math.pi / 2 ** (width - 1) if width > 2 else math.pi
    }
    assert json_digest(found)[7:19] == sequence
    assert (
        len(found),
        qasm3.loads(nm.export(program, "qasm3")).decompose(f"mcz{width}").depth(),
    ) == (size, depth)
    diffusion = nm.compile(primitive("0.2", f"diffusion{width}", width)).main.routine
    assert (diffusion.width, diffusion.budget.gates) == (width, size + 4 * width + 1)


def test_the_facade_records_what_it_selected():
    report = nm.compile(primitive("0.2", "diffusion", 4), experimental=True).to_json()
    package = "algorithms.grover_primitives@0.2"
    assert report["specializations"] == [
        {"package": package, "facade": "diffusion", "arguments": (4,), "export": "diffusion4"}
    ]
    assert codes(primitive("0.2", "mcz<1>", 1)) == ["NM-ORACLE-004"]
    assert codes(primitive("0.2", "mcz", 3), experimental=False) == ["NM-ORACLE-001"]


@pytest.mark.parametrize(
    ("width", "profile"), [(2, "frozen"), (4, "frozen"), (5, "frozen"), (7, "full")]
)
def test_grover_follows_the_sine_formula(width, profile):
    version = "0.2" if profile == "frozen" else "0.3"
    oracle = f"""{TEXTBOOK} use package.algorithms.grover_primitives@{version};
    phase_oracle mark(q: QReg<{width}>) {{ within {{ X(q[0]); }} apply {{ mcz(q); }} }}"""
    text = in_main(f"let q = qreg[{width}]; grover<{width}, 2>(q, oracle: mark);", oracle)
    amplitude = matrix(text, profile=profile)[2**width - 2, 0]
    assert amplitude == pytest.approx(math.sin(5 * math.asin(2 ** (-width / 2))))


def query(algorithm, width, body):
    oracle = f"{TEXTBOOK} xor_oracle f(x: QReg<{width}>, out: QReg<1>) {{ {body} }}"
    return in_main(
        f"let x = qreg[{width}]; let out = qreg[1]; return {algorithm}(x, out, oracle: f);", oracle
    )


def test_bernstein_vazirani_and_deutsch_jozsa():
    secret = "CNOT(x[0], out); CNOT(x[98], out); X(out);"
    assert counts(query("bernstein_vazirani", 99, secret), shots=4, profile="frozen") == {
        f"1{'0' * 97}1": 4
    }
    assert counts(query("deutsch_jozsa", 3, "X(out);"), shots=4) == {"000": 4}
    assert "000" not in counts(
        query("deutsch_jozsa", 3, "CNOT(x[0], out); CCNOT(x[1], x[2], out);")
    )
    assert codes(query("bernstein_vazirani", 3, "CCNOT(x[1], x[2], out);")) == ["NM-ORACLE-018"]
    assert codes(query("deutsch_jozsa", 3, "CCNOT(x[1], x[2], out);")) == ["NM-ORACLE-019"]


def test_simon_names_its_own_code_for_an_oracle_that_is_not_square():
    assert codes(query("simon", 3, "")) == ["NM-ORACLE-003", "NM-SIMON-003"]


def test_an_affine_promise_is_decided_far_past_any_table():
    program = nm.compile(
        query("deutsch_jozsa", 99, "CNOT(x[98], out);"), experimental=True, profile="frozen"
    )
    assert [found["promise"] for found in program.to_json()["preconditions"]] == [
        "constant_or_balanced"
    ]
