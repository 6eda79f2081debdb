"""Rewrites gates as real rotations and diagonal terms, the only two things that a sweep applies.

One-qubit gates gather in a pending matrix for each axis. A controlled gate is diagonal in its
target's eigenbasis, so it is one term between two changes of basis, which join those matrices.
"""

import math

from msgspec import Struct

from nm_backend_statevector.actions import Action, Parity, Relocation, Rounds, TableFlip, TablePhase
from nm_backend_statevector.dense.parities import fold_parities
from nm_backend_statevector.matrices import (
    IDENTITY,
    ROUNDING,
    H,
    Matrix,
    adjoint,
    diagonalised,
    is_diagonal,
    is_one,
    phase_gate,
    product,
)
from nm_backend_statevector.tables import Tables, set_bits

ROTATION, CUBE, PARITY = -1, 0, 1

Item = tuple[int, int, int, complex]
"""A kind, a mask, a value and a number.

A rotation's mask has its axis, and its number is its tangent. A term multiplies by its number
where `index & mask` is the value (`CUBE`), or has an odd number of bits (`PARITY`).
"""

_STEEPEST = 1000
_FEWEST_REFLECTED = 5
_LONGEST_UNROLLED = 1024


class Search(Struct, frozen=True):
    """Rounds of a table's phase and then 1 + (factor - 1)|s><s|, for the uniform state s."""

    mark: TablePhase
    factor: complex
    count: int = 1


class Repeated(Struct, frozen=True):
    count: int
    stages: "list[Stage]"


Stage = list[Item] | TablePhase | TableFlip | Relocation | Search | Repeated


def fuse(actions: list[Action], axes: int) -> tuple[list[Stage], complex]:
    """The stages of some actions on a state that has so many axes, and a global phase."""
    fuser = _Fuser(axes)
    fuser.take(actions)
    fuser.settle()
    return fuser.stages, fuser.phase


