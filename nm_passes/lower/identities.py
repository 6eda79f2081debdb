"""Exact identities that take controls off a gate, or split one with two targets.

Each is a step: its gates are lowered in their turn. None needs a qubit in a known state.
"""

import math
from collections.abc import Iterator

from nm_core import Target
from nm_core.ir import Gate
from nm_core.plugins.exporter import MOST_OPERATIONS
from nm_passes.lower.angles import EIGHTH, PHASE_GATES, eighths
from nm_passes.lower.toffoli import (
    cheap_toffoli,
    exact_toffoli,
    flip,
    flip_with_borrowed,
    on,
    undone,
    whole_toffoli,
)


class TooLarge(Exception):
    """The result would pass `MOST_OPERATIONS`."""


def identities(gate: Gate, target: Target, borrowed: int | None) -> Iterator[list[Gate]]:
    """The ways to write a gate in simpler ones, best first."""
    controls = gate.controls
    if gate.name == "GPhase":
        yield [Gate("P", controls[-1:], controls[:-1], gate.angles)]
    elif len(gate.targets) == 2:
        yield _two_targets(gate)
    elif gate.name == "X":
        yield from _not(gate, target, borrowed)
    elif gate.name in ("Ry", "Rz"):
        yield from _rotation(gate)
    elif gate.name == "P":
        yield _phase(gate, target)
    elif gate.name == "U":
        yield _general(gate, target)
    else:
        yield _in_another_basis(gate)


def _conjugated(outer: list[Gate], *inner: Gate) -> list[Gate]:
    return [*outer, *inner, *undone(outer)]


def _as(gate: Gate, name: str, *angles: float) -> Gate:
    return Gate(name, gate.targets, gate.controls, angles)


def _two_targets(gate: Gate) -> list[Gate]:
    (a, b), controls = gate.targets, gate.controls
    match gate.name:
        case "SWAP":
            return _conjugated([flip(b, a)], flip(a, *controls, b))
        case "iSWAP" if not controls:
            return [on("S", a), on("S", b), on("H", a), flip(b, a), flip(a, b), on("H", b)]
        case "iSWAP":
            return _conjugated([flip(b, a)], Gate("S", (b,), controls), flip(a, *controls, b))
        case "iSWAPdg":
            return undone(_two_targets(gate.inverse()))
        case "RXX":
            return _conjugated([on("H", a), on("H", b)], _as(gate, "RZZ", *gate.angles))
        case "RYY":
            to_z = [on("Rx", a, math.pi / 2), on("Rx", b, math.pi / 2)]
            return _conjugated(to_z, _as(gate, "RZZ", *gate.angles))
    return _conjugated([flip(b, a)], Gate("Rz", (b,), controls, gate.angles))


def _in_another_basis(gate: Gate) -> list[Gate]:
    (wire,) = gate.targets
    match gate.name:
        case "I":
            return []
        case "Y":
            return _conjugated([on("Sdg", wire)], _as(gate, "X"))
        case "Z":
            return _conjugated([on("H", wire)], _as(gate, "X"))
        case "H":
            return _conjugated([on("S", wire), on("H", wire), on("T", wire)], _as(gate, "X"))
        case "SX" | "SXdg":
            return _conjugated([on("H", wire)], _as(gate, gate.name.replace("X", "")))
        case "Rx":
            return _conjugated([on("H", wire)], _as(gate, "Rz", *gate.angles))
    return [_as(gate, "P", PHASE_GATES[gate.name] * EIGHTH)]


def _not(gate: Gate, target: Target, borrowed: int | None) -> Iterator[list[Gate]]:
    (wire,), controls = gate.targets, gate.controls
    if target.allows("Z", len(controls)):
        yield _conjugated([on("H", wire)], _as(gate, "Z"))
    elif len(controls) == 2:
        yield exact_toffoli(controls[0], controls[1], wire)
    elif len(controls) > 2 and borrowed is not None:
        paired = whole_toffoli if _has_toffoli(target) else cheap_toffoli
        yield flip_with_borrowed(controls, wire, borrowed, paired)
    elif len(controls) > 2:
        yield _conjugated([on("H", wire)], *_phase_ladder(_as(gate, "P", math.pi), target))


def _has_toffoli(target: Target) -> bool:
    return target.allows("X", 2) or target.allows("Z", 2)


def _rotation(gate: Gate) -> Iterator[list[Gate]]:
    """A NOT on either side of a rotation reverses it, so the parts cancel unless all fire."""
    (wire,), controls, (angle,) = gate.targets, gate.controls, gate.angles
    if half := len(controls) // 2:
        # Each half of the controls borrows a qubit of the other, so this is always linear.
        first, second = flip(wire, *controls[:half]), flip(wire, *controls[half:])
        yield [on(gate.name, wire, angle / 4), first, on(gate.name, wire, -angle / 4), second] * 2
    every = flip(wire, *controls)
    yield [on(gate.name, wire, angle / 2), every, on(gate.name, wire, -angle / 2), every]


def _phase(gate: Gate, target: Target) -> list[Gate]:
    (wire,), (angle,) = gate.targets, gate.angles
    if (count := eighths(angle)) is not None and count % 4 == 0:
        return [_as(gate, "Z")] if count % 8 else []
    if len(gate.controls) > 1:
        return _phase_ladder(gate, target)
    (control,) = gate.controls
    apart = _conjugated([flip(wire, control)], on("P", wire, -angle / 2))
    return [on("P", control, angle / 2), *apart, on("P", wire, angle / 2)]


def _phase_ladder(gate: Gate, target: Target) -> list[Gate]:
    """P(a) is Rz(a) and a phase of a/2, which is a P on the controls: linear work for each."""
    wires, (angle,) = (*gate.controls, *gate.targets), gate.angles
    if 4 * len(wires) ** 2 * (1 if _has_toffoli(target) else 9) > MOST_OPERATIONS:
        raise TooLarge
    gates = []
    for last in range(len(wires) - 1, 1, -1):
        gates.append(Gate("Rz", (wires[last],), wires[:last], (angle,)))
        angle /= 2
    return [*gates, Gate("P", wires[1:2], wires[:1], (angle,))]


def _general(gate: Gate, target: Target) -> list[Gate]:
    (wire,), (theta, phi, lam) = gate.targets, gate.angles
    if target.allows("P", len(gate.controls)):
        return [_as(gate, "P", lam), _as(gate, "Ry", theta), _as(gate, "P", phi)]
    mean = phi / 2 + lam / 2
    return [
        on("Rz", wire, lam / 2 - phi / 2),
        *_conjugated([_as(gate, "X")], on("Rz", wire, -mean), on("Ry", wire, -theta / 2)),
        on("Ry", wire, theta / 2),
        on("Rz", wire, phi),
        Gate("GPhase", (), gate.controls, (mean,)),
    ]
