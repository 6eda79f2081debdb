"""Inverses, controls and powers of a unitary body. A single gate stays a single gate."""

import math
from collections.abc import Sequence

from nm_core import ir
from nm_core.ir import Body, Gate, Wires
from nm_core.source import Span

_PHASES = {"Z": 1, "S": 1 / 2, "Sdg": -1 / 2, "T": 1 / 4, "Tdg": -1 / 4}
"""In half turns."""
_TURNED = {
    "X": ("H", (), 1),
    "SX": ("H", (), 1 / 2),
    "SXdg": ("H", (), -1 / 2),
    "Y": ("SX", (), 1),
    "H": ("Ry", (-math.pi / 4,), 1),
}
"""Gates that are a phase gate in another basis: the gate that turns to it, and the phase."""


def phase(angle: float) -> Body:
    return (Gate("GPhase", (), (), (angle,)),) if angle else ()


def inverted(body: Body, span: Span | None = None) -> Body:
    if len(body) == 1 and isinstance(body[0], Gate):
        return (body[0].inverse(),)
    return (ir.Adjoint(body, span),) if body else ()


def controlled(
    body: Body, controls: Wires, values: Sequence[int], span: Span | None = None
) -> Body:
    """A body that acts where each control has its value."""
    if not body or not controls:
        return body
    if len(body) == 1 and isinstance(gate := body[0], Gate):
        body = (Gate(gate.name, gate.targets, controls + gate.controls, gate.angles, span),)
    else:
        body = (ir.Controlled(controls, body, span),)
    pairs = zip(controls, values, strict=True)
    flips = tuple([Gate("X", (wire,), span=span) for wire, value in pairs if not value])
    return (ir.Within(flips, body, span),) if flips else body


def powered(body: Body, power: float, span: Span | None = None) -> Body | None:
    """`None` for a fractional power, unless every framework takes the same, principal, root."""
    if not float(power).is_integer():
        return _root(body[0], power) if len(body) == 1 and isinstance(body[0], Gate) else None
    if not power or not body:
        return ()
    if power < 0:
        body = inverted(body, span)
    return body if abs(power) == 1 else (ir.Repeat(abs(int(power)), body, span, "pow"),)


def _root(gate: Gate, power: float) -> Body | None:
    def scaled(name: str, angle: float) -> Body:
        return (Gate(name, gate.targets, gate.controls, (angle * power,), gate.span),)

    if gate.name == "I":
        return (gate,)
    if gate.name in _PHASES:
        return scaled("P", _PHASES[gate.name] * math.pi)
    if gate.name in _TURNED:
        basis, angles, half_turns = _TURNED[gate.name]
        turn = Gate(basis, gate.targets, (), angles, gate.span)
        return (ir.Within((turn,), scaled("P", half_turns * math.pi), gate.span),)
    if len(gate.angles) != 1:
        return None
    (angle,) = gate.angles
    is_principal = (
        -math.pi < angle <= math.pi if gate.name in ("P", "GPhase") else abs(angle) < math.tau
    )
    return scaled(gate.name, angle) if is_principal else None
