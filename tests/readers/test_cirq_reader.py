import cirq
import numpy as np
import pytest
import sympy

from nm_core import ir
from tests.support.reading import assert_matrix, counts, read, refusal

POWERS = [
    *(cirq.XPowGate, cirq.YPowGate, cirq.ZPowGate, cirq.HPowGate, cirq.CXPowGate, cirq.CZPowGate),
    *(cirq.CCXPowGate, cirq.CCZPowGate, cirq.SwapPowGate, cirq.ISwapPowGate),
    *(cirq.XXPowGate, cirq.YYPowGate, cirq.ZZPowGate),
]


class Increment(cirq.ArithmeticGate):
    def registers(self):
        return [[2, 2, 2]]

    def with_registers(self, *registers):
        raise NotImplementedError

    def apply(self, value):
        return value + 1


class Claimed(cirq.Gate):
    """Decomposes to one gate, and claims the matrix of another."""

    def __init__(self, part, whole):
        self.part, self.whole = part, whole

    def _num_qubits_(self):
        return 1

    def _decompose_(self, qubits):
        yield self.part(*qubits)

    def _unitary_(self):
        return cirq.unitary(self.whole)


GATES = [
    *(cirq.X, cirq.Y, cirq.Z, cirq.H, cirq.S, cirq.T, cirq.I, cirq.CSWAP, cirq.SQRT_ISWAP_INV),
    *(cirq.rx(7.0), cirq.ry(-0.3), cirq.rz(2 * np.pi), cirq.ms(0.4), cirq.givens(0.3)),
    cirq.PhasedXPowGate(phase_exponent=0.2, exponent=0.7, global_shift=0.1),
    cirq.PhasedXZGate(x_exponent=0.2, z_exponent=1.3, axis_phase_exponent=-0.4),
    cirq.PhasedISwapPowGate(phase_exponent=0.2, exponent=0.7),
    cirq.FSimGate(0.3, 0.9),
    cirq.PhasedFSimGate(0.1, 0.2, 0.3, 0.4, 0.5),
    cirq.circuits.qasm_output.QasmUGate(-0.7, 0.2, 0.1),
    cirq.DiagonalGate([0.1, 0.2, 0.3, 0.5]),
    cirq.TwoQubitDiagonalGate([0.1, 0.2, 0.3, 0.5]),
    cirq.ThreeQubitDiagonalGate(list(range(8))),
    cirq.MatrixGate(cirq.testing.random_unitary(8, random_state=1)),
    cirq.QuantumFourierTransformGate(3),
    cirq.inverse(cirq.QuantumFourierTransformGate(3, without_reverse=True)),
    cirq.PhaseGradientGate(num_qubits=3, exponent=0.3),
    cirq.QubitPermutationGate([1, 2, 0]),
    cirq.DensePauliString("XIY", coefficient=-1j),
    cirq.PauliStringPhasorGate(cirq.DensePauliString("XZ"), exponent_neg=0.3, exponent_pos=0.1),
    cirq.BooleanHamiltonianGate(["a", "b"], ["a ^ b", "a"], 0.3),
    cirq.ParallelGate(cirq.H, 2),
    cirq.SingleQubitCliffordGate.X_sqrt,
    cirq.CliffordGate.CNOT,
    cirq.PauliInteractionGate(cirq.X, True, cirq.Y, False, exponent=0.3),
    cirq.WaitGate(cirq.Duration(nanos=1)),
    cirq.GlobalPhaseGate(1j),
    Increment(),
    Claimed(cirq.rz(0.3), cirq.Z ** (0.3 / np.pi)),
]


def assert_read(*operations):
    circuit = cirq.Circuit(operations)
    order = cirq.LineQubit.range(max((q.x for q in circuit.all_qubits()), default=-1) + 1)
    assert_matrix(circuit, circuit.unitary(qubit_order=order[::-1]))


def assert_bare_and_controlled(gate):
    first, second, *rest = cirq.LineQubit.range(cirq.num_qubits(gate) + 2)[::-1]
    assert_read(gate(*rest))
    assert_read(gate(*rest).controlled_by(first, second, control_values=[0, 1]))
    assert_read(cirq.ControlledGate(gate, control_values=[0])(second, *rest))


