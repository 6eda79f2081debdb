"""Each base gate as exact steps that a path sum can take."""

from collections.abc import Iterable

from nm_core.ir import Gate, Wires
from nm_passes.verify.symbolic.angles import EIGHTH, HALF, MASK, QUARTER, Angles
from nm_passes.verify.symbolic.forms import ONE
from nm_passes.verify.symbolic.pathsum import PathSum
from nm_passes.verify.symbolic.phases import simplicity

PHASE, GLOBAL, FLIP, SWAP, HADAMARD, FRAME, COPY = range(7)

Step = tuple[int, int, int]
"""A kind, the index of its target, and an angle.

Controls act on `PHASE`, `GLOBAL`, `FLIP` and `SWAP` (a swap's middle CNOT) alone. `HADAMARD`,
`FRAME` (a phase) and `COPY` (a CNOT from the other target) come in pairs around those, and cancel
where a control is 0.
"""

_H: Step = HADAMARD, 0, 0
_X: Step = FLIP, 0, 0
_COPY: Step = COPY, 0, 0
_FIXED_PHASES = {"I": 0, "Z": HALF, "S": QUARTER, "Sdg": -QUARTER, "T": EIGHTH, "Tdg": -EIGHTH}


def _rz(angle: int) -> list[Step]:
    return [(PHASE, 0, angle), (GLOBAL, 0, -angle // 2)]


def _ry(angle: int, controlled: bool) -> list[Step]:
    quarters, odd = divmod(angle, QUARTER)
    if odd or (controlled and quarters & 1):
        return [(FRAME, 0, -QUARTER), _H, *_rz(angle), _H, (FRAME, 0, QUARTER)]
    # A quarter turn is H Z and a half turn X Z, which spares path variables.
    sign: Step = PHASE, 0, HALF
    steps = [sign, _H] * (quarters & 1) + [sign, _X] * (quarters >> 1 & 1)
    return [*steps, (GLOBAL, 0, HALF * (quarters >> 2 & 1))]


def _rx(angle: int, controlled: bool) -> list[Step]:
    return [(FRAME, 0, QUARTER), *_ry(angle, controlled), (FRAME, 0, -QUARTER)]


def _rzz(angle: int) -> list[Step]:
    return [_COPY, *_rz(angle), _COPY]


def steps_of(name: str, angles: list[int], controlled: bool) -> list[Step]:
    angle = angles[0] if angles else 0
    both: list[Step] = [_H, (HADAMARD, 1, 0)]
    swap: list[Step] = [(COPY, 1, 0), (SWAP, 0, 0), (COPY, 1, 0)]
    match name:
        case "X":
            return [_X]
        case "Y":
            return [(PHASE, 0, HALF), _X, (GLOBAL, 0, QUARTER)]
        case "H":
            return [(PHASE, 0, HALF), *_ry(QUARTER, True)] if controlled else [_H]
        case "SX" | "SXdg":
            angle = QUARTER if name == "SX" else -QUARTER
            return [*_rx(angle, controlled), (GLOBAL, 0, angle // 2)]
        case "SWAP":
            return swap
        case "iSWAP" | "iSWAPdg":
            return [_COPY, (PHASE, 0, QUARTER if name == "iSWAP" else -QUARTER), _COPY, *swap]
        case "Rx":
            return _rx(angle, controlled)
        case "Ry":
            return _ry(angle, controlled)
        case "Rz":
            return _rz(angle)
        case "P":
            return [(PHASE, 0, angle)]
        case "GPhase":
            return [(GLOBAL, 0, angle)]
        case "U":
            return [(PHASE, 0, angles[2]), *_ry(angle, controlled), (PHASE, 0, angles[1])]
        case "RZZ":
            return _rzz(angle)
        case "RXX":
            return [*both, *_rzz(angle), *both]
        case "RYY":
            before: list[Step] = [(FRAME, 0, -QUARTER), (FRAME, 1, -QUARTER)]
            after: list[Step] = [(FRAME, 0, QUARTER), (FRAME, 1, QUARTER)]
            return [*before, *both, *_rzz(angle), *both, *after]
    return [(PHASE, 0, _FIXED_PHASES[name])]


class GateRules:
    """Applies gates to a path sum, and adds up what rounding their angles costs."""

    def __init__(self, tolerance: float) -> None:
        self.error = 0.0
        self._stock_due = 0
        self._angles = Angles(tolerance)
        self._known: dict[tuple[str, tuple[float, ...], bool], tuple[list[Step], float]] = {}

    def apply(self, state: PathSum, circuit: Iterable[Gate]) -> None:
        wires, effort = state.wires, state.forms.effort
        for gate in circuit:
            controls, targets = gate.controls, gate.targets
            effort.spend(2 + len(wires[targets[0]]) // 8 if targets else 2)
            if effort.spent > self._stock_due:
                self._stock_due = effort.spent + state.take_stock()
            if gate.name == "X" and len(controls) < 2:
                state.flip(targets[0], wires[controls[0]] if controls else ONE)
                continue
            key = gate.name, gate.angles, bool(controls)
            if key not in self._known:
                self._learn(key)
                state.slack = self._angles.slack
            steps, error = self._known[key]
            self.error += error
            for kind, index, angle in steps:
                if controls and kind <= SWAP:
                    _controlled(state, kind, angle, controls, targets)
                elif kind in (PHASE, FRAME):
                    state.turn(wires[targets[index]], angle)
                elif kind == HADAMARD:
                    state.hadamard(targets[index])
                elif kind == GLOBAL:
                    state.phase.constant += angle
                elif kind == FLIP:
                    state.flip(targets[0], ONE)
                else:
                    state.flip(targets[index], wires[targets[1 - index]])

    def _learn(self, key: tuple[str, tuple[float, ...], bool]) -> None:
        name, angles, controlled = key
        snapped = [self._angles.snap(angle) for angle in angles]
        steps = steps_of(name, [units for units, _ in snapped], controlled)
        kept = [step for step in steps if step[0] not in (PHASE, GLOBAL) or step[2] & MASK]
        self._known[key] = kept, sum(error for _, error in snapped)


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
