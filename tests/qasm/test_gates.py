"""Gates, definitions and modifiers, against Qiskit's loaders and each framework's writer."""

import cirq
import numpy as np
import pennylane as qml
import pytest
from qiskit import QuantumCircuit, qasm2, qasm3, transpile
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator

import nm_core as nm
from nm_core import ir
from nm_passes.parse.qasm.interpreter.standard import LIBRARIES
from tests.support.reading import THREE, TWO, assert_matrix, matrix, read, refusal

LEGACY = qasm2.LEGACY_CUSTOM_INSTRUCTIONS


def call(name, angles, qubits):
    values = ", ".join(["2", "-1.1", "pi/3", "7.5"][:angles])
    operands = ", ".join(f"q[{i}]" for i in reversed(range(qubits)))
    return f"{name}{f'({values})' * bool(angles)} {operands};"


def assert_as_qiskit(text):
    is_old = text.startswith(TWO)
    loaded = qasm2.loads(text, custom_instructions=LEGACY) if is_old else qasm3.loads(text)
    assert_matrix(text, Operator(loaded).data)


def assert_up_to_phase(text, expected):
    assert cirq.allclose_up_to_global_phase(matrix(text), expected, atol=1e-8)


@pytest.mark.parametrize("gate", LEGACY, ids=lambda gate: gate.name)
def test_each_gate_of_version_two(gate):
    declared = "opaque delay(t) a;" * (gate.name == "delay")
    assert_as_qiskit(
        f"{TWO}{declared}qreg q[5];{call(gate.name, gate.num_params, gate.num_qubits)}"
    )


@pytest.mark.parametrize("name", [*LIBRARIES["stdgates.inc"], "U"])
def test_each_gate_of_version_three_bare_and_modified(name):
    gate = LIBRARIES["stdgates.inc"]["u3" if name == "U" else name]
    assert_as_qiskit(f"{THREE}qubit[5] q;{call(name, gate.angles, gate.qubits)}")
    modified = call(f"negctrl @ ctrl @ inv @ {name}", gate.angles, gate.qubits + 2)
    assert_as_qiskit(f"{THREE}qubit[5] q;{modified}")


@pytest.mark.parametrize(
    "statements",
    [
        "gphase(0.3); ctrl @ gphase(0.4) q[1]; negctrl(2) @ gphase(1) q[0], q[2];",
        "gate g(a) b, c { rx(a/2) b; cx b, c; gphase(-a); } negctrl @ g(0.3) q[2], q[0], q[1];",
        "gate g a, b { h a; cs_ a, b; } pow(-3) @ g q[0], q[1]; pow(0) @ g q[1], q[2];",
        "pow(0.5) @ x q[0]; pow(0.3) @ y q[1]; pow(-0.25) @ h q[2]; pow(0.5) @ cz q[0], q[1];",
        "pow(0.5) @ rz(1.0) q[0]; ctrl @ pow(1.5) @ s q[0], q[1];",
        "qubit[3] r; h q; cx q, r; cz q[0], r;",
    ],
)
def test_modifiers_definitions_and_broadcasts(statements):
    assert_as_qiskit(f"{THREE}gate cs_ a, b {{ ctrl @ s a, b; }} qubit[3] q;{statements}")


@pytest.mark.parametrize(
    "angle",
    [
        "-3 * pi / 4",
        "1/2",
        "-2^2",
        "2^-1",
        "2^3^0.5",
        "-pi*-0.25",
        "3*pi/4",
        "1-2-3",
        "ln(2)*sqrt(.5e1)",
        "1e-3",
    ],
)
def test_angles_of_version_two(angle):
    assert_as_qiskit(f"{TWO}qreg q[1]; rz({angle}) q[0]; ry ( {angle} ) q [ 0 ] ;")


def test_a_files_own_rzz_takes_qiskits_phase_in_version_two_only():
    rest = "gate rzz(t0) a, b { cx a, b; u1(t0) b; cx a, b; } qreg q[2]; rzz(0.3) q[0], q[1];"
    assert_as_qiskit(TWO + rest)
    assert_as_qiskit(THREE + rest)
    assert not np.allclose(matrix(TWO + rest), matrix(THREE + rest))


def test_a_different_gate_under_a_standard_name_is_refused():
    assert refusal(TWO + "gate swap a, b { cx a, b; }").code == "NM-QASM-004"
    assert_matrix(TWO + "gate swap a { z a; } qreg q[1]; swap q;", np.diag([1, -1]))


def test_the_new_keywords_are_names_in_version_two():
    assert_as_qiskit(TWO + "gate inv(angle) in { rx(angle) in; } qreg input[1]; inv(1) input;")


@pytest.mark.parametrize("seed", range(6))
def test_what_qiskit_writes(seed):
    circuit = random_circuit(5, 6, seed=seed)
    circuit.mcx([0, 1, 2, 3], 4, ctrl_state=5)
    for text in (qasm2.dumps(circuit), qasm3.dumps(circuit)):
        assert_up_to_phase(text, Operator(circuit).data)


def test_physical_qubits_keep_their_numbers():
    circuit = QuantumCircuit(2)
    circuit.cx(0, 1)
    placed = transpile(circuit, coupling_map=[[0, 1], [2, 1]], initial_layout=[2, 1])
    assert "$2" in qasm3.dumps(placed)
    assert_matrix(qasm3.dumps(placed), Operator(placed).data)


@pytest.mark.parametrize("version", ["2.0", "3.0"])
def test_what_cirq_writes(version):
    q = cirq.LineQubit.range(4)
    circuit = cirq.testing.random_circuit(q, 12, 0.9, random_state=1)
    circuit += [cirq.X(q[0]) ** -0.5, cirq.CCZ(*q[1:]), cirq.FSimGate(0.3, 0.2)(*q[:2])]
    text = circuit.to_qasm(version=version)
    assert_up_to_phase(text[text.index("OPENQASM") :], circuit.unitary(q[::-1]))


def test_what_pennylane_writes_with_its_own_sign_of_gphase():
    script = qml.tape.QuantumScript([qml.SX(0), qml.CY([0, 1]), qml.GlobalPhase(0.3)])
    text = qml.to_openqasm(script, measure_all=False)
    assert_matrix(text, qml.matrix(script, wire_order=[1, 0]))


def test_our_own_export_reads_back():
    original = random_circuit(5, 8, seed=3)
    original.global_phase = 0.4
    assert_matrix(nm.export(nm.compile(original), "qasm3"), Operator(original).data)


def test_the_hierarchy_is_kept():
    text = """gate g(a) b { rx(a) b; } qubit[2] q;
    g(1) q[0]; g(1.0) q[1]; g(2) q[0];
    for int i in [1:1000000] { negctrl @ g(1) q[0], q[1]; }"""
    first, second, third, loop = read(THREE + text).body
    assert first.routine is second.routine
    assert (first.routine.name, third.routine.name, third.routine.origin.name) == ("g", "g#2", "g")
    assert (type(loop), loop.count, type(loop.body[0])) == (ir.Repeat, 10**6, ir.Within)
    assert (second.span.line, second.span.text) == (4, "g(1.0) q[1];")
