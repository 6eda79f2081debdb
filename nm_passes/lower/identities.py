"""Exact identities that take controls off a gate, or split one with two targets.

Each is a step: its gates are lowered in their turn. None needs a qubit in a known state.
"""

import math
from collections.abc import Iterator

from nm_core import Target
from nm_core.ir import Gate, Wires
from nm_passes.lower.angles import EIGHTH, PHASE_GATES, eighths
from nm_passes.lower.many_controls import by_toggling, phase_by_counting, toggling_chain
from nm_passes.lower.toffoli import (
    Toffoli,
    cheap_toffoli,
    exact_toffoli,
    flip,
    on,
    undone,
    whole_toffoli,
)

MOST_CONTROLS = 50_000
"""A gate with more could lower to more than `MOST_OPERATIONS`, so it is not tried."""
_LONGEST_LADDER = 5
"""Up to so many controls, a ladder of rotations is cheaper than counting."""


class TooLarge(Exception):
    """The result would pass `MOST_OPERATIONS`."""


def identities(gate: Gate, target: Target, borrowed: Wires) -> Iterator[list[Gate]]:
    """The ways to write a gate in simpler ones, best first. Those `borrowed` are in any state."""
    controls = gate.controls
    if len(controls) > MOST_CONTROLS:
        raise TooLarge
    if gate.name == "GPhase":
        yield [Gate("P", controls[-1:], controls[:-1], gate.angles)]
    elif len(gate.targets) == 2:
        yield _two_targets(gate)
    elif gate.name == "X":
        yield from _not(gate, target, borrowed)
    elif gate.name in ("Ry", "Rz"):
        yield from _rotation(gate, target)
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


def _not(gate: Gate, target: Target, borrowed: Wires) -> Iterator[list[Gate]]:
    (wire,), controls = gate.targets, gate.controls
    if target.allows("Z", len(controls)):
        yield _conjugated([on("H", wire)], _as(gate, "Z"))
    elif len(controls) == 2:
        yield exact_toffoli(controls[0], controls[1], wire)
    elif len(controls) > 2 and not borrowed:
        yield _conjugated([on("H", wire)], *_wide_phase(_as(gate, "P", math.pi), target))
    elif len(controls) > 2:
        yield _not_by_borrowing(controls, wire, borrowed, target)


def _not_by_borrowing(controls: Wires, wire: int, borrowed: Wires, target: Target) -> list[Gate]:
    """A borrowed qubit is toggled between two uses, so its own value drops out."""
    if _has_toffoli(target):
        one = borrowed[0]
        return by_toggling(controls, one, lambda rest: flip(wire, one, *rest), whole_toffoli)

    # Two half turns of any qubit make a sign.
    def half_turn(rest: Wires) -> Gate:
        return Gate("Rz", borrowed[-1:], (*rest, wire), (math.pi,))

    if len(borrowed) == len(controls) - 2:
        chain, turn = toggling_chain(controls, borrowed, cheap_toffoli), half_turn(controls[-1:])
        sign = [*_conjugated(chain, turn.inverse()), turn]
    else:
        sign = by_toggling(controls, borrowed[-1], half_turn, cheap_toffoli)
    return _conjugated([on("H", wire)], *sign)


def _has_toffoli(target: Target) -> bool:
    return target.allows("X", 2) or target.allows("Z", 2)


def _paired(target: Target) -> Toffoli:
    """How to write a Toffoli whose phases do not matter."""
    return whole_toffoli if _has_toffoli(target) else cheap_toffoli


def _rotation(gate: Gate, target: Target) -> Iterator[list[Gate]]:
    """A NOT on either side of a rotation reverses it, so the parts cancel unless all fire.

    The later ways cost more, but cut the angle less finely, which Clifford+T may need.
    """
    (wire,), controls, (angle,) = gate.targets, gate.controls, gate.angles

    def half(rest: Wires) -> Gate:
        return Gate("Rz", (wire,), rest, (angle / 2,))

    if len(controls) == 2 or (len(controls) == 3 and not _has_toffoli(target)):
        yield _in_gray_code(gate)
    if len(controls) > 2 and gate.name == "Ry":
        yield _conjugated([on("SX", wire)], _as(gate, "Rz", angle))
    elif len(controls) > 2:
        for left in (2, 1) if len(controls) > 3 else (1,):
            yield by_toggling(controls, wire, half, _paired(target), left)
    every = flip(wire, *controls)
    yield [on(gate.name, wire, angle / 2), every, on(gate.name, wire, -angle / 2), every]


def _in_gray_code(gate: Gate) -> list[Gate]:
    """A share of the rotation for each parity of the controls, each one CNOT from the last."""
    (wire,), controls, (angle,) = gate.targets, gate.controls, gate.angles
    count = 1 << len(controls)
    gates: list[Gate] = []
    for step in range(1, count + 1):
        changing = controls[min((step & -step).bit_length(), len(controls)) - 1]
        gates += on(gate.name, wire, (angle if step % 2 else -angle) / count), flip(wire, changing)
    return gates


def _phase(gate: Gate, target: Target) -> list[Gate]:
    (wire,), (angle,) = gate.targets, gate.angles
    if (count := eighths(angle)) is not None and count % 4 == 0:
        return [_as(gate, "Z")] if count % 8 else []
    if len(gate.controls) > 1:
        return _wide_phase(gate, target)
    (control,) = gate.controls
    apart = _conjugated([flip(wire, control)], on("P", wire, -angle / 2))
    return [on("P", control, angle / 2), *apart, on("P", wire, angle / 2)]


def _wide_phase(gate: Gate, target: Target) -> list[Gate]:
    wires, (angle,) = (*gate.controls, *gate.targets), gate.angles
    if len(gate.controls) > _LONGEST_LADDER:
        return phase_by_counting(wires, angle, _paired(target))
    # P(a) is Rz(a) and a phase of a/2, which is a P on the controls.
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
    # Under more controls a half turn is cheaper than a NOT, and its inverse takes back its phase.
    is_cheap = len(gate.controls) == 1 or target.allows("X", len(gate.controls))
    turn = _as(gate, "X") if is_cheap else _as(gate, "Rx", math.pi)
    return [
        on("Rz", wire, lam / 2 - phi / 2),
        *_conjugated([turn], on("Rz", wire, -mean), on("Ry", wire, -theta / 2)),
        on("Ry", wire, theta / 2),
        on("Rz", wire, phi),
        Gate("GPhase", (), gate.controls, (mean,)),
    ]
