import numpy as np
import pennylane as qml
import pytest
from pennylane.tape import QuantumScript
from scipy.stats import unitary_group

from nm_core import ir
from tests.support.reading import assert_matrix, counts, read, refusal

NAMES = """X Y Z H S T SX RX RY RZ PhaseShift Rot U1 U2 U3 CNOT CY CZ CH SWAP ISWAP SISWAP ECR CSWAP
Toffoli CCZ CRX CRY CRZ CRot ControlledPhaseShift CPhaseShift00 CPhaseShift01 CPhaseShift10 IsingXX
IsingYY IsingZZ IsingXY PSWAP SingleExcitation SingleExcitationPlus SingleExcitationMinus
DoubleExcitation DoubleExcitationPlus DoubleExcitationMinus OrbitalRotation FermionicSWAP
QubitCarry QubitSum TemporaryAND"""


def assert_read(*operations):
    script = QuantumScript(operations)
    order = list(range(max(script.wires) + 1))
    assert_matrix(script, qml.matrix(script, wire_order=order[::-1]))


@pytest.mark.parametrize("name", NAMES.split())
def test_each_standard_gate_bare_and_wrapped(name):
    kind = getattr(qml, name)
    wires = [2, 0, 3, 1][: kind.num_wires]
    angles = [0.3, -1.1, 7.5][: kind.num_params if isinstance(kind.num_params, int) else 0]
    op = kind(*angles, wires=wires)
    assert_read(op)
    assert_read(qml.adjoint(op))
    assert_read(qml.pow(op, -2))
    assert_read(qml.ctrl(op, [5, 4], control_values=[0, 1]))


@pytest.mark.parametrize(
    "make",
    [
        lambda: qml.MultiControlledX([3, 0, 1, 2], control_values=[0, 1, 0], work_wires=[4]),
        lambda: qml.MultiRZ(0.3, [0, 2, 1]),
        lambda: qml.PauliRot(0.3, "XIY", [0, 2, 1]),
        lambda: qml.PCPhase(0.3, 3, [1, 0, 2]),
        lambda: qml.ctrl(qml.GlobalPhase(0.3), [1, 0]),
        lambda: qml.QubitUnitary(unitary_group.rvs(8, random_state=1), [2, 0, 1]),
        lambda: qml.ControlledQubitUnitary(unitary_group.rvs(2, random_state=1), [2, 0, 1]),
        lambda: qml.DiagonalQubitUnitary(np.exp(1j * np.arange(4)), [1, 0]),
        lambda: qml.IntegerComparator(3, geq=False, wires=[0, 1, 2, 3]),
        lambda: qml.QFT([2, 0, 1]),
        lambda: qml.GroverOperator([2, 0, 1]),
        lambda: qml.FlipSign([1, 0, 1], [2, 0, 1]),
        lambda: qml.Permute([2, 0, 1], [0, 1, 2]),
        lambda: qml.Adder(3, [0, 1, 2], mod=7, work_wires=[3, 4]),
        lambda: qml.OutAdder([0], [1], [2, 3]),
        lambda: qml.SemiAdder([0, 1], [2, 3], [4]),
        lambda: qml.Select([qml.X(2), qml.Y(2), qml.T(2)], [0, 1]),
        lambda: qml.prod(qml.H(0), qml.T(0), qml.CNOT([0, 1])),
        lambda: qml.s_prod(1j, qml.X(1)),
        lambda: qml.change_op_basis(qml.H(0), qml.CZ([0, 1])),
        lambda: qml.exp(qml.X(0) @ qml.Z(1), 0.3j),
        lambda: qml.pow(qml.X(1), 0.5),
        lambda: qml.pow(qml.RZ(1.0, 1), 0.3),
    ],
)
def test_templates_and_operator_arithmetic(make):
    assert_read(make())


def test_a_wire_keeps_its_number_whatever_the_order_of_use():
    wires = [*range(59, 9, -1), 3]
    routine = read(QuantumScript([qml.MultiControlledX(wires)]))
    assert routine.width == 60
    assert routine.body == (ir.Gate("X", (3,), tuple(wires[:-1])),)


def test_a_qnode_with_measurement_reset_and_conditions():
    @qml.qnode(qml.device("default.qubit", wires=5))
    def circuit():
        qml.X(1)
        zero, one = qml.measure(0), qml.measure(1, reset=True)
        qml.cond(one, qml.X)(2)
        qml.cond(zero + 2 * one == 1, qml.X, qml.Z)(3)
        qml.cond(~zero & one, qml.X)(4)
        return qml.counts(wires=[4, 3, 2, 1])

    assert counts(circuit) == {"1010": 64}


def test_what_cannot_be_read_is_refused():
    device = qml.device("default.qubit")
    assert refusal(qml.QNode(lambda angle: qml.state(), device)).code == "NM-READ-001"
    assert refusal(qml.RX([0.1, 0.2], 0)).code == "NM-READ-002"
    assert refusal(qml.BitFlip(0.1, 0)).code == "NM-READ-003"
    assert refusal(qml.pow(qml.RZ(3 * np.pi, 0), 0.5)).code == "NM-READ-003"
    assert refusal(qml.X(0) + qml.Z(0)).code == "NM-READ-004"


def test_a_refusal_names_the_operation():
    script = qml.tape.QuantumScript([qml.H(0), qml.CRX(np.array([0.1, 0.2]), [0, 1])])
    assert refusal(script).data["instructions"] == [{"index": 1, "name": "CRX"}]
