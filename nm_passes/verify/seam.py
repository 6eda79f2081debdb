"""Proves two circuits equal where they differ only locally, whatever their angles.

It takes gates off the front of both, and keeps what lies between them as small dense blocks.
"""

from collections import defaultdict, deque
from collections.abc import Iterable

import numpy as np

from nm_core.ir import Gate, Wires
from nm_core.semantics.dense import Amplitudes, apply_gate
from nm_passes.logic import Effort, OutOfSteps
from nm_passes.verify.squares import ROUNDING

_WIDEST_BLOCK = 7


def _wires(gate: Gate) -> Wires:
    return gate.targets + gate.controls


class _Front:
    """The gates of one circuit that are still to come."""

    def __init__(self, circuit: Iterable[Gate], effort: Effort) -> None:
        self.phase = 1 + 0j
        self.gates: dict[int, Gate] = {}
        self._queues: dict[int, deque[int]] = defaultdict(deque)
        self._first = 0
        for gate in circuit:
            effort.spend(2)
            if not _wires(gate):
                self.phase *= gate.matrix[0][0]
                continue
            for wire in _wires(gate):
                self._queues[wire].append(len(self.gates))
            self.gates[len(self.gates)] = Gate(gate.name, gate.targets, gate.controls, gate.angles)

    def ready(self, wire: int) -> Gate | None:
        """The next gate on a wire, if nothing on its other wires comes before it."""
        if not (queue := self._queues[wire]):
            return None
        gate = self.gates[queue[0]]
        return gate if all(self._queues[w][0] == queue[0] for w in _wires(gate)) else None

    def earliest(self) -> Gate:
        while self._first not in self.gates:
            self._first += 1
        return self.gates[self._first]

    def take(self, gate: Gate) -> None:
        positions = [self._queues[wire].popleft() for wire in _wires(gate)]
        del self.gates[positions[0]]


class _Block:
    def __init__(self, wires: list[int], matrix: Amplitudes) -> None:
        self.wires = wires
        self.matrix = matrix


class Seam:
    """The gates taken from the first circuit, times the inverse of those from the second."""

    def __init__(
        self, first: Iterable[Gate], second: Iterable[Gate], tolerance: float, effort: Effort
    ) -> None:
        self._fronts = _Front(first, effort), _Front(second, effort)
        self._blocks: dict[int, _Block] = {}
        self._phase = self._fronts[0].phase / self._fronts[1].phase
        self._error = 0.0
        self._slack = tolerance / 100
        self._effort = effort

    def distance(self, up_to_global_phase: bool) -> float:
        """A bound on how far apart they are, in operator norm. Raises `OutOfSteps`."""
        coarser_first = sorted((0, 1), key=lambda side: len(self._fronts[side].gates))
        self._close({w for front in self._fronts for g in front.gates.values() for w in _wires(g)})
        while sides := [side for side in coarser_first if self._fronts[side].gates]:
            side = min(sides, key=lambda side: self._width_with(self._fronts[side].earliest()))
            gate = self._fronts[side].earliest()
            self._absorb(side, gate)
            self._close(set(self._blocks[_wires(gate)[0]].wires))
        if self._blocks:
            raise OutOfSteps
        return self._error + abs((abs(self._phase) if up_to_global_phase else self._phase) - 1)

    def _width_with(self, gate: Gate) -> int:
        blocks = self._blocks
        return len(
            {
                w
                for wire in _wires(gate)
                for w in (blocks[wire].wires if wire in blocks else (wire,))
            }
        )

    def _close(self, pending: set[int]) -> None:
        """Takes every gate that makes no block wider."""
        while pending:
            self._effort.spend(4)
            wire = pending.pop()
            if block := self._blocks.get(wire):
                while any([self._absorb_within(block, side) for side in (0, 1)]):  # noqa: C419
                    pass
                wires = block.wires
                for member in list(wires):
                    self._separate(member)
                pending.difference_update(wires)
                pending.update(member for member in wires if member not in self._blocks)
                continue
            ours, theirs = (front.ready(wire) for front in self._fronts)
            if ours and ours == theirs and self._blocks.keys().isdisjoint(_wires(ours)):
                for front in self._fronts:
                    front.take(ours)
                pending.update(_wires(ours))
            elif any(gate and len(_wires(gate)) == 1 for gate in (ours, theirs)):
                self._joined((wire,))
                pending.add(wire)

    def _absorb_within(self, block: _Block, side: int) -> bool:
        for wire in block.wires:
            gate = self._fronts[side].ready(wire)
            if gate and set(_wires(gate)).issubset(block.wires):
                self._absorb(side, gate)
                return True
        return False

    def _absorb(self, side: int, gate: Gate) -> None:
        self._fronts[side].take(gate)
        block = self._joined(_wires(gate))
        self._effort.spend(40 + block.matrix.size // 50)
        places = (tuple(map(block.wires.index, wires)) for wires in (gate.targets, gate.controls))
        matrix = block.matrix.conj().T.copy() if side else block.matrix
        apply_gate(matrix, Gate(gate.name, next(places), next(places), gate.angles))
        block.matrix = matrix.conj().T.copy() if side else matrix
        self._error += ROUNDING

    def _joined(self, wires: Wires) -> _Block:
        block, *others = dict.fromkeys(
            self._blocks.get(wire) or _Block([wire], np.eye(2, dtype=np.complex128))
            for wire in wires
        )
        for other in others:
            if len(block.wires) + len(other.wires) > _WIDEST_BLOCK:
                raise OutOfSteps
            block = _Block(block.wires + other.wires, np.kron(other.matrix, block.matrix))
        self._blocks.update(dict.fromkeys(block.wires, block))
        return block

    def _separate(self, wire: int) -> None:
        """Takes a wire out of its block if it is a factor, and drops a factor that is a phase."""
        block = self._blocks[wire]
        self._effort.spend(60 + block.matrix.size // 30)
        size, low = len(block.matrix) // 2, 1 << block.wires.index(wire)
        tensor = block.matrix.reshape(-1, 2, low, size // low, 2, low)
        parts = tensor.transpose(1, 4, 0, 2, 3, 5).reshape(4, -1)
        largest = parts[np.argmax(np.linalg.norm(parts, axis=1))]
        rest = largest * (size**0.5 / np.linalg.norm(largest))
        factor = parts @ rest.conj() / size
        misfit = float(np.linalg.norm(parts - np.outer(factor, rest)))
        if not misfit <= self._slack:
            return
        self._error += misfit
        block.wires = [member for member in block.wires if member != wire]
        block.matrix = rest.reshape(size, size)
        if not block.wires:
            self._phase *= rest[0]
        misfit = float(np.linalg.norm(factor - factor[0] * np.array([1, 0, 0, 1])))
        if misfit <= self._slack:
            self._error += misfit
            self._phase *= factor[0]
            del self._blocks[wire]
        else:
            self._blocks[wire] = _Block([wire], factor.reshape(2, 2))
