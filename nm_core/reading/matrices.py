"""Gates for a unitary matrix, exact in phase and up to rounding. They need no spare qubits."""

import cmath
import math

import numpy as np
from numpy.typing import ArrayLike

from nm_core.diagnostics import error
from nm_core.gates import GATES
from nm_core.ir import Body, Gate, Operation, Wires, Within
from nm_core.reading.modifiers import controlled, inverted, phase
from nm_core.semantics.dense import Amplitudes, unitary

WIDEST_MATRIX = 10
WIDEST_CHECK = 6
"""The widest gate whose decomposition is compared with its matrix."""

_MOST_ENTRIES = 1 << 14
_ROUNDING = 1e-15
_AGREEMENT = 1e-12


def matrix_gates(entries: ArrayLike, wires: Wires, name: str) -> Body:
    """Bit i of the matrix's index is `wires[i]`."""
    matrix = np.array(entries, dtype=np.complex128)
    size = len(matrix)
    if len(wires) > WIDEST_MATRIX or np.count_nonzero(abs(matrix) > _ROUNDING) > _MOST_ENTRIES:
        raise error("reader.large-matrix", name=name)
    deviation = abs(matrix.conj().T @ matrix - np.eye(size)).max()
    if not deviation <= _AGREEMENT:
        raise error("reader.inexact-matrix", name=name, deviation=deviation)
    if size == 2:
        return _one_qubit(matrix, wires[0])
    # Rotations of two rows at a time leave a diagonal; the circuit undoes them in reverse.
    undone: list[Operation] = []
    for column in range(size - 1):
        below = np.flatnonzero(abs(matrix[column + 1 :, column]) > _ROUNDING) + column + 1
        for row in below.tolist():
            a, b = matrix[column, column], matrix[row, column]
            turn = np.array([[a.conjugate(), b.conjugate()], [-b, a]]) / math.hypot(abs(a), abs(b))
            if abs(a) <= _ROUNDING:
                turn = np.array([[0, 1], [1, 0]])
            matrix[[column, row]] = turn @ matrix[[column, row]]
            undone += _between(column, row, turn, wires)
    return (*diagonal_gates(matrix.diagonal(), wires, name), *inverted(tuple(undone)))


def diagonal_gates(entries: ArrayLike, wires: Wires, name: str) -> Body:
    """Bit i of an entry's index is `wires[i]`."""
    diagonal = np.asarray(entries, dtype=np.complex128)
    deviation = abs(abs(diagonal) - 1).max()
    if not deviation <= _AGREEMENT:
        raise error("reader.inexact-matrix", name=name, deviation=deviation)
    body: list[Operation] = []
    for index in np.flatnonzero(abs(diagonal - 1) > _ROUNDING).tolist():
        body += controlled(phase(cmath.phase(diagonal[index])), wires, _bits(index, len(wires)))
    return tuple(body)


def missing_phase(body: Body, entries: ArrayLike) -> Body | None:
    """The global phase that makes a body equal to a matrix, or `None` if none does.

    Bit i of the matrix's index is wire i.
    """
    matrix = np.asarray(entries, dtype=np.complex128)
    ours = unitary(body, len(matrix).bit_length() - 1)
    angle = cmath.phase(np.vdot(ours, matrix))
    if not abs(ours * cmath.exp(1j * angle) - matrix).max() <= _AGREEMENT:
        return None
    return phase(angle) if abs(angle) > _AGREEMENT / 100 else ()


def _bits(index: int, width: int) -> list[int]:
    return [index >> place & 1 for place in range(width)]


def _between(low: int, high: int, turn: Amplitudes, wires: Wires) -> Body:
    """A 2 by 2 matrix on two basis states, which CNOTs first bring to differ in one bit."""
    pivot = (low ^ high).bit_length() - 1
    differing = [wires[place] for place in range(pivot) if (low ^ high) >> place & 1]
    values = _bits(low, len(wires))
    del values[pivot]
    gate = controlled(_one_qubit(turn, wires[pivot]), wires[:pivot] + wires[pivot + 1 :], values)
    gather = tuple(Gate("X", (wire,), (wires[pivot],)) for wire in differing)
    return (Within(gather, gate),) if gather else gate


def _one_qubit(matrix: Amplitudes, wire: int) -> Body:
    for gate in GATES.values():
        is_fixed = gate.targets == 1 and not gate.angles
        if is_fixed and abs(matrix - np.array(gate.matrix())).max() <= _ROUNDING:
            return (Gate(gate.name, (wire,)),)
    (a, b), (c, d) = matrix.tolist()
    if abs(c) <= _ROUNDING:
        return (Gate("P", (wire,), (), (cmath.phase(d / a),)), *phase(cmath.phase(a)))
    common = cmath.phase(a) if abs(a) > _ROUNDING else 0.0
    phi = cmath.phase(c) - common
    # The phase of a small entry is mostly rounding, so the larger of the two fixes the last angle.
    lam = cmath.phase(d) - common - phi if abs(d) > abs(b) else cmath.phase(-b) - common
    return (Gate("U", (wire,), (), (2 * math.atan2(abs(c), abs(a)), phi, lam)), *phase(common))
