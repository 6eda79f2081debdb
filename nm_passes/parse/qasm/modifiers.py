"""`inv`, `pow`, `ctrl` and `negctrl`, applied to what a gate has become in the IR."""

import math

from nm_core import ir
from nm_core.diagnostics import error
from nm_core.ir import Body, Gate, Wires
from nm_core.source import Span

_PHASES = {
    "Z": math.pi,
    "S": math.pi / 2,
    "Sdg": -math.pi / 2,
    "T": math.pi / 4,
    "Tdg": -math.pi / 4,
}
_TURNED = {
    "X": ("H", (), math.pi),
    "SX": ("H", (), math.pi / 2),
    "SXdg": ("H", (), -math.pi / 2),
    "Y": ("SX", (), math.pi),
    "H": ("Ry", (-math.pi / 4,), math.pi),
}
"""Gates that are a phase gate in another basis: the gate that turns to it, and the phase."""


def inverted(body: Body, span: Span) -> Body:
    if len(body) == 1 and isinstance(body[0], Gate):
        return (body[0].inverse(),)
    return (ir.Adjoint(body, span),)


def controlled(body: Body, controls: Wires, is_open: bool, span: Span) -> Body:
    if len(body) == 1 and isinstance(gate := body[0], Gate):
        body = (Gate(gate.name, gate.targets, controls + gate.controls, gate.angles, span),)
    else:
        body = (ir.Controlled(controls, body, span),)
    if not is_open:
        return body
    return (ir.Within(tuple(Gate("X", (wire,), span=span) for wire in controls), body, span),)


def repeated(body: Body, count: int, span: Span) -> Body:
    if count < 0:
        body = inverted(body, span)
    return (
        ()
        if not count
        else body
        if abs(count) == 1
        else (ir.Repeat(abs(count), body, span, "pow"),)
    )


def rooted(body: Body, power: float, span: Span) -> Body:
    """A fractional power, where every tool takes the same root: the principal one."""
    if len(body) != 1 or not isinstance(gate := body[0], Gate):
        raise error("qasm.unsupported-root", span)

    def scaled(name: str, angle: float) -> Body:
        if not math.isfinite(angle * power):
            raise error("qasm.not-finite", span)
        return (Gate(name, gate.targets, gate.controls, (angle * power,), gate.span),)

    if gate.name == "I":
        return body
    if gate.name in _PHASES:
        return scaled("P", _PHASES[gate.name])
    if gate.name in _TURNED:
        basis, angles, phase = _TURNED[gate.name]
        turn = Gate(basis, gate.targets, (), angles, gate.span)
        return (ir.Within((turn,), scaled("P", phase), gate.span),)
    if len(gate.angles) == 1:
        (angle,) = gate.angles
        if -math.pi < angle <= math.pi if gate.name in ("P", "GPhase") else abs(angle) < math.tau:
            return scaled(gate.name, angle)
    raise error("qasm.unsupported-root", span)
