import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import (
    AnnotatedOperation,
    ControlModifier,
    Gate,
    InverseModifier,
    Parameter,
    PowerModifier,
    library,
)
from qiskit.circuit.classical import expr
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator, SparsePauliOp, random_clifford, random_unitary

import nm_core as nm
from nm_core import ir
from tests.support.reading import assert_matrix, counts, read, refusal

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::scipy.sparse.SparseEfficiencyWarning"
)

STANDARD = {
    name: gate.base_class(*[0.3, -1.1, 2.5, 7.1][: len(gate.params)])
    for name, gate in library.get_standard_gate_name_mapping().items()
    if isinstance(gate, Gate)
}


def holding(operation):
    circuit = QuantumCircuit(operation.num_qubits)
    circuit.append(operation, circuit.qubits[::-1])
    return circuit


def assert_read(circuit):
    assert_matrix(circuit, Operator(circuit).data)


@pytest.mark.parametrize("name", STANDARD)
def test_each_standard_gate_bare_inverted_and_controlled(name):
    gate = STANDARD[name]
    assert_read(holding(gate))
    assert_read(holding(gate.inverse(annotated=True)))
    for annotated in (False, True):
        assert_read(holding(gate.control(1, ctrl_state=0, annotated=annotated)))
        assert_read(holding(gate.control(2, ctrl_state=2, annotated=annotated)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: library.MCXGate(5, ctrl_state=9),
        lambda: library.MCPhaseGate(0.4, 3, ctrl_state=1),
        lambda: library.MCXVChain(3, dirty_ancillas=False),
        lambda: library.MCXVChain(3, dirty_ancillas=False).control(1, annotated=False),
        lambda: library.MCXRecursive(5),
        lambda: library.C4XGate(),
        lambda: library.MCMTGate(library.HGate(), 2, 2, ctrl_state=1),
        lambda: library.CUGate(0.1, 0.2, 0.3, 0.4, ctrl_state=0),
        lambda: library.QFTGate(4),
        lambda: library.ModularAdderGate(2),
        lambda: library.HalfAdderGate(2),
        lambda: library.IntegerComparatorGate(3, 5),
        lambda: library.PhaseOracleGate("a & ~b | c"),
        lambda: library.BitFlipOracleGate("a ^ b & c"),
        lambda: library.AndGate(3, [1, -1, 0]),
        lambda: library.PermutationGate([2, 0, 3, 1]),
        lambda: library.LinearFunction([[1, 1, 0], [0, 1, 1], [0, 0, 1]]),
        lambda: library.DiagonalGate(np.exp(1j * np.arange(8) ** 2)),
        lambda: library.PauliGate("XYZ"),
        lambda: library.PauliEvolutionGate(SparsePauliOp(["XZ", "II"], [0.5, 0.2]), 0.3),
        lambda: library.StatePreparation([0.6, 0, 0, 0.8j]),
        lambda: library.UnitaryGate(np.eye(8)[[3, 1, 7, 0, 2, 6, 5, 4]] * 1j),
        lambda: library.UnitaryGate(random_unitary(2, seed=1)).control(2, annotated=False),
        lambda: library.UnitaryGate(random_unitary(8, seed=2)),
        lambda: random_clifford(3, seed=1),
    ],
)
def test_library_gates(make):
    assert_read(holding(make()))


@pytest.mark.parametrize("seed", range(5))
def test_nested_definitions_keep_their_global_phases(seed):
    inner = random_circuit(3, 3, seed=seed)
    inner.global_phase = 0.7
    middle = QuantumCircuit(4, global_phase=-0.2)
    middle.append(inner.to_gate().control(1, ctrl_state=0, annotated=False), [2, 0, 3, 1])
    middle.append(inner.to_gate().inverse(), [3, 1, 0])
    changes = [ControlModifier(1, 0), PowerModifier(-2), InverseModifier(), ControlModifier(1)]
    outer = QuantumCircuit(6, global_phase=1.3)
    outer.append(AnnotatedOperation(middle.to_gate(), changes), [5, 2, 0, 1, 4, 3])
    assert_read(outer)


@pytest.mark.parametrize("name", ["x", "y", "z", "h", "s", "sxdg", "cx", "rx", "p", "rzz"])
def test_fractional_powers(name):
    assert_read(holding(AnnotatedOperation(STANDARD[name], PowerModifier(0.3))))


@pytest.mark.parametrize("annotated", [False, True])
def test_parameters_bound_after_a_gate_was_controlled(annotated):
    angle = Parameter("angle")
    part = QuantumCircuit(1, global_phase=angle)
    part.rx(2 * angle, 0)
    circuit = holding(part.to_gate().control(2, annotated=annotated))
    circuit.append(library.RYGate(angle).control(2, annotated=annotated), [0, 1, 2])
    assert_read(circuit.assign_parameters([0.3]))