class _Fuser:
    def __init__(self, axes: int) -> None:
        self.stages: list[Stage] = []
        self.phase: complex = 1
        self._axes = axes
        self._items: list[Item] = []
        self._pending: list[Matrix] = [IDENTITY] * 64
        self._tables = Tables(0)
        self._mirrors: dict[tuple[int, int], tuple[int, int]] = {}
        self._signs: dict[tuple[object, ...], tuple[TablePhase, TablePhase]] = {}

    def take(self, actions: list[Action]) -> None:
        actions, phase = fold_parities(actions)
        self.phase *= phase
        for action in actions:
            if isinstance(action, tuple):
                self._gate(*action)
            elif isinstance(action, Parity):
                self._parity(action)
            elif isinstance(action, TablePhase):
                self._table_phase(action)
            elif isinstance(action, TableFlip):
                self._axes = max(self._axes, action.axes, action.target + 1)
                self.settle()
                self.stages.append(action)
            elif isinstance(action, Relocation):
                self.settle()
                self._axes = action.axes
                self.stages.append(action)
            else:
                self._rounds(action)

    def settle(self) -> None:
        """Leaves nothing pending."""
        for axis in range(self._axes):
            matrix = self._pending[axis]
            if abs(matrix[0]) * _STEEPEST < 1:
                # Too near a flip for one rotation, so it takes two.
                self._pending[axis] = product(H, matrix)
                self._rotate(axis, may_flip=False)
                self._pending[axis] = product(H, self._pending[axis])
            if not is_diagonal(self._pending[axis]):
                self._rotate(axis, may_flip=False)
            zero, _, _, one = self._pending[axis]
            self._pending[axis] = IDENTITY
            self.phase *= zero / abs(zero)
            self._add_term(1 << axis, 1 << axis, one / zero)
        self._end_sweeps()

    def _gate(self, controls: tuple[int, ...], target: int, matrix: Matrix) -> None:
        pending = self._pending
        if target >= self._axes:
            self._axes = target + 1
        if not controls:
            pending[target] = product(matrix, pending[target])
            return
        self._axes = max(self._axes, max(controls) + 1)
        if is_diagonal(matrix):
            self._controlled_phase(controls, matrix[0])
            self._controlled_phase((*controls, target), matrix[3] / matrix[0])
            return
        basis, first, second = diagonalised(matrix)
        pending[target] = product(adjoint(basis), pending[target])
        self._controlled_phase(controls, first)
        self._controlled_phase((*controls, target), second / first)
        pending[target] = product(basis, pending[target])

    def _controlled_phase(self, axes: tuple[int, ...], factor: complex) -> None:
        if is_one(factor):
            return
        if len(axes) == 1:
            self._pending[axes[0]] = product(phase_gate(factor), self._pending[axes[0]])
        elif len(axes) == self._axes >= _FEWEST_REFLECTED and self._all_balanced():
            self._reflect(factor)
        else:
            mask = value = 0
            for axis in axes:
                mask |= 1 << axis
                value |= (not self._flipped(axis)) << axis
            self._items.append((CUBE, mask, value, factor))

    def _parity(self, action: Parity) -> None:
        self._axes = max(self._axes, action.mask.bit_length())
        factor = action.factor
        if sum(self._flipped(axis) for axis in set_bits(action.mask)) % 2:
            self.phase *= factor
            factor = 1 / factor
        self._items.append((PARITY, action.mask, 0, factor))

    def _flipped(self, axis: int) -> bool:
        """Rotates an axis until what is pending is a phase, or else a flip with a phase."""
        matrix = self._pending[axis]
        if abs(matrix[1]) < ROUNDING:
            return False
        return abs(matrix[0]) < ROUNDING or self._rotate(axis, may_flip=True)

    def _rotate(self, axis: int, may_flip: bool) -> bool:
        a, b, c, d = self._pending[axis]
        flip = may_flip and abs(b) > 1.01 * abs(a)
        if flip:
            a, b, c, d = c, d, a, b
        ratio = -b / a
        tangent = abs(ratio) if ratio.real >= 0 else -abs(ratio)
        before = ratio / tangent
        self._add_term(1 << axis, 1 << axis, before)
        self._items.append((ROTATION, 1 << axis, 0, tangent))
        zero, one = a / abs(a), d / abs(d) / before
        self._pending[axis] = (0, one, zero, 0) if flip else (zero, 0, 0, one)
        return flip

    def _add_term(self, mask: int, value: int, factor: complex) -> None:
        if not is_one(factor):
            self._items.append((CUBE, mask, value, factor))

    def _end_sweeps(self) -> None:
        if self._items:
            self.stages.append(self._items)
            self._items = []

    def _table_phase(self, action: TablePhase) -> None:
        self._axes = max(self._axes, action.axes)
        flips = sum(self._flipped(axis) << axis for axis in range(action.axes))
        self._end_sweeps()
        key = id(action.table), flips
        if key not in self._mirrors:
            table = action.table
            for axis in set_bits(flips):
                table = self._tables_over(action.axes).mirrored(table, axis)
            self._mirrors[key] = action.table, table
        self.stages.append(TablePhase(self._mirrors[key][1], action.axes, action.factor))

    def _tables_over(self, axes: int) -> Tables:
        if self._tables.axes != axes:
            self._tables = Tables(axes)
        return self._tables

    def _all_balanced(self) -> bool:
        return all(abs(abs(m[2]) - abs(m[3])) < ROUNDING for m in self._pending[: self._axes])

    def _reflect(self, factor: complex) -> None:
        """A phase on all ones, seen through the pending matrices, is one on the uniform state."""
        for axis in range(self._axes):
            matrix = self._pending[axis]
            twist = matrix[3] / matrix[2]
            self._add_term(1 << axis, 1 << axis, twist)
            self._pending[axis] = product(matrix, phase_gate(1 / twist))
        self._add_search(Search(self._take_mark(), factor))

    def _take_mark(self) -> TablePhase:
        """Removes the phase that comes last so far, if it can be had as one table."""
        axes, items = self._axes, self._items
        mark = TablePhase(0, axes, -1)
        if any(kind != CUBE or not is_one(-factor) for kind, _, _, factor in items):
            self._end_sweeps()
            return mark
        last = self.stages[-1] if self.stages else None
        if (
            isinstance(last, TablePhase)
            and last.axes == axes
            and (not items or is_one(-last.factor))
        ):
            mark = last
            self.stages.pop()
        key = (id(mark.table), *(item[1:3] for item in items))
        if items and key not in self._signs:
            table = mark.table
            for _, mask, value, _ in items:
                table ^= self._tables_over(axes).cube(mask, value)
            self._signs[key] = mark, TablePhase(table, axes, -1)
        self._items = []
        return self._signs[key][1] if items else mark

    def _add_search(self, search: Search) -> None:
        last = self.stages[-1] if self.stages else None
        if isinstance(last, Search) and _alike(last, search):
            self.stages[-1] = Search(last.mark, last.factor, last.count + search.count)
        else:
            self.stages.append(search)

    def _rounds(self, action: Rounds) -> None:
        self.settle()
        inner = _Fuser(self._axes)
        inner.take(action.actions)
        inner.settle()
        self._axes = inner._axes
        self.phase *= (inner.phase / abs(inner.phase)) ** action.count
        match inner.stages:
            case [Search() as only]:
                self._add_search(Search(only.mark, only.factor, only.count * action.count))
            case [list() as items] if (times := _unrolling(len(items), action.count)) > 1:
                self.stages.append(Repeated(action.count // times, [items * times]))
                self._items = items * (action.count % times)
            case [_, *_]:
                self.stages.append(Repeated(action.count, inner.stages))


def _unrolling(items: int, count: int) -> int:
    """How many short rounds to schedule as one: it costs once what each round costs in calls."""
    return min(math.isqrt(count // items), _LONGEST_UNROLLED // items)


def _alike(first: Search, second: Search) -> bool:
    a, b = first.mark, second.mark
    same_phases = is_one(a.factor / b.factor) and is_one(first.factor / second.factor)
    return same_phases and a.axes == b.axes and (a.table is b.table or a.table == b.table)
