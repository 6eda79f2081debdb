"""The plain NumPy evaluator: Tier B's matrices, and the yardstick for every faster path.

Bit i of an amplitude's index is wire i, as in Qiskit.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from nm_core.ir import Gate, Operation
from nm_core.semantics.flatten import gates

Amplitudes = NDArray[np.complexfloating]


def apply_gate(amplitudes: Amplitudes, gate: Gate) -> None:
    """Applies a gate in place to a C-contiguous state, or to each column of a matrix."""
    wires = sorted((*gate.targets, *gate.controls), reverse=True)
    shape, rest = [], len(amplitudes)
    for wire in wires:
        shape += [rest >> (wire + 1), 2]
        rest = 1 << wire
    view = amplitudes.reshape(*shape, -1)

    def part(value: int) -> Amplitudes:
        index: list[int | slice] = []
        for wire in wires:
            bit = value >> gate.targets.index(wire) & 1 if wire in gate.targets else 1
            index += [slice(None), bit]
        return view[tuple(index)]

    matrix = gate.matrix
    parts = [part(value) for value in range(len(matrix))]
    updated = [
        sum(entry * old for entry, old in zip(row, parts, strict=True) if entry) for row in matrix
    ]
    for old, new in zip(parts, updated, strict=True):
        old[...] = new


def evolve(amplitudes: Amplitudes, body: Iterable[Operation]) -> Amplitudes:
    """Applies a unitary body in place, and returns the same array."""
    for gate in gates(body):
        apply_gate(amplitudes, gate)
    return amplitudes


def basis_state(width: int, index: int = 0) -> Amplitudes:
    state = np.zeros(1 << width, dtype=np.complex128)
    state[index] = 1
    return state


def unitary(body: Iterable[Operation], width: int) -> Amplitudes:
    """The matrix of a unitary body, global phase included."""
    return evolve(np.eye(1 << width, dtype=np.complex128), body)
