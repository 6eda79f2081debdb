"""The matrix of a narrow routine, in time that follows its tree rather than its expansion."""

import numpy as np

from nm_core.ir import (
    Adjoint,
    Barrier,
    Body,
    Call,
    Controlled,
    Gate,
    Loop,
    Operation,
    Repeat,
    Routine,
    Wires,
    Within,
    reachable,
)
from nm_core.semantics.dense import Amplitudes, apply_gate
from nm_passes.logic import Effort

_STEPS_PER_OPERATION = 40


def matrix_of(routine: Routine, effort: Effort) -> Amplitudes:
    known: dict[Routine, Amplitudes] = {}
    for callee in reachable([routine]):
        known[callee] = _Evaluator(callee.width, known, effort).body(callee.body)
    return known[routine]


class _Evaluator:
    def __init__(self, width: int, known: dict[Routine, Amplitudes], effort: Effort) -> None:
        self._states = np.arange(1 << width)
        self._known = known
        self._effort = effort

    def body(self, body: Body) -> Amplitudes:
        matrix: Amplitudes = np.eye(len(self._states), dtype=np.complex128)
        for op in body:
            self._effort.spend(_STEPS_PER_OPERATION)
            if isinstance(op, Gate):
                apply_gate(matrix, op)
            elif not isinstance(op, Barrier):
                matrix = self._block(op) @ matrix
        return matrix

    def _block(self, op: Operation) -> Amplitudes:
        match op:
            case Call():
                return self._placed(self._known[op.routine], op.wires)
            case Loop():
                return self.body(op.body)
            case Repeat():
                return np.linalg.matrix_power(self.body(op.body), op.count)
            case Adjoint():
                return self.body(op.body).conj().T
            case Within():
                compute = self.body(op.compute)
                return compute.conj().T @ self.body(op.body) @ compute
            case Controlled():
                controls = sum(1 << wire for wire in op.controls)
                active = self._states & controls == controls
                return np.where(active, self.body(op.body), np.eye(len(active)))
        raise ValueError(f"a unitary body cannot hold {type(op).__name__}")

    def _placed(self, matrix: Amplitudes, wires: Wires) -> Amplitudes:
        inner, outer = np.zeros_like(self._states), self._states.copy()
        for place, wire in enumerate(wires):
            inner |= (self._states >> wire & 1) << place
            outer &= ~(1 << wire)
        return np.where(outer[:, None] == outer, matrix[np.ix_(inner, inner)], 0)
