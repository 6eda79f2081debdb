"""A warning where OpenQASM's own phases would change a result or a verdict, and only there."""

import cmath

import numpy as np
import pytest
import qiskit
from qiskit import qasm2
from qiskit.quantum_info import Operator

import nm_core as nm
from tests.support.reading import THREE, TWO, matrix

LIBRARIES = qiskit.__path__[0] + "/qasm/libs/"


def warnings(diagnostics):
    return [d.code for d in diagnostics if d.severity == "warning"]


@pytest.mark.parametrize("gate", qasm2.LEGACY_CUSTOM_INSTRUCTIONS[:-1], ids=lambda gate: gate.name)
def test_the_shift_of_each_gate_is_that_of_its_body_in_qelib1(gate):
    angles = ", ".join(["1", "0.5", "0.7", "1.1"][: gate.num_params])
    operands = ", ".join(f"q[{i}]" for i in range(gate.num_qubits))
    rest = f"qreg q[5]; {gate.name}({angles}) {operands};"
    with open(LIBRARIES + "qelib1.inc") as library:
        by_bodies = Operator(qasm2.loads(library.read() + rest)).data
    shift = nm.compile(TWO + rest).module.shift
    np.testing.assert_allclose(matrix(TWO + rest) * cmath.exp(1j * shift), by_bodies, atol=1e-12)


@pytest.mark.parametrize(
    ("text", "differs"),
    [
        ("U(1, 2, 3) q[0]; u3(1, 2, 3) q[1];", False),
        ("ctrl @ U(1, 2, 3) q[0], q[1];", True),
        ("ctrl @ U(0, 2, 3) q[0], q[1];", False),
        ("ctrl @ u3(1, 2, -2) q[0], q[1];", False),
        ("gate g a { u2(0, pi) a; } negctrl @ g q[0], q[1];", True),
        ("gate g a { U(1, 0, 0) a; z a; inv @ U(1, 0, 0) a; } ctrl @ g q[0], q[1];", False),
        ("ctrl @ pow(4) @ U(pi, 0, pi) q[0], q[1];", False),
        ("gate unused a, b { ctrl @ U(pi, 0, pi) a, b; }", False),
    ],
)
def test_controlled_gates(text, differs):
    program = nm.compile(f"{THREE}qubit[2] q;{text}")
    assert warnings(program.diagnostics) == ["NM-QASM-013"] * differs


@pytest.mark.parametrize(
    ("text", "options", "verdict", "differs"),
    [
        ("U(pi, 0, pi) q[1];", {}, "proved", True),
        ("U(pi, 0, pi) q[1];", {"up_to_global_phase": True}, "proved", False),
        ("U(pi, 0, pi) q[1]; gphase(-pi / 2);", {}, "refuted", True),
        ("U(pi, 0, pi) q[1]; gphase(1);", {}, "refuted", False),
        ("U(pi, 0, pi) q[0];", {}, "refuted", False),
        ("for int i in [1:4] U(pi, 0, pi) q[1];", {}, "proved", False),
    ],
)
def test_verdicts(text, options, verdict, differs):
    found = nm.verify_oracle(f"{THREE}qubit[2] q;{text}", "xor", [0], [1], **options)
    assert (found.verdict, warnings(found.diagnostics)) == (verdict, ["NM-VERIFY-007"] * differs)


def test_half_a_turn_matters_to_a_phase_oracle_only_if_its_function_is_stated():
    text = f"{TWO}qreg q[1]; rz(2 * pi) q[0];"
    assert not warnings(nm.verify_oracle(text, "phase", "q").diagnostics)
    assert warnings(nm.verify_oracle(text, "phase", "q", implements="1").diagnostics)
