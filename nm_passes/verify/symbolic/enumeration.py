"""The last resort: simulates every basis input, many at a time, whatever the angles.

A wire that is classical for each input is a row of bits. Only the others take an axis.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from nm_core.gates import GATES
from nm_core.ir import Contract, Gate, Routine
from nm_core.semantics.dense import Amplitudes, apply_gate
from nm_core.semantics.flatten import gates
from nm_core.verdicts import Terms
from nm_passes.logic import Effort, Function, OutOfSteps
from nm_passes.verify.examiner import mask_of
from nm_passes.verify.results import Established
from nm_passes.verify.symbolic.action import Suspect

Bits = NDArray[np.bool_]

_MOST_AMPLITUDES = 1 << 18
_MOST_ROWS = 1 << 13
_MOST_BITS = 1 << 27
_AMPLITUDES_PER_STEP = 150


class _TooLarge(Exception):
    pass


class _Batch:
    """Column k of `amplitudes` is the state of the superposed wires for input k."""

    def __init__(self, bits: Bits, noise: float, effort: Effort) -> None:
        self.bits = bits
        self.amplitudes: Amplitudes = np.ones((1, bits.shape[1]), dtype=np.complex128)
        self.dropped = np.zeros(bits.shape[1])
        self._axes: list[int] = []
        self._noise = noise
        self._effort = effort

    def run(self, circuit: Iterable[Gate]) -> None:
        # One-qubit gates wait, so that a wire leaves the basis as late as it can.
        waiting: dict[int, list[Gate]] = defaultdict(list)
        for gate in circuit:
            if not gate.controls and len(gate.targets) == 1:
                waiting[gate.targets[0]].append(gate)
                if len(waiting[gate.targets[0]]) > 100:
                    self._apply_all(waiting.pop(gate.targets[0]))
                continue
            for wire in (*gate.controls, *gate.targets):
                self._apply_all(waiting.pop(wire, []))
            self._apply_all([gate])
        for run in waiting.values():
            self._apply_all(run)
        for wire in self._axes[::-1]:
            self._collapse(wire, np.inf)

    def _apply_all(self, run: list[Gate]) -> None:
        if any([self._apply(gate) for gate in run]):  # noqa: C419
            for wire in run[0].targets:
                self._collapse(wire, self._noise)

    def _apply(self, gate: Gate) -> bool:
        """Returns whether a target may have become classical."""
        axes, base = self._axes, GATES[gate.name]
        superposed = [wire for wire in gate.controls if wire in axes]
        active = np.logical_and.reduce(self.bits[[w for w in gate.controls if w not in axes]])
        self._effort.spend(25 + self.amplitudes.size // _AMPLITUDES_PER_STEP)
        if base.monomial and not superposed and not any(wire in axes for wire in gate.targets):
            self._permute(gate, active)
            return False
        added = [wire for wire in gate.targets if wire not in axes]
        for wire in added:
            self._spread(wire)
        places = tuple(map(axes.index, gate.targets)), tuple(map(axes.index, superposed))
        before = None if active.all() else self.amplitudes.copy()
        apply_gate(self.amplitudes, Gate(gate.name, *places, gate.angles))
        if before is not None:
            np.copyto(self.amplitudes, before, where=~active)
        return bool(added or not base.monomial or (superposed and not base.diagonal))

    def _permute(self, gate: Gate, active: Bits) -> None:
        if gate.name == "X":
            self.bits[gate.targets[0]] ^= active
            return
        matrix = np.array(gate.matrix, dtype=np.complex128)
        column = np.zeros(len(active), dtype=np.intp)
        for place, wire in enumerate(gate.targets):
            column += self.bits[wire] * (1 << place)
        self.amplitudes *= np.where(active, matrix.sum(axis=0)[column], 1)
        row = abs(matrix).argmax(axis=0)[column]
        for place, wire in enumerate(gate.targets):
            np.copyto(self.bits[wire], row >> place & 1 == 1, where=active)

    def _spread(self, wire: int) -> None:
        if 2 * self.amplitudes.size > _MOST_AMPLITUDES:
            raise _TooLarge
        bit = self.bits[wire]
        self.amplitudes = np.concatenate((self.amplitudes * ~bit, self.amplitudes * bit))
        self._axes.append(wire)

    def _collapse(self, wire: int, noise: float) -> None:
        if wire not in self._axes:
            return
        self._effort.spend(25 + self.amplitudes.size // _AMPLITUDES_PER_STEP)
        rows = len(self.dropped)
        view = self.amplitudes.reshape(-1, 2, 1 << self._axes.index(wire), rows)
        norms = np.sqrt((view.real**2 + view.imag**2).sum(axis=(0, 2)))
        lesser = norms.min(axis=0)
        if lesser.max() <= noise:
            self.bits[wire] = norms[1] > norms[0]
            self.amplitudes = np.where(self.bits[wire], view[:, 1], view[:, 0]).reshape(-1, rows)
            self.dropped += lesser
            self._axes.remove(wire)


def enumerate_inputs(
    oracle: Routine, contract: Contract, terms: Terms, effort: Effort
) -> Established:
    """Raises `Suspect` or `OutOfSteps`. The caller judges the error bound."""
    roles = {*contract.inputs, *contract.clean}
    free = [*contract.inputs, *(wire for wire in range(oracle.width) if wire not in roles)]
    least = (oracle.budget.gates << len(free)) // _AMPLITUDES_PER_STEP
    if least > effort.left:
        raise OutOfSteps
    if max(len(contract.outputs), 1) << len(contract.inputs) > _MOST_BITS:
        raise OutOfSteps
    tally = _Tally(contract, terms, free)
    fitting = 1 << (_MOST_BITS // (oracle.width + 1)).bit_length() >> 1
    first, rows = 0, min(1 << len(free), _MOST_ROWS, fitting)
    while first < 1 << len(free):
        indices = np.arange(first, first + rows)
        start = np.zeros((oracle.width, rows), dtype=np.bool_)
        start[free] = indices >> np.arange(len(free))[:, None] & 1
        batch = _Batch(start.copy(), terms.tolerance / 100, effort)
        try:
            batch.run(gates(oracle.body))
        except _TooLarge:
            if rows == 1:
                raise OutOfSteps from None
            rows = max(rows // 8, 1)
            continue
        tally.add(indices, batch.bits ^ start, batch.amplitudes[0], batch.dropped)
        first += rows
    return tally.result()


class _Tally:
    """The inputs count fastest, so the function is first seen where the other wires are 0."""

    def __init__(self, contract: Contract, terms: Terms, free: list[int]) -> None:
        self._contract = contract
        self._terms = terms
        self._free = free
        columns = len(contract.outputs) if contract.kind == "xor" else 1
        self._table = np.zeros((columns, 1 << len(contract.inputs)), dtype=np.bool_)
        self._unit: complex | None = None if terms.up_to_global_phase else 1
        self._worst = self._squares = 0.0

    def add(
        self,
        rows: NDArray[np.intp],
        changes: Bits,
        amplitudes: Amplitudes,
        dropped: NDArray[np.float64],
    ) -> None:
        if self._unit is None:
            self._unit = complex(np.exp(1j * np.angle(amplitudes[0])))
        amplitudes = amplitudes / self._unit
        outputs = list(self._contract.outputs)
        if self._contract.kind == "xor":
            values, deviations = changes[outputs], abs(amplitudes - 1)
        else:
            values = amplitudes[None].real < 0
            deviations = abs(amplitudes - np.where(values[0], -1, 1))
        size = self._table.shape[1]
        self._table[:, rows[rows < size]] = values[:, rows < size]
        changes[outputs] = False
        wrong = changes.any(axis=0) | (values != self._table[:, rows % size]).any(axis=0)
        distance = np.where(wrong, 2, deviations + dropped)
        if not distance.max() <= self._terms.tolerance:
            row = int(rows[np.argmax(distance)])
            raise Suspect(mask_of(wire for i, wire in enumerate(self._free) if row >> i & 1))
        # What is off the permutation counts by its Frobenius norm, which bounds the operator norm.
        self._worst = max(self._worst, float(deviations.max()))
        self._squares += float(dropped @ dropped)

    def result(self) -> Established:
        width = len(self._contract.inputs)
        packed = np.packbits(self._table, axis=1, bitorder="little")
        tables = [int.from_bytes(row.tobytes(), "little") for row in packed]
        return Established(
            "symbolic",
            lambda effort: Function.from_tables(width, tables, effort),
            error_bound=self._worst + self._squares**0.5,
        )
