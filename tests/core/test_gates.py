import itertools
import math
import random

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit.quantum_info import Operator, Pauli

from nm_core.gates import GATES
from nm_core.ir import Gate
from nm_core.semantics.dense import unitary

QISKIT_NAMES = {"Rx": "RX", "Ry": "RY", "Rz": "RZ", "P": "Phase", "GPhase": "GlobalPhase"}
QISKIT_NAMES |= {"SWAP": "Swap", "iSWAP": "iSwap"}


def qiskit_matrix(name, angles):
    if name == "iSWAPdg":
        return qiskit_matrix("iSWAP", angles).conj().T
    return getattr(library, QISKIT_NAMES.get(name, name) + "Gate")(*angles).to_matrix()


def some_angles(name):
    rng = random.Random(name)
    return tuple(rng.uniform(-7, 7) for _ in range(GATES[name].angles))


@pytest.mark.parametrize("name", GATES)
def test_matrix_inverse_and_shape(name):
    base, angles = GATES[name], some_angles(name)
    gate = Gate(name, tuple(range(base.targets)), (), angles)
    expected = qiskit_matrix(name, angles)
    np.testing.assert_allclose(gate.matrix, expected, atol=1e-14)
    np.testing.assert_allclose(gate.inverse().matrix, expected.conj().T, atol=1e-14)
    assert base.diagonal == np.array_equal(expected, np.diag(np.diag(expected)))
    assert base.monomial == (np.count_nonzero(expected) == len(expected))


def test_wire_order_and_controls_are_qiskits():
    circuit = QuantumCircuit(4)
    circuit.h(2)
    circuit.cry(0.3, 2, 0)
    circuit.cswap(0, 3, 2)
    circuit.rxx(0.7, 3, 1)
    circuit.p(0.2, 1)
    body = [
        Gate("H", (2,)),
        Gate("Ry", (0,), (2,), (0.3,)),
        Gate("SWAP", (3, 2), (0,)),
        Gate("RXX", (3, 1), (), (0.7,)),
        Gate("GPhase", (), (1,), (0.2,)),
    ]
    np.testing.assert_allclose(unitary(body, 4), Operator(circuit).data, atol=1e-14)


def maps_paulis_to_paulis(matrix, width):
    labels = map("".join, itertools.product("IXYZ", repeat=width))
    paulis = np.array([Pauli(label).to_matrix() for label in labels])
    overlaps = np.einsum("aij,bji->ab", paulis, matrix @ paulis @ matrix.conj().T)
    return np.allclose(np.abs(overlaps).max(axis=0), 2**width)


@pytest.mark.parametrize("name", GATES)
def test_what_the_table_calls_clifford_is(name):
    base = GATES[name]
    claims = []
    for controls, eighths in itertools.product(range(4 - base.targets), range(-2, 9)):
        width = max(base.targets + controls, 1)
        wires = tuple(range(base.targets + controls))
        angles = (eighths * math.pi / 4,) * base.angles
        gate = Gate(name, wires[: base.targets], wires[base.targets :], angles)
        if gate.is_clifford:
            claims.append(maps_paulis_to_paulis(unitary([gate], width), width))
    assert all(claims)
    assert bool(claims) == (name not in ("T", "Tdg"))
