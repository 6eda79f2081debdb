"""How many Toffolis, T gates, rotations and two-qubit gates lowering would emit, from the tree."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from nm_core import Target
from nm_core.diagnostics import CompileError, error
from nm_core.gates import GATES
from nm_core.ir import Adjoint, Call, Controlled, Gate, Operation, Repeat, Routine, Within, blocks
from nm_passes.lower.angles import EIGHTH, eighths
from nm_passes.lower.identities import MOST_CONTROLS, identities

COUNTED_BASIS = Target(
    name="estimate",
    gates={name: 0 for name, gate in GATES.items() if gate.targets == 1}
    | {"X": 2, "Z": 2, "Y": 1, "SWAP": 0, "iSWAP": 0, "iSWAPdg": 0},
)
"""What is counted as it stands. Any other gate is counted as the gates that it lowers to."""


class Counts(NamedTuple):
    toffolis: int = 0
    t_gates: int = 0
    rotations: int = 0
    two_qubit_gates: int = 0


# A base gate, its angles, and the number of its controls.
_Kind = tuple[str, tuple[float, ...], int]


class GateCounter:
    """`spare` says whether a qubit outside a routine, or a gate, is there to be borrowed."""

    def __init__(self) -> None:
        self._routines: dict[tuple[Routine, int, bool, bool], Counts] = {}
        self._gates: dict[tuple[_Kind, bool], Counts] = {}

    def of_routine(
        self, routine: Routine, controls: int = 0, spare: bool = False, inverted: bool = False
    ) -> Counts:
        key = routine, controls, spare, inverted
        if key not in self._routines:
            room = routine.width + controls + spare
            self._routines[key] = self._of_body(routine.body, room, controls, inverted)
        return self._routines[key]

    def _of_body(
        self, body: Iterable[Operation], room: int, controls: int = 0, inverted: bool = False
    ) -> Counts:
        kinds: Counter[_Kind] = Counter()
        parts: Counter[Counts] = Counter()
        # How often each block runs forwards and inverted: `U` lowers differently each way.
        pending = [(body, controls, (int(not inverted), int(inverted)))]
        while pending:
            block, controls, runs = pending.pop()
            ways = [(bool(way), times) for way, times in enumerate(runs) if times]
            for op in block:
                if type(op) is Gate:
                    if (steering := controls + len(op.controls)) > MOST_CONTROLS:
                        raise _too_many_controls(op, steering)
                    for backwards, times in ways:
                        gate = op.inverse() if backwards else op
                        kinds[gate.name, gate.angles, steering] += times
                elif type(op) is Call:
                    spare = len(op.wires) + controls < room
                    for backwards, times in ways:
                        parts[self.of_routine(op.routine, controls, spare, backwards)] += times
                elif type(op) is Within:
                    pending += (op.compute, 0, (sum(runs), sum(runs))), (op.body, controls, runs)
                elif type(op) is Controlled:
                    pending.append((op.body, controls + len(op.controls), runs))
                elif type(op) is Adjoint:
                    pending.append((op.body, controls, (runs[1], runs[0])))
                else:
                    count = op.count if type(op) is Repeat else 1
                    scaled = runs[0] * count, runs[1] * count
                    pending += [(inner, controls, scaled) for inner in blocks(op)]
        for kind, times in kinds.items():
            parts[self._of_gate(kind, GATES[kind[0]].targets + kind[2] < room)] += times
        return Counts(*(sum(part[i] * n for part, n in parts.items()) for i in range(4)))

    def _of_gate(self, kind: _Kind, spare: bool) -> Counts:
        name, angles, controls = kind
        targets = GATES[name].targets
        width = targets + controls
        if COUNTED_BASIS.allows(name, controls):
            return _native(name, angles, width)
        if (kind, spare) not in self._gates:
            gate = Gate(name, tuple(range(targets)), tuple(range(targets, width)), angles)
            lowered = next(identities(gate, COUNTED_BASIS, (width,) * spare))
            self._gates[kind, spare] = self._of_body(lowered, width + spare)
        return self._gates[kind, spare]


def _too_many_controls(gate: Gate, controls: int) -> CompileError:
    return error("tool.too-many-controls", gate.span, controls=controls, limit=MOST_CONTROLS)


def _native(name: str, angles: tuple[float, ...], width: int) -> Counts:
    if width != 1:
        return Counts(toffolis=int(width == 3), two_qubit_gates=int(width == 2))
    turns = [eighths(angle) for angle in ((EIGHTH,) if name in ("T", "Tdg") else angles)]
    return Counts(t_gates=sum(n % 2 for n in turns if n), rotations=turns.count(None))
