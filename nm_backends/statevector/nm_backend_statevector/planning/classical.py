"""Evaluates a run of ops on every basis state at once, one bit of a table for each.

A run is more than permutations and phases. The target of an op may be in a superposition that
depends on the basis state, as within a cheap Toffoli: it is then *open*, and has a vector for each
class of states. It closes when those vectors are again the two of one basis.
"""

from collections.abc import Container

from nm_backend_statevector.actions import Op
from nm_backend_statevector.matrices import (
    IDENTITY,
    ROUNDING,
    Matrix,
    X,
    adjoint,
    is_diagonal,
    is_one,
    is_sharp,
    phase_gate,
    product,
    sharpened,
    unitarised,
    with_first_column,
)
from nm_backend_statevector.planning.layout import Layout
from nm_backend_statevector.planning.phases import Phases

_Classes = list[tuple[int, complex, complex]]
"""Tables that divide the basis states, each with a wire's two amplitudes there."""

_MOST_CLASSES = 32
_MOST_SKIPPED_IN_A_ROW = 256
_MOST_ATTEMPTS = 6


class ClassicalRun:
    """It changes nothing in the layout until `commit`."""

    def __init__(self, layout: Layout, dense: set[int]) -> None:
        """The `dense` wires are better off with an axis than open."""
        layout.admit(layout.tables.axes, 1)
        self.skipped: list[Op] = []
        """The ops that it passed over. They commute with the later ones that it took."""
        self.end = 0
        self.last_closed = 0
        """The latest end at which no wire was open."""
        self.open: dict[int, _Classes] = {}
        self.opened_at: dict[int, int] = {}
        self._layout = layout
        self._dense = dense
        self._full = layout.tables.full
        self._values: dict[int, int] = {}
        self._turns = dict(layout.turns)
        self._phases = Phases(layout.tables)
        self._room = self._position = 0

    def scan(
        self, ops: list[Op], start: int, stop: int, barred: Container[int] = ()
    ) -> "ClassicalRun":
        """Takes what it can of some ops, other than those at the `barred` positions."""
        turns, blocked = self._turns, set[int]()
        self.end = self.last_closed = start
        passed: list[Op] = []
        for position in range(start, stop):
            op = controls, target, matrix = ops[position]
            if blocked and (target in blocked or not blocked.isdisjoint(controls)):
                taken = False
            elif controls:
                self._position = position
                taken = position not in barred and self._take(controls, target, matrix)
            else:
                turns[target] = sharpened(product(matrix, turns.get(target, IDENTITY)))
                taken = True
            if not taken:
                blocked.update(controls, (target,))
                passed.append(op)
                if len(passed) > _MOST_SKIPPED_IN_A_ROW:
                    break
                continue
            if passed:
                self.skipped += passed
                passed = []
            self.end = position + 1
            if not self.open:
                self.last_closed = self.end
            if len(self._phases.classes) > _MOST_CLASSES * (4 if self.open else 1):
                break
        return self

    def commit(self) -> None:
        """Moves the outcome of a closed run into the layout."""
        layout = self._layout
        for wire in list(self._values):
            self._absorb_phase(wire)
        flips, adrift, values = self._restore_axes()
        phases, linear = self._phases.without_linear_part()
        *others, (common, _) = sorted(phases.classes, key=lambda each: each[1].bit_count())
        layout.phase *= common
        for phase, states in others:
            layout.shift(states, phase / common)
        layout.actions += [((), axis, phase_gate(factor)) for axis, factor in linear.items()]
        for axis, table in flips:
            layout.flip(axis, table)
        layout.turns = self._turns
        # The wires that had axes stay first, as the likeliest to get them back.
        layout.functions = {}
        for wire in adrift:
            del layout.axis_of[wire]
        for wire in dict.fromkeys([*adrift, *values]):
            if wire not in layout.axis_of:
                layout.set_table(wire, values[wire])

    def _value(self, wire: int) -> int:
        if wire not in self._values:
            self._values[wire] = self._layout.table(wire)
            if len(self._values) > self._room:
                self._room = 2 * len(self._values)
                self._layout.admit(self._layout.tables.axes, self._room)
        return self._values[wire]

    def _take(self, controls: tuple[int, ...], target: int, matrix: Matrix) -> bool:
        where, blurred = self._full, None
        for control in controls:
            turn = self._turns.get(control, IDENTITY)
            if control in self.open or not is_sharp(turn):
                if blurred is not None:
                    return False
                blurred = control
            else:
                value = self._value(control)
                value = value if is_diagonal(turn) else value ^ self._full
                where = value if where is self._full else where & value
        if blurred is None:
            return self._act(where, target, matrix)
        # A control in superposition can stand in for the target, if that only gets a phase.
        own = self._beneath_turn(target, matrix)
        if target in self.open or not is_diagonal(own) or self._stays_dense(blurred):
            return False
        upper = where & self._value(target)
        parts = [(where ^ upper, own[0]), (upper, own[3])]
        if len(self.open.get(blurred, ())) > _MOST_CLASSES:
            return False
        for states, factor in parts:
            if not is_one(factor):
                self._act(states, blurred, phase_gate(factor), insist=True)
        return True

    def _beneath_turn(self, wire: int, matrix: Matrix) -> Matrix:
        if (turn := self._turns.get(wire)) is None:
            return matrix
        return product(adjoint(turn), product(matrix, turn))

    def _act(self, where: int, wire: int, matrix: Matrix, insist: bool = False) -> bool:
        own = self._beneath_turn(wire, matrix)
        if wire in self.open or not is_sharp(own):
            too_many = len(self.open.get(wire, ())) > _MOST_CLASSES
            if not insist and (too_many or self._stays_dense(wire)):
                return False
            self._act_on_classes(where, wire, own)
            return True
        value = self._value(wire)
        if own != X:
            zero, one = (own[0], own[3]) if is_diagonal(own) else (own[2], own[1])
            upper = where & value
            self._phases.multiply(where ^ upper, zero)
            self._phases.multiply(upper, one)
        if not is_diagonal(own):
            self._values[wire] = value ^ where
        return True

    def _stays_dense(self, wire: int) -> bool:
        """Whether the engine can rotate a wire at no cost in axes that it would not have anyway."""
        layout = self._layout
        if wire in self.open:
            return False
        if wire not in layout.axis_of:
            return wire in self._dense and not self._value(wire)
        axis = layout.axis_of[wire]
        tables = {**layout.functions, **self._values}
        others = (table for w, table in tables.items() if table and w not in layout.axis_of)
        return not any(layout.tables.depends(table, axis) for table in others)

    def _act_on_classes(self, where: int, wire: int, matrix: Matrix) -> None:
        value = self._value(wire)
        if wire not in self.open:
            self.opened_at[wire] = self._position
        a, b, c, d = matrix
        classes: _Classes = []
        for states, zero, one in self.open.pop(wire, [(value ^ self._full, 1, 0), (value, 0, 1)]):
            inside = states & where
            self._add_class(classes, states ^ inside, zero, one)
            self._add_class(classes, inside, a * zero + b * one, c * zero + d * one)
        _, zero, one = classes[0]
        if len(classes) == 1:
            self._values[wire], basis = 0, with_first_column(zero, one)
        elif len(classes) == 2 and abs(_overlap(classes[0], *classes[1][1:])) < ROUNDING:
            self._values[wire], basis = classes[1][0], (zero, classes[1][1], one, classes[1][2])
        else:
            self.open[wire] = classes
            return
        self._turns[wire] = unitarised(product(self._turns.get(wire, IDENTITY), basis))

    def _add_class(self, classes: _Classes, states: int, zero: complex, one: complex) -> None:
        if not states:
            return
        for i, known in enumerate(classes):
            if abs(known[1] * one - known[2] * zero) < ROUNDING:
                ratio = _overlap(known, zero, one)
                self._phases.multiply(states, ratio / abs(ratio))
                classes[i] = known[0] | states, known[1], known[2]
                return
        classes.append((states, zero, one))

    def _absorb_phase(self, wire: int) -> None:
        """Moves a turn that keeps basis states into the wire's table and the phases."""
        turn, value = self._turns.get(wire), self._values[wire]
        if turn is None or not value or not is_sharp(turn):
            return
        del self._turns[wire]
        self._act(self._full, wire, turn)

    def _restore_axes(self) -> tuple[list[tuple[int, int]], list[int], dict[int, int]]:
        """Flips that make axes their wires' values again, the wires left over, and the tables."""
        layout, tables = self._layout, self._layout.tables
        values = {**layout.functions, **self._values}
        flips: list[tuple[int, int]] = []
        moved = [w for w in values if w in layout.axis_of and values[w] != layout.table(w)]
        while moved:
            changes = ((w, values[w] ^ layout.table(w)) for w in moved)
            simple = (c for c in changes if not tables.depends(c[1], layout.axis_of[c[0]]))
            if (found := next(simple, None)) is None:
                break
            (wire, change), axis = found, layout.axis_of[found[0]]
            moved.remove(wire)
            if change:
                flips.append((axis, change))
                for other in [*moved, *(w for w in values if w not in layout.axis_of)]:
                    values[other] ^= (values[other] ^ tables.mirrored(values[other], axis)) & change
        return flips, moved, values


def closed_run(layout: Layout, dense: set[int], ops: list[Op], start: int) -> ClassicalRun:
    """The longest run that leaves no wire open.

    A transpiler may start one Toffoli long before the rest of it is ready. It is then put off.
    """
    barred: set[int] = set()
    run = ClassicalRun(layout, dense).scan(ops, start, len(ops))
    for _ in range(_MOST_ATTEMPTS):
        if not run.open:
            return run
        barred.update(run.opened_at[wire] for wire in run.open)
        run = ClassicalRun(layout, dense).scan(ops, start, run.end, barred)
    return ClassicalRun(layout, dense).scan(ops, start, run.last_closed, barred)


def _overlap(known: tuple[int, complex, complex], zero: complex, one: complex) -> complex:
    return known[1].conjugate() * zero + known[2].conjugate() * one
