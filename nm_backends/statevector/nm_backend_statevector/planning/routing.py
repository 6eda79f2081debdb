"""Sends each op where it costs least: to a wire's turn, into a table, or to the dense engine."""

from collections.abc import Hashable

from msgspec import Struct

from nm_backend_statevector.actions import Action, Op
from nm_backend_statevector.matrices import (
    IDENTITY,
    ROUNDING,
    is_diagonal,
    is_one,
    is_sharp,
    phase_gate,
)
from nm_backend_statevector.planning.classical import ClassicalRun, closed_run
from nm_backend_statevector.planning.layout import Layout
from nm_backend_statevector.planning.roles import Roles, roles_in

_MOST_REMEMBERED = 16
_SHORTEST_REMEMBERED = 8
_OPS_WORTH_A_TABLE = 12


class _Remembered(Struct, frozen=True):
    """A classical run, to be used again where the same ops meet the same layout."""

    ops: list[Op]
    skipped: list[Op]
    after: Layout
    """With the actions and the phase of that run alone."""


class Router:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._credit = 0
        """Reuse earns it, and evaluating a run that the engine could have done spends it."""
        self._remembered: dict[Hashable, _Remembered] = {}

    def expect_rounds(self, ops: list[Op]) -> None:
        """Gives out the axes that a first round would, which would make it unlike the second."""
        if _recurs(ops, repeated=True):
            self._span(roles_in(ops, self.layout))

    def take(self, ops: list[Op], repeated: bool) -> None:
        """It rewrites the list as it goes."""
        layout = self.layout
        roles = roles_in(ops, layout)
        # Gates on axes alone are worth a table only if it will be used again.
        worth_trying_from = 0 if _recurs(ops, repeated) else len(ops)
        position, self._credit = 0, _MOST_REMEMBERED
        while position < len(ops):
            controls, target, matrix = op = ops[position]
            if not controls:
                layout.turn(target, matrix)
            elif not layout.functions and layout.axis_of.keys() >= {*controls, target}:
                if len(controls) > 1 and position >= worth_trying_from and self._credit > 0:
                    reached, worth_trying_from = self._run(ops, position, roles, optional=True)
                    if reached > position:
                        position = reached
                        continue
                self._dense(op)
            elif (simpler := self._simplified(op)) is not op:
                if simpler is not None:
                    ops[position] = simpler
                    continue
            elif self._is_dense(op, roles):
                self._dense(op)
            else:
                reached, _ = self._run(ops, position, roles)
                if reached == position:
                    reached += self._single(ops, position, roles)
                position = reached
                continue
            position += 1

    def _simplified(self, op: Op) -> Op | None:
        """Drops constant controls, and turns an op on its own eigenstate into a phase."""
        layout = self.layout
        controls, target, matrix = op
        constant = [c for c in controls if layout.is_lone(c) and layout.is_sharp(c)]
        if constant:
            if any(is_diagonal(layout.turns.get(c, IDENTITY)) for c in constant):
                return None
            return tuple(c for c in controls if c not in constant), target, matrix
        if layout.is_lone(target):
            zero, _, one, _ = layout.turns.get(target, IDENTITY)
            new_zero, new_one = (
                matrix[0] * zero + matrix[1] * one,
                matrix[2] * zero + matrix[3] * one,
            )
            if abs(new_zero * one - new_one * zero) < ROUNDING:
                factor = new_zero * zero.conjugate() + new_one * one.conjugate()
                kicked = controls[:-1], controls[-1], phase_gate(factor / abs(factor))
                return None if is_one(factor) else kicked
        return op

    def _is_dense(self, op: Op, roles: Roles) -> bool:
        layout = self.layout
        wires = (*op[0], op[1])
        if layout.is_adrift:
            return False
        if not all(w in layout.axis_of or (w in roles.dense and layout.is_lone(w)) for w in wires):
            return False
        moved = (w for w in wires if w in layout.axis_of and (w == op[1] or w in layout.turns))
        return not layout.functions or not any(map(layout.dependents, moved))

    def _dense(self, op: Op) -> None:
        layout = self.layout
        controls, target, matrix = op
        for wire in (*controls, target):
            layout.deliver(wire)
        if layout.functions and not is_diagonal(matrix):
            layout.isolate(target)
        axes = tuple([layout.axis_of[control] for control in controls])
        layout.actions.append((axes, layout.axis_of[target], matrix))

    def _single(self, ops: list[Op], position: int, roles: Roles) -> bool:
        """Takes one op for which no run could be had, or else only readies its controls."""
        controls, _, matrix = ops[position]
        if blurred := [control for control in controls if not self.layout.is_sharp(control)]:
            self.layout.deliver(blurred[0])
            return False
        run = ClassicalRun(self.layout, roles.dense).scan(ops, position, position + 1)
        sharp = is_sharp(matrix) and self.layout.is_sharp(ops[position][1])
        if sharp and run.last_closed > position:
            run.commit()
        else:
            self._dense(ops[position])
        return True

    def _span(self, roles: Roles) -> None:
        """Gives axes to the wires that tables will range over."""
        for wire in sorted(roles.steering):
            if self.layout.is_lone(wire) and not self.layout.is_sharp(wire):
                self.layout.deliver(wire)

    def _run(
        self, ops: list[Op], start: int, roles: Roles, optional: bool = False
    ) -> tuple[int, int]:
        """Takes a classical run. Gives the next position, and the first at which to try another."""
        layout = self.layout
        self._span(roles)
        layout.tidy()
        key = None if layout.functions else (layout.signature(), ops[start])
        known = self._remembered.get(key)
        if known is None or ops[start : start + len(known.ops)] != known.ops:
            self._credit -= optional
            trial = layout.copy()
            run = closed_run(trial, roles.dense, ops, start)
            if run.end == start:
                return start, start
            run.commit()
            taken = run.end - start - len(run.skipped)
            if optional and (trial.is_adrift or _weight(trial.actions) > taken):
                return start, run.end
            known = _Remembered(ops[start : run.end], run.skipped, trial)
            if key and len(known.ops) >= _SHORTEST_REMEMBERED:
                if len(self._remembered) == _MOST_REMEMBERED:
                    del self._remembered[next(iter(self._remembered))]
                self._remembered[key] = known
        else:
            self._credit += 1
        layout.functions, layout.turns = dict(known.after.functions), dict(known.after.turns)
        layout.axis_of = dict(known.after.axis_of)
        layout.actions += known.after.actions
        layout.phase *= known.after.phase
        end = start + len(known.ops)
        ops[end - len(known.skipped) : end] = known.skipped
        return end - len(known.skipped), start


def _recurs(ops: list[Op], repeated: bool) -> bool:
    """Whether a table of gates on axes alone might be used often enough to pay for itself."""
    wide = [op for op in ops if len(op[0]) > 1]
    return len(wide) >= _OPS_WORTH_A_TABLE // 2 and (repeated or 8 * len(set(wide)) < len(wide))


def _weight(actions: list[Action]) -> int:
    return sum(bool(a[0]) if isinstance(a, tuple) else _OPS_WORTH_A_TABLE for a in actions)
