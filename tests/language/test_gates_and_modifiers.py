"""Expected matrices come from Qiskit, or from linear algebra on Qiskit's."""

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator

import nm_core as nm
from nm_core.gates import GATES, SPELLINGS
from nm_core.semantics.flatten import gates
from tests.support.programs import codes, in_main, matrix

METHODS = {"I": "id", "CNOT": "cx", "CCNOT": "ccx"}
PAIR = "circuit pair(t: QReg<2>, a: Angle) { H(t[0]); CRy(t[0], t[1], a); T(t[1]); GPhase(a); }"


def pair(angle):
    circuit = QuantumCircuit(2, global_phase=angle)
    circuit.h(0)
    circuit.cry(angle, 0, 1)
    circuit.t(1)
    return Operator(circuit).data


@pytest.mark.parametrize("name", sorted(SPELLINGS.keys() - {"GPhase"}))
def test_each_gate_is_qiskits_with_qubits_first(name):
    base, controls = SPELLINGS[name]
    wires, angles = (
        [2, 0, 1][: controls + GATES[base].targets],
        [0.3, -1.1, 2.5][: GATES[base].angles],
    )
    circuit = QuantumCircuit(3)
    getattr(circuit, METHODS.get(name, name.lower()))(*angles, *wires)
    arguments = ", ".join([*(f"q[{wire}]" for wire in wires), *map(str, angles)])
    assert np.allclose(
        matrix(in_main(f"let q = qreg[3]; {name}({arguments});")), Operator(circuit).data
    )


def flat(body, declarations="", **settings):
    routine = nm.compile(in_main(body, declarations), experimental=True, **settings).main.routine
    return [
        (gate.name, *gate.controls, *gate.targets, *gate.angles) for gate in gates(routine.body)
    ]


def test_gates_apply_across_registers():
    assert flat("let q = qreg[4]; H(q[1..=2]); CNOT(q[0..1], q[2..<4]);") == [
        ("H", 1),
        ("H", 2),
        ("X", 0, 2),
        ("X", 1, 3),
    ]


@pytest.mark.parametrize("spelling", ["adjoint", "inverse", "inv @"])
def test_the_three_adjoints_need_no_feature(spelling):
    text = in_main(f"let q = qreg[2]; {spelling} pair(q, 0.7);", PAIR)
    assert np.allclose(matrix(text, experimental=False), pair(0.7).conj().T)


def test_modifiers_chain_with_exact_phase():
    text = in_main(
        "let q = qreg[4]; ctrl(q[3]) @ inv @ ctrl(q[2]) @ pow(2) @ pair(q[0..1], 0.7);", PAIR
    )
    expected = np.eye(16, dtype=complex)
    expected[12:, 12:] = np.linalg.matrix_power(pair(0.7), -2)
    assert np.allclose(matrix(text), expected)


def test_within_ends_with_the_adjoint_of_its_first_block():
    text = in_main("let q = qreg[2]; within { pair(q, 0.7); } apply { pair(q, 0.2); }", PAIR)
    assert np.allclose(matrix(text), pair(0.7).conj().T @ pair(0.2) @ pair(0.7))


def test_a_global_phase_under_control_is_relative():
    text = in_main("let q = qreg[1]; ctrl(q[0]) @ GPhase(0.4);")
    assert np.allclose(matrix(text, profile="frozen"), np.diag([1, np.exp(0.4j)]))


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("ctrl(q[0..1]) @ X(q[2]);", []),
        ("ctrl(q[0], q[1]) @ GPhase(1);", []),
        ("ctrl(q[0]) @ CNOT(q[1], q[2]);", []),
        ("ctrl(q[0]) @ SWAP(q[1], q[2]);", []),
        ("ctrl(q[0]) @ Tdg(q[1]);", []),
        ("ctrl(q[0..1]) @ Z(q[2]);", ["NM-ORACLE-008"]),
        ("ctrl(q[0]) @ CCNOT(q[1], q[2], q[3]);", ["NM-ORACLE-008"]),
        ("ctrl(q[0]) @ iSWAP(q[1], q[2]);", ["NM-ORACLE-008"]),
        ("ctrl(q[0]) @ pair(q[1..2], 1);", ["NM-ORACLE-008"]),
        ("ctrl(q[0]) @ ctrl(q[1..2]) @ Rx(q[3], 1);", ["NM-ORACLE-017"]),
        ("ctrl(q[0]) @ toffoli(q[1..3]);", ["NM-ORACLE-017"]),
    ],
)
def test_the_frozen_profile_controls_only_the_named_subset(statement, expected):
    toffoli = "circuit toffoli(t: QReg<3>) { ctrl(t[0..1]) @ X(t[2]); }"
    text = in_main(f"let q = qreg[4]; {statement}", PAIR + toffoli)
    assert codes(text, profile="frozen") == expected
    assert codes(text) == []


