"""Where each wire's value is to be found.

A wire is an axis of the dense state, a function of the axes (a table), or a constant. On top of
that it may have a turn: a one-qubit matrix that nothing has needed yet. A constant with a turn is
an unentangled qubit in any state, and costs nothing.

A permutation can leave an axis *adrift*, equal to no wire. That is put right only when a gate
needs the dense engine again.
"""

from collections.abc import Callable, Hashable
from copy import copy

from nm_backend_statevector.actions import Action, TableFlip, TablePhase
from nm_backend_statevector.matrices import (
    IDENTITY,
    Matrix,
    X,
    is_diagonal,
    is_sharp,
    phase_gate,
    product,
    with_first_column,
)
from nm_backend_statevector.tables import Tables, set_bits, widened

_DIGITS = 13


class Layout:
    """Its wires are slots. One in neither `axis_of` nor `functions` is the constant 0."""

    def __init__(self, admit: Callable[[int, int], None]) -> None:
        """`admit(axes, tables)` raises if so many would not fit in memory."""
        self.slots: dict[int, int] = {}
        self.axis_of: dict[int, int] = {}
        self.functions: dict[int, int] = {}
        self.turns: dict[int, Matrix] = {}
        self.vacant: dict[int, int] = {}
        """The axes that measurement has freed, each with the value that it was left in."""
        self.tables = Tables(0)
        self.admit = admit
        self.actions: list[Action] = []
        """What the engine has yet to do, for the state to be as this layout says."""
        self.phase: complex = 1

    def copy(self) -> "Layout":
        """The same wires, with nothing yet to do."""
        twin = copy(self)
        twin.slots, twin.axis_of, twin.vacant = {**self.slots}, {**self.axis_of}, {**self.vacant}
        twin.functions, twin.turns = {**self.functions}, {**self.turns}
        twin.actions, twin.phase = [], 1
        return twin

    def signature(self) -> Hashable:
        """Equal for layouts on which the same gates do the same. Call `tidy` first."""
        turns = {w: m if m is X else tuple(map(_rounded, m)) for w, m in self.turns.items()}
        parts = self.slots, self.axis_of, self.functions, self.vacant, turns
        return self.tables.axes, *(frozenset(part.items()) for part in parts)

    @property
    def is_adrift(self) -> bool:
        return len(self.axis_of) + len(self.vacant) < self.tables.axes

    def is_lone(self, wire: int) -> bool:
        return wire not in self.axis_of and wire not in self.functions

    def is_sharp(self, wire: int) -> bool:
        return wire not in self.turns or is_sharp(self.turns[wire])

    def table(self, wire: int) -> int:
        """A wire's value beneath its turn."""
        if wire in self.axis_of:
            return self.tables.variable(self.axis_of[wire])
        return self.functions.get(wire, 0)

    def set_table(self, wire: int, table: int) -> None:
        """Gives a value to a wire that has no axis."""
        self.functions.pop(wire, None)
        if table == self.tables.full:
            self.turns[wire] = product(self.turns.get(wire, IDENTITY), X)
        elif table:
            self.functions[wire] = table

    def turn(self, wire: int, matrix: Matrix) -> None:
        self.turns[wire] = product(matrix, self.turns[wire]) if wire in self.turns else matrix

    def dependents(self, wire: int) -> list[int]:
        axis = self.axis_of[wire]
        return [w for w, table in self.functions.items() if self.tables.depends(table, axis)]

    def tidy(self) -> None:
        """Hands over the turns that cost no axis, and gives each lone wire's one form."""
        for wire, (zero, _, one, _) in list(self.turns.items()):
            if wire in self.axis_of:
                if not self.functions or not self.dependents(wire):
                    self.actions.append(((), self.axis_of[wire], self.turns.pop(wire)))
            elif wire not in self.functions:
                leading = zero if abs(zero) > 0.5 else one
                common = leading / abs(leading)
                self.phase *= common
                if is_diagonal(self.turns[wire]):
                    del self.turns[wire]
                elif self.is_sharp(wire):
                    self.turns[wire] = X
                else:
                    self.turns[wire] = with_first_column(zero / common, one / common)

    def deliver(self, wire: int) -> None:
        """Gives a wire an axis, and has the engine apply its turn."""
        if self.is_adrift:
            self._anchor()
        if wire not in self.axis_of:
            self._promote(wire)
        if wire in self.turns:
            matrix = self.turns.pop(wire)
            if self.functions and not is_diagonal(matrix):
                self._move(wire, matrix)
            self.actions.append(((), self.axis_of[wire], matrix))

    def isolate(self, wire: int) -> None:
        """Leaves no table that depends on a wire's axis."""
        while dependents := self.dependents(wire):
            self._promote(dependents[0])

    def flip(self, axis: int, table: int) -> None:
        """X on an axis where a table is set."""
        if cube := self.tables.as_cube(table):
            self._on_cube(*cube, axis, X)
        else:
            self.actions.append(TableFlip(table, self.tables.axes, axis))

    def shift(self, table: int, factor: complex) -> None:
        """A phase where a table is set, which is not everywhere."""
        if cube := self.tables.as_cube(table):
            mask, value = cube
            last = mask.bit_length() - 1
            matrix = phase_gate(factor) if value >> last else (factor, 0, 0, 1)
            self._on_cube(mask ^ 1 << last, value, last, matrix)
        else:
            self.actions.append(TablePhase(table, self.tables.axes, factor))

    def release(self, wire: int, value: int) -> None:
        """Notes that the state has been projected on one value of a wire, beneath its turn."""
        if wire in self.functions and self.is_adrift:
            return  # Its table still helps to tell the states apart.
        if wire in self.axis_of:
            axis = self.axis_of.pop(wire)
            self.vacant[axis] = value
            for other, table in list(self.functions.items()):
                self.set_table(other, self.tables.restricted(table, axis, value))
        self.functions.pop(wire, None)
        if value:
            self.turns[wire] = product(self.turns.get(wire, IDENTITY), X)

    def _anchor(self) -> None:
        """Makes every axis a wire again."""
        # It needs NumPy, which a rehearsal seldom comes far enough to load.
        from nm_backend_statevector.planning.relocation import relocate

        mask = sum(1 << axis for axis in self.vacant)
        domain = self.tables.cube(mask, sum(value << axis for axis, value in self.vacant.items()))
        values = {wire: self.table(wire) for wire in (*self.axis_of, *self.functions)}
        move, owners, others = relocate(values, self.tables, domain, self.admit)
        self.actions.append(move)
        self.axis_of = {wire: axis for axis, wire in enumerate(owners)}
        self.functions, self.vacant, self.tables = {}, {}, Tables(move.axes)
        for wire, table in others.items():
            self.set_table(wire, table)

    def _move(self, wire: int, matrix: Matrix) -> None:
        if not is_sharp(matrix):
            self.isolate(wire)
            return
        for other in self.dependents(wire):
            self.functions[other] = self.tables.mirrored(self.functions[other], self.axis_of[wire])

    def _on_cube(self, mask: int, value: int, target: int, matrix: Matrix) -> None:
        negations: list[Action] = [((), axis, X) for axis in set_bits(mask & ~value)]
        self.actions += *negations, (tuple(set_bits(mask)), target, matrix), *negations

    def _promote(self, wire: int) -> None:
        axis = self.axis_of[wire] = self._free_axis()
        if table := self.functions.pop(wire, 0):
            self.flip(axis, table)
            # Its copies now follow it, and no longer hold on to the axes that it came from.
            negation = table ^ self.tables.full
            for other, same in self.functions.items():
                if same in (table, negation):
                    negated = self.tables.full if same != table else 0
                    self.functions[other] = self.tables.variable(axis) ^ negated

    def _free_axis(self) -> int:
        if self.vacant:
            axis = min(self.vacant)
            if self.vacant.pop(axis):
                self.actions.append(((), axis, X))
            return axis
        axis = self.tables.axes
        self.admit(axis + 1, len(self.functions))
        self.tables = Tables(axis + 1)
        self.functions = {w: widened(t, axis, axis + 1) for w, t in self.functions.items()}
        self.actions.append(((), axis, IDENTITY))
        return axis


def _rounded(number: complex) -> complex:
    return complex(round(number.real, _DIGITS), round(number.imag, _DIGITS))
