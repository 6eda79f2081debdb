"""Cancels neighbouring inverses and merges rotations, exactly.

Two gates are neighbours when they act on the same qubits and nothing comes between them there.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from nm_core import Target
from nm_core.gates import GATES, Angles
from nm_core.ir import Barrier, Body, Call, Gate, If, Measure, Operation, Reset, walk
from nm_passes.lower.angles import EIGHTH, PHASE_GATES, angle_sum, eighths, phase_terms, would_swamp

_Kind = tuple[str, Angles]

_MOST_REMEMBERED = 4096
_ROTATIONS = frozenset({"Rx", "Ry", "Rz", "RXX", "RYY", "RZZ"})
_NAMED_PHASES = {count % 8: name for name, count in PHASE_GATES.items()}
_X_POWERS = {"SX": 1, "X": 2, "SXdg": 3}
_FAMILIES = {
    **{name: min(name, gate.inverse) for name, gate in GATES.items()},
    **dict.fromkeys(_X_POWERS, "X"),
    **dict.fromkeys(PHASE_GATES, "P"),
}
"""Only two gates of one family can make one gate."""


def simplify(body: Iterable[Operation], target: Target) -> Body:
    """A lowered body, simplified within the target's gates, with its global phase at its head."""
    kept = _Neighbours(target)
    for op in body:
        if type(op) is Gate:
            kept.add_gate(op)
        elif type(op) is If:
            then, otherwise = simplify(op.body, target), simplify(op.otherwise, target)
            kept.add(replace(op, body=then, otherwise=otherwise))
        else:
            kept.add(op)
    phase = [Gate("GPhase", (), (), (term,)) for term in phase_terms(kept.phases)]
    return (*phase, *filter(None, kept.operations))


class _Neighbours:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._products: dict[tuple[_Kind, _Kind, bool], list[_Kind]] = {}
        self._on_wire: defaultdict[int, list[int]] = defaultdict(lambda: [0])
        self.operations: list[Operation | None] = [None]
        self.phases: Counter[float] = Counter()

    def add(self, op: Operation) -> None:
        for wire in _wires(op):
            self._on_wire[wire].append(len(self.operations))
        self.operations.append(op)

    def add_gate(self, gate: Gate) -> None:
        if gate.angles or gate.name == "I":
            phase = _scalar(gate)
            if phase is not None and not (phase and gate.controls):
                self.phases[phase] += 1
                return
        wires, on_wire, operations = gate.targets + gate.controls, self._on_wire, self.operations
        index = on_wire[wires[0]][-1]
        before = operations[index]
        if (
            type(before) is Gate
            and _FAMILIES[before.name] == _FAMILIES[gate.name]
            and len(before.targets) + len(before.controls) == len(wires)
            and (len(wires) == 1 or all(on_wire[wire][-1] == index for wire in wires))
            and (joined := self._joined(before, gate))
        ):
            operations[index] = None
            for wire in wires:
                on_wire[wire].pop()
            self.add_gate(joined)
            return
        index = len(operations)
        operations.append(gate)
        for wire in wires:
            on_wire[wire].append(index)

    def _joined(self, first: Gate, second: Gate) -> Gate | None:
        """One gate that does the work of two on the same wires."""
        is_aligned = first.targets == second.targets or set(first.targets) == set(second.targets)
        key = (first.name, first.angles), (second.name, second.angles), is_aligned
        if (products := self._products.get(key)) is None:
            if len(self._products) > _MOST_REMEMBERED:
                self._products.clear()
            products = self._products[key] = _products(*key)
        for name, angles in products:
            if name == "I" or self._target.allows(name, len(first.controls)):
                return Gate(name, first.targets, first.controls, angles, first.span)
        return None


def _products(first: _Kind, second: _Kind, is_aligned: bool) -> list[_Kind]:
    """The ways to write two gates of one family as one. `is_aligned` if their targets agree."""
    (name, angles), (other_name, other_angles) = first, second
    if _FAMILIES[name] == "P":
        # A phase gate is the same whichever of its wires is called the target.
        one, other = _phase_angle(*first), _phase_angle(*second)
        if would_swamp(one, other):
            return []
        angle = angle_sum(one, other, math.tau)
        named = _NAMED_PHASES.get((eighths(angle) or 0) % 8) if angle else "I"
        return [(named, ()), ("P", (angle,))] if named else [("P", (angle,))]
    if not is_aligned:
        return []
    if name in _ROTATIONS:
        one, other = angles[0], other_angles[0]
        return [] if would_swamp(one, other) else [(name, (angle_sum(one, other, 2 * math.tau),))]
    if name in _X_POWERS:
        return [(("I", *_X_POWERS)[(_X_POWERS[name] + _X_POWERS[other_name]) % 4], ())]
    base = GATES[name]
    return [("I", ())] if (base.inverse, base.inverse_angles(angles)) == second else []


def _phase_angle(name: str, angles: Angles) -> float:
    return angles[0] if name == "P" else PHASE_GATES[name] * EIGHTH


def _scalar(gate: Gate) -> float | None:
    """The phase of a gate that is only a phase."""
    if gate.name == "I":
        return 0.0
    if gate.name == "GPhase":
        return gate.angles[0]
    # Most angles are nowhere near a whole turn.
    if len(gate.angles) > 1 or 1e-9 < gate.angles[0] % math.tau < 6.28:
        return None
    if (count := eighths(gate.angles[0])) is not None and not count % 8:
        return math.pi if gate.name in _ROTATIONS and count % 16 else 0.0
    return None


def _wires(op: Operation) -> Iterable[int]:
    if type(op) is Gate:
        return op.targets + op.controls
    if type(op) is If:
        return {wire for inner in walk((op,)) if type(inner) is not If for wire in _wires(inner)}
    return op.wires if isinstance(op, Call | Measure | Reset | Barrier) else ()