@pytest.mark.parametrize("kind", POWERS)
def test_powers_with_any_exponent_and_shift(kind):
    for exponent in (1, -1, 0, 0.5, -0.5, 0.25, -0.25, 3, 0.37, -2.6):
        for shift in (0, -0.5, 0.2):
            gate = kind(exponent=exponent, global_shift=shift)
            assert_read(gate(*cirq.LineQubit.range(cirq.num_qubits(gate))))
    assert_bare_and_controlled(kind(exponent=0.3, global_shift=0.4))


@pytest.mark.parametrize("gate", GATES, ids=lambda gate: type(gate).__name__)
def test_other_gates(gate):
    assert_bare_and_controlled(gate)


def test_subcircuits_tags_products_and_sets_of_control_values():
    a, b, c, d = cirq.LineQubit.range(4)
    t = sympy.Symbol("t")
    part = cirq.FrozenCircuit(cirq.H(a), cirq.CZ(a, b) ** t, cirq.global_phase_operation(1j))
    used = cirq.CircuitOperation(part).with_params({t: 0.3})
    assert_read(
        used.with_qubits(d, a).repeat(-3),
        used.controlled_by(c).with_tags("tag"),
        -1j * cirq.X(a) * cirq.Y(d),
        cirq.T(a).controlled_by(b, c, control_values=cirq.SumOfProducts([[0, 1], [1, 0]])),
        cirq.H(a).controlled_by(b, c, control_values=[(0, 1), 1]),
    )


def test_a_line_qubit_keeps_its_number():
    controls, target = cirq.LineQubit.range(10, 60), cirq.LineQubit(3)
    routine = read(cirq.Circuit(cirq.X(target).controlled_by(*controls)))
    assert routine.width == 60
    assert routine.body == (ir.Gate("X", (3,), tuple(range(10, 60))),)


def test_measurement_reset_and_conditions():
    q = cirq.LineQubit.range(6)
    circuit = cirq.Circuit(
        cirq.X.on_each(q[:3]),
        cirq.reset(q[2]),
        cirq.measure(q[0], q[1], key="m", invert_mask=(False, True)),
        cirq.X(q[3]).with_classical_controls("m"),
        cirq.X(q[4]).with_classical_controls(sympy.Eq(sympy.Symbol("m"), 2)),
        cirq.X(q[5]).with_classical_controls(cirq.BitMaskKeyCondition("m", bitmask=1)),
        cirq.measure(*q, key="all"),
    )
    record = cirq.Simulator().run(circuit).measurements
    expected = "".join(str(bit) for key in ("m", "all") for bit in record[key][0])
    assert counts(circuit) == {expected: 64}


def test_what_cannot_be_read_is_refused():
    q, t = cirq.LineQubit(0), sympy.Symbol("t")
    assert refusal(cirq.X(q) ** t).code == "NM-READ-002"
    assert refusal(cirq.FSimGate(t, 0)).code == "NM-READ-002"
    assert refusal(cirq.depolarize(0.1)(q)).code == "NM-READ-003"
    assert refusal(cirq.XPowGate(dimension=3)).code == "NM-READ-003"
    assert refusal(cirq.X(q).with_classical_controls("never")).code == "NM-READ-003"
    assert refusal(Claimed(cirq.X, cirq.Z)).code == "NM-READ-004"
    assert refusal(cirq.X(cirq.LineQubit(10**9))).code == "NM-READ-005"


def test_a_refusal_names_the_operation():
    a, b = cirq.LineQubit.range(2)
    inner = cirq.FrozenCircuit(cirq.X(b), cirq.bit_flip(0.1)(b))
    found = refusal(cirq.Circuit(cirq.H(a), cirq.CNOT(a, b), cirq.CircuitOperation(inner)))
    assert found.data["instructions"] == [
        {"index": 2, "name": "CircuitOperation"},
        {"index": 1, "name": "BitFlipChannel"},
    ]


def test_nested_repetitions_that_measure_are_refused_before_they_are_unrolled():
    circuit = cirq.FrozenCircuit(cirq.measure(cirq.LineQubit(0), key="m"))
    for _ in range(3):
        repeated = cirq.CircuitOperation(circuit, repetitions=1000, use_repetition_ids=False)
        circuit = cirq.FrozenCircuit(repeated)
    assert refusal(circuit).code == "NM-READ-005"


def test_controls_that_may_have_either_value_are_not_multiplied_out():
    *controls, target = cirq.LineQubit.range(13)
    op = cirq.X(target).controlled_by(*controls, control_values=[1, *[(0, 1)] * 11])
    assert read(op).body == (ir.Gate("X", (12,), (0,)),)
