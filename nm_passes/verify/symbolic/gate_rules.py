"""Takes a path sum through a circuit."""

from collections.abc import Iterable
from itertools import islice

from nm_core.ir import Gate, Wires
from nm_passes.verify.symbolic.angles import HALF, MASK, Angles
from nm_passes.verify.symbolic.forms import ONE
from nm_passes.verify.symbolic.moves import Move, Moves
from nm_passes.verify.symbolic.pathsum import PathSum
from nm_passes.verify.symbolic.phases import simplicity
from nm_passes.verify.symbolic.steps import (
    COPY,
    FLIP,
    GLOBAL,
    HADAMARD,
    PHASE,
    SIGN,
    SWAP,
    Step,
    steps_of,
)

_GATES_AT_ONCE = 100_000


class GateRules:
    """Applies gates to a path sum, and adds up what rounding their angles costs."""

    def __init__(self, tolerance: float, as_written: bool) -> None:
        self.error = 0.0
        self.has_cancelled = False
        """Whether any Hadamards were taken out, which `as_written` forbids."""
        self._as_written = as_written
        self._stock_due = 0
        self._angles = Angles(tolerance)
        self._known: dict[tuple[str, tuple[float, ...], bool], tuple[list[Step], float]] = {}

    def apply(self, state: PathSum, circuit: Iterable[Gate]) -> None:
        stream = iter(circuit)
        while batch := list(islice(stream, _GATES_AT_ONCE)):
            moves = self._moves(batch)
            self.has_cancelled |= None in moves.made
            state.slack = self._angles.slack
            state.phase.constant += moves.constant
            self._make(state, moves.made)

    def _moves(self, circuit: list[Gate]) -> Moves:
        moves, known = Moves(self._as_written), self._known
        for gate in circuit:
            name, controls = gate.name, gate.controls
            if len(controls) == 1 and name == "X":
                moves.cnot(controls[0], gate.targets[0])
            elif len(controls) == 1 and name == "Z":
                moves.cz(controls[0], gate.targets[0])
            else:
                key = name, gate.angles, bool(controls)
                steps, error = known.get(key) or self._learn(key)
                self.error += error
                moves.add(gate, steps)
        return moves

    def _learn(self, key: tuple[str, tuple[float, ...], bool]) -> tuple[list[Step], float]:
        name, angles, controlled = key
        snapped = [self._angles.snap(angle) for angle in angles]
        steps = steps_of(name, [units for units, _ in snapped], controlled)
        kept = [step for step in steps if step[0] not in (PHASE, GLOBAL) or step[2] & MASK]
        self._known[key] = kept, sum(error for _, error in snapped)
        return self._known[key]

    def _make(self, state: PathSum, moves: list[Move | None]) -> None:
        wires, effort = state.wires, state.forms.effort
        for kind, wire, value in filter(None, moves):
            effort.spend(2 + len(wires[wire]) // 8)
            if effort.spent > self._stock_due:
                self._stock_due = effort.spent + state.take_stock()
            if kind == PHASE:
                state.turn(wires[wire], value)
            elif kind == COPY:
                state.flip(wire, wires[value])
            elif kind == HADAMARD:
                state.hadamard(wire)
            elif kind == FLIP:
                state.flip(wire, ONE)
            elif kind == SIGN:
                state.turn_both(wires[value], wires[wire], HALF)
            else:
                _controlled(state, *value)


def _controlled(state: PathSum, kind: int, angle: int, controls: Wires, targets: Wires) -> None:
    forms = state.forms
    if kind != GLOBAL and kind != FLIP:
        controls = (*controls, targets[kind == SWAP])
    factors = [state.wires[wire] for wire in controls]
    forms.effort.spend(4 * len(factors) + sum(map(len, factors)) // 4)
    if len(factors) > 2 or kind in (PHASE, GLOBAL):
        # Path variables come last, where a phase can stay linear in them.
        factors.sort(key=lambda form: (not forms.summed.isdisjoint(form), simplicity(form)))
    last = factors.pop()
    others = forms.conjunction(factors)
    if kind in (PHASE, GLOBAL):
        state.turn_both(others, last, angle)
    else:
        before = state.wires[targets[0]]
        state.flip(targets[0], before ^ forms.product(others, last, before))
