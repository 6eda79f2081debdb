"""Cancels neighbouring inverses and merges rotations, exactly.

Two gates are neighbours when they act on the same qubits and nothing comes between them there.
"""

import math
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from nm_core import Target
from nm_core.ir import Assert, Body, Gate, If, Operation, walk
from nm_passes.lower.angles import EIGHTH, PHASE_GATES, ROUNDING, eighths

_ROTATIONS = frozenset({"Rx", "Ry", "Rz", "RXX", "RYY", "RZZ"})
_NAMED_PHASES = {count % 8: name for name, count in PHASE_GATES.items()}
_X_POWERS = {"SX": 1, "X": 2, "SXdg": 3}


def simplify(body: Iterable[Operation], target: Target) -> Body:
    """A lowered body, simplified within the target's gates, with one global phase at its head."""
    kept = _Neighbours(target)
    for op in body:
        if type(op) is Gate:
            kept.add_gate(op)
        elif type(op) is If:
            then, otherwise = simplify(op.body, target), simplify(op.otherwise, target)
            kept.add(replace(op, body=then, otherwise=otherwise))
        else:
            kept.add(op)
    phase = [Gate("GPhase", (), (), (kept.phase,))] if kept.phase else []
    return (*phase, *filter(None, kept.operations))


class _Neighbours:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._on_wire: defaultdict[int, list[int]] = defaultdict(lambda: [-1])
        self.operations: list[Operation | None] = []
        self.phase = 0.0

    def add(self, op: Operation) -> None:
        for wire in _wires(op):
            self._on_wire[wire].append(len(self.operations))
        self.operations.append(op)

    def add_gate(self, gate: Gate) -> None:
        wires = gate.targets + gate.controls
        if (phase := _scalar(gate)) is not None and not (phase and gate.controls):
            self.phase = _sum(self.phase, phase, math.tau)
            return
        index = self._on_wire[wires[0]][-1]
        before = self.operations[index] if index >= 0 else None
        if (
            type(before) is Gate
            and len(before.targets) + len(before.controls) == len(wires)
            and all(self._on_wire[wire][-1] == index for wire in wires)
            and (joined := self._joined(before, gate))
        ):
            self.operations[index] = None
            for wire in wires:
                self._on_wire[wire].pop()
            self.add_gate(joined)
        else:
            self.add(gate)

    def _joined(self, first: Gate, second: Gate) -> Gate | None:
        """One gate that does the work of two on the same wires."""
        for name, angles in _products(first, second):
            if name == "I" or self._target.allows(name, len(first.controls)):
                return Gate(name, first.targets, first.controls, angles, first.span)
        return None


def _products(first: Gate, second: Gate) -> list[tuple[str, tuple[float, ...]]]:
    one, other = _phase_angle(first), _phase_angle(second)
    if one is not None and other is not None:
        # A phase gate is the same whichever of its wires is called the target.
        angle = _sum(one, other, math.tau)
        named = _NAMED_PHASES.get((eighths(angle) or 0) % 8) if angle else "I"
        return [(named, ()), ("P", (angle,))] if named else [("P", (angle,))]
    if set(first.targets) != set(second.targets):
        return []
    if first.name == second.name and first.name in _ROTATIONS:
        return [(first.name, (_sum(first.angles[0], second.angles[0], 2 * math.tau),))]
    if first.name in _X_POWERS and second.name in _X_POWERS:
        return [(("I", *_X_POWERS)[(_X_POWERS[first.name] + _X_POWERS[second.name]) % 4], ())]
    undoing = first.inverse()
    return [("I", ())] if (undoing.name, undoing.angles) == (second.name, second.angles) else []


def _phase_angle(gate: Gate) -> float | None:
    if gate.name in PHASE_GATES:
        return PHASE_GATES[gate.name] * EIGHTH
    return gate.angles[0] if gate.name == "P" else None


def _scalar(gate: Gate) -> float | None:
    """The phase of a gate that is only a phase."""
    if gate.name == "I":
        return 0.0
    if gate.name == "GPhase":
        return gate.angles[0]
    if len(gate.angles) == 1 and (count := eighths(gate.angles[0])) is not None and not count % 8:
        return math.pi if gate.name in _ROTATIONS and count % 16 else 0.0
    return None


def _sum(first: float, second: float, period: float) -> float:
    """Within half a period of zero. What only rounding keeps from a whole eighth becomes one."""
    total = math.remainder(_reduced(first, period) + _reduced(second, period), period)
    nearest = round(total / EIGHTH) * EIGHTH
    return nearest if abs(total - nearest) <= ROUNDING * min(abs(first), abs(second), 8) else total


def _reduced(angle: float, period: float) -> float:
    # Sine and cosine reduce a large angle by π itself, and `remainder` by its rounded value.
    if abs(angle) <= period:
        return angle
    scale = period / math.tau
    return scale * math.atan2(math.sin(angle / scale), math.cos(angle / scale))


def _wires(op: Operation) -> Iterable[int]:
    if isinstance(op, Gate):
        return op.targets + op.controls
    if isinstance(op, Assert):
        return ()
    if isinstance(op, If):
        return {wire for inner in walk(op.body + op.otherwise) for wire in _wires(inner)}
    wires: Iterable[int] = getattr(op, "wires", ())
    return wires
