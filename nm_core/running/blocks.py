"""Gates multiplied into blocks of a few wires, which NumPy applies as one matrix product each.

On a small state the cost is in calling NumPy, so each gate takes just one call.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from nm_core.gates import GATES, Angles
from nm_core.ir import Body, Gate, Wires, budget_of
from nm_core.plugins.backend import Job
from nm_core.running.pace import Pace
from nm_core.semantics.dense import Amplitudes, apply_gate
from nm_core.semantics.flatten import gates

_Block = tuple[list[int], Amplitudes] | Gate
"""Wires with their matrix, in whose index bit i is wire i of the list, or else a wider gate."""

_WIDEST_FOR_SMALL_BLOCKS = 9
_GATES_AT_ONCE = 4096
_AMPLITUDES_AT_ONCE = 1 << 27
_MOST_KEPT = 4096
_ONE_THREAD = 1 << 14
"""Past so many multiplications BLAS wakes its threads, which can take milliseconds."""


class Evolution:
    """Applies bodies to the states of a job, and keeps their blocks for the next history."""

    def __init__(self, job: Job) -> None:
        self._job, self._width = job, job.width
        self._size = min(job.width, 3) if job.width <= _WIDEST_FOR_SMALL_BLOCKS else 4
        self._at_once = min(_GATES_AT_ONCE, (_AMPLITUDES_AT_ONCE >> job.width) + 4)
        self._room = _MOST_KEPT
        # A body is kept so that its `id` is.
        self._known: dict[int, tuple[Body, list[_Block]]] = {}

    def apply(self, amplitudes: Amplitudes, body: Body) -> None:
        """Works in place, on a state or on columns of states."""
        if known := self._known.get(id(body)):
            self._apply(amplitudes, known[1])
            return
        flat = gates(body)
        some = list(islice(flat, self._at_once))
        self._apply(amplitudes, blocks := _fused(some, self._width, self._size))
        if len(some) == self._at_once:
            total, pace = budget_of(body).gates, Pace(self._job)
            for done in range(self._at_once, total, self._at_once):
                pace.advance(done / total)
                self._apply(
                    amplitudes, _fused(islice(flat, self._at_once), self._width, self._size)
                )
        elif len(blocks) <= self._room:
            self._room -= len(blocks)
            self._known[id(body)] = body, blocks

    def _apply(self, amplitudes: Amplitudes, blocks: list[_Block]) -> None:
        """Each block moves its wires to the front, where they stay until the end."""
        width = self._width
        spare, shape = np.empty_like(amplitudes), (*[2] * width, -1)
        cube, spare_cube = amplitudes.reshape(shape), spare.reshape(shape)
        rows, spare_rows = (each.reshape(1 << self._size, -1) for each in (amplitudes, spare))
        order = natural = list(range(width - 1, -1, -1))
        for block in blocks:
            if isinstance(block, Gate):
                targets, controls = (
                    tuple([width - 1 - order.index(wire) for wire in wires])
                    for wires in (block.targets, block.controls)
                )
                apply_gate(amplitudes, Gate(block.name, targets, controls, block.angles))
                continue
            wires, matrix = block
            # The matrix has room for more wires, and leaves alone whichever come there.
            moved = [wire for wire in order if wire not in wires]
            unused = self._size - len(wires)
            moved[unused:unused] = wires[::-1]
            spare_cube[...] = cube.transpose(*map(order.index, moved), width)
            _multiply(matrix, spare_rows, rows)
            order = moved
        if order != natural:
            spare_cube[...] = cube.transpose(*map(order.index, natural), width)
            amplitudes[...] = spare


def _multiply(matrix: Amplitudes, rows: Amplitudes, out: Amplitudes) -> None:
    columns, most = rows.shape[1], _ONE_THREAD // matrix.size
    if columns <= most:
        matrix.dot(rows, out)
        return
    whole = columns - columns % most
    source, target = (a[:, :whole].reshape(len(a), -1, most).swapaxes(0, 1) for a in (rows, out))
    np.matmul(matrix, source, out=target)
    if whole < columns:
        out[:, whole:] = matrix @ rows[:, whole:]


def _fused(flat: Iterable[Gate], width: int, size: int) -> list[_Block]:
    """A gate joins the latest block on any of its wires, if that has room for the others."""
    members: list[list[int]] = [[]]
    matrices: list[Amplitudes | Gate] = [_widened("GPhase", (0.0,), (), size)]
    latest = [0] * width
    for gate in flat:
        wires = gate.targets + gate.controls
        at = 0
        for wire in wires:
            if latest[wire] > at:
                at = latest[wire]
        known, earlier = members[at], matrices[at]
        new = [wire for wire in wires if wire not in known]
        if len(known) + len(new) > size or isinstance(earlier, Gate):
            at, known, new, earlier = len(members), [], [*wires], gate
            members.append(known)
            matrices.append(gate)
        known += new
        for wire in new:
            latest[wire] = at
        if len(known) <= size:
            own = _widened(gate.name, gate.angles, tuple(map(known.index, wires)), size)
            matrices[at] = own if isinstance(earlier, Gate) else own.dot(earlier)
    return [m if isinstance(m, Gate) else (w, m) for w, m in zip(members, matrices, strict=True)]


@lru_cache(maxsize=1024)
def _widened(name: str, angles: Angles, places: Wires, size: int) -> Amplitudes:
    """A gate's matrix on all the wires of a block. `places` has its targets, then its controls."""
    base = GATES[name]
    entries = np.array(sum(base.matrix(*angles), (0j, 1 + 0j)), dtype=np.complex128)
    return entries.take(_pattern(base.targets, places, size))


@lru_cache(maxsize=1024)
def _pattern(targets: int, places: Wires, size: int) -> NDArray[np.intp]:
    """Where each entry comes from, in a list of 0, 1 and the gate's own entries, row by row."""
    controls = sum(1 << place for place in places[targets:])
    offsets = [0]
    for place in places[:targets]:
        offsets += [offset | 1 << place for offset in offsets]
    pattern = np.eye(1 << size, dtype=np.intp)
    own = list(enumerate([(row, column) for row in offsets for column in offsets], 2))
    for rest in range(1 << size):
        if rest & (controls | offsets[-1]) == controls:
            for number, (row, column) in own:
                pattern[rest | row, rest | column] = number
    return pattern