def test_a_multi_controlled_gate_stays_one_gate():
    circuit = QuantumCircuit(101)
    circuit.mcx(list(range(100)), 100)
    assert read(circuit).body == (ir.Gate("X", (100,), tuple(range(100))),)


def test_equal_definitions_share_a_routine_and_namesakes_do_not():
    circuit = QuantumCircuit(1)
    for gate in "hhs":
        part = QuantumCircuit(1, name="x")
        getattr(part, gate)(0)
        circuit.append(part.to_gate(), [0])
    assert [routine.name for routine in read(circuit).callees] == ["x", "x#2"]
    assert_read(circuit)


def test_measurement_reset_and_control_flow():
    bits = ClassicalRegister(3, "c")
    circuit = QuantumCircuit(QuantumRegister(6, "q"), bits, ClassicalRegister(6, "d"))
    circuit.x([0, 1])
    circuit.reset(0)
    circuit.measure([0, 1, 2], bits)
    with circuit.if_test((bits, 2)) as otherwise:
        circuit.x(0)
    with otherwise:
        circuit.x(2)
    with circuit.if_test(expr.logic_and(expr.logic_not(bits[0]), expr.less(bits, 3))):
        circuit.x(3)
    with circuit.switch(bits) as case:
        with case(1, 2), circuit.for_loop(range(3)):
            circuit.x(4)
        with case(case.DEFAULT):
            circuit.x(5)
    with circuit.for_loop([1, 3]) as i:
        circuit.rx(i * np.pi / 4, 1)
    circuit.measure(range(6), range(3, 9))
    assert counts(circuit) == {"010" + "100110": 64}


def test_what_cannot_be_read_is_refused():
    unbound = QuantumCircuit(1)
    unbound.rx(Parameter("theta"), 0)
    assert refusal(unbound).code == "NM-READ-002"
    assert "theta" in refusal(unbound).message
    assert refusal(holding(Gate("x", 1, []))).code == "NM-READ-003"
    root = AnnotatedOperation(library.RZGate(3 * np.pi), PowerModifier(0.5))
    assert refusal(holding(root)).code == "NM-READ-003"
    assert refusal(QuantumRegister(2)).code == "NM-READ-001"
    rounded = library.UnitaryGate(np.array([[1, 1], [1, -1]]) * 0.70710678)
    assert refusal(holding(rounded)).code == "NM-READ-004"
    assert refusal(holding(library.XGate().power(10**9, True))).code == "NM-READ-005"


def test_a_definition_that_holds_itself_is_refused():
    gate = Gate("loop", 1, [])
    gate.definition = QuantumCircuit(1)
    gate.definition.append(gate, [0], copy=False)
    assert refusal(holding(gate)).code == "NM-READ-005"


def test_a_refusal_names_the_instruction_and_the_one_inside_it():
    inner, circuit = QuantumCircuit(1, name="layer"), QuantumCircuit(2)
    inner.h(0)
    inner.rx(Parameter("theta"), 0)
    circuit.h([0, 1])
    circuit.append(inner.to_gate(), [1])
    found = refusal(circuit)
    assert found.data["instructions"] == [{"index": 2, "name": "layer"}, {"index": 1, "name": "rx"}]
    assert found.message.endswith("\nat: instruction 2 (`layer`), in that instruction 1 (`rx`)")


def test_nested_loops_are_refused_before_they_are_unrolled():
    circuit = QuantumCircuit(1)
    loop = circuit.for_loop
    with loop(range(1000)) as i, loop(range(1000)) as j, loop(range(1000)) as k:
        circuit.rx(i + j + k, 0)
    assert refusal(circuit).code == "NM-READ-005"


@pytest.mark.parametrize("value", [0, 137, 299, 300])
def test_a_switch_of_many_cases_takes_the_right_one(value):
    circuit = QuantumCircuit(11, 9)
    circuit.add_register(seen := ClassicalRegister(2))
    for wire in range(9):
        if value >> wire & 1:
            circuit.x(wire)
    circuit.measure(range(9), range(9))
    with circuit.switch(circuit.cregs[0]) as case:
        for label in range(300):
            with case(label):
                circuit.x(9) if label == value else circuit.id(9)
        with case(case.DEFAULT):
            circuit.x(10)
    circuit.measure([9, 10], seen)
    (outcome,) = counts(circuit, shots=1)
    assert outcome[9:] == ("10" if value < 300 else "01")


def test_a_singleton_gate_is_read_without_a_circuit_around_it():
    found = nm.verify_oracle(library.CCXGate(), "xor", [0, 1], [2], implements="x == 3")
    assert found.verdict == "proved"