@pytest.mark.parametrize("power", ["0", "-1", "1 / 2", "0.5", "m", "theta"])
def test_only_positive_integer_powers(power):
    body = f"let q = qreg[1]; let m = measure(q[0]); pow({power}) @ X(q[0]);"
    assert codes(in_main(body, "param theta: Angle = 2;")) == ["NM-ORACLE-009"]


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("CNOT(q[1], q[1]);", "NM-ORACLE-006"),
        ("CNOT(q[0..1], q[1..2]);", "NM-ORACLE-006"),
        ("let view = q[1..2]; CZ(view[1], q[2]);", "NM-ORACLE-006"),
        ("ctrl(q[0], q[0]) @ X(q[1]);", "NM-ORACLE-006"),
        ("ctrl(q[0]) @ ctrl(q[0]) @ X(q[1]);", "NM-ORACLE-006"),
        ("ctrl(q[1]) @ pair(q[0..1], 1);", "NM-ORACLE-005"),
        ("ctrl(2) @ Z(q[2]);", "NM-SYNTAX-001"),
        ("adjoint reset(q[0]);", "NM-TYPE-007"),
        ("within { let r = qreg[1]; } apply {}", "NM-TYPE-007"),
        ("within {} apply { return; }", "NM-TYPE-007"),
    ],
)
def test_ownership_and_unitarity(statement, code):
    assert codes(in_main(f"let q = qreg[3]; {statement}", PAIR)) == [code]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("1 / 2", 0.5),
        ("-PI / 2 ** 2", -np.pi / 4),
        ("PI / (1 << 3)", np.pi / 8),
        ("2 ** -1", 0.5),
        ("PI / 2 ** 1030", np.ldexp(np.pi, -1030)),
        ("2 * asin(sqrt(1 / 4))", np.pi / 3),
        ("1e-3 + 0x10", 16.001),
    ],
)
def test_angles_are_real_arithmetic(written, value):
    ((_, _, found),) = flat(f"let q = qreg[1]; Rz(q[0], {written});")
    assert found == pytest.approx(value, rel=1e-12, abs=0)


@pytest.mark.parametrize("written", ["1 / 0", "1e999", "10 ** 400", "sqrt(-1)", "1 / (1e308 * 10)"])
def test_an_angle_must_be_finite(written):
    assert codes(in_main(f"let q = qreg[1]; Rz(q[0], {written});")) == ["NM-TYPE-006"]


def test_a_long_loop_equals_its_statements_written_out():
    def line(i):
        return f"CP(q[{i}], q[({i} + 3) % 20], -w[{i} % 2] / 2 ** {i}); H(t); GPhase({i} / 7);"

    opening, weights = "let q = qreg[20]; let t = qreg[1];", "param w: Angle[2] = [0.1, PI];"
    written_out = flat(opening + "".join(map(line, range(20))), weights)
    assert flat(f"{opening} for i in 0..<20 {{ {line('i')} }}", weights) == written_out


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("X(q[i + 1]);", "NM-TYPE-004"),
        ("X(q[18 - i]);", "NM-COMPTIME-008"),
        ("CNOT(q[i], q[19]);", "NM-ORACLE-006"),
        ("Rz(q[i], 1 / (i - 19));", "NM-TYPE-006"),
        ("X(q[i / 2]);", "NM-COMPTIME-006"),
    ],
)
def test_a_fault_late_in_a_long_loop_is_reported_once(statement, code):
    assert codes(in_main(f"let q = qreg[20]; for i in 0..<20 {{ {statement} }}")) == [code]


def test_a_private_routine_hides_the_gate_of_its_name():
    own = "circuit T(t: QReg<1>) { X(t); }"
    assert flat("let q = qreg[9]; for i in 0..<9 { T(q[i]); }", own) == [("X", i) for i in range(9)]
    assert codes("pub " + own) == ["NM-NAME-002"]
