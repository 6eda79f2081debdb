"""What there is to draw of a routine, in order: marks on wires, and frames around them."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from nm_core import ir
from nm_core.diagnostics.wording import clipped
from nm_passes.notation import expression_text, gate_label

_LONGEST_LABEL = 44
_SHAPES: "dict[str, Shape]" = {"X": "not", "Z": "dot"}

Shape = Literal["gate", "not", "dot", "swap", "measure", "reset", "barrier", "box"]


class Mark(Struct, frozen=True):
    """A box spans its targets. Every other shape stands on each of them."""

    shape: Shape
    label: str
    targets: ir.Wires
    controls: ir.Wires = ()
    callee: ir.Routine | None = None
    bits: ir.Wires = ()


class Opening(Struct, frozen=True):
    kind: Literal["call", "repeat", "if"]
    label: str


class Closing(Struct, frozen=True):
    pass


Item = Mark | Opening | Closing


class Place(Struct, frozen=True):
    """Where a body's wires and bits lie, and what surrounds it."""

    wires: ir.Wires | range
    bits: ir.Wires | range
    depth: int
    controls: ir.Wires = ()
    inverted: bool = False

    def of(self, wires: ir.Wires) -> ir.Wires:
        return tuple([self.wires[wire] for wire in wires])


def items(routine: ir.Routine, depth: int) -> Iterator[Item]:
    return _body(routine.body, Place(range(routine.width), range(routine.bit_count), depth))


def _body(body: ir.Body, place: Place) -> Iterator[Item]:
    for key, ops in groupby(reversed(body) if place.inverted else body, _broadcast):
        if key and not place.controls:
            yield from _across([op for op in ops if isinstance(op, ir.Gate)], place)
        else:
            for op in ops:
                yield from _operation(op, place)


def _broadcast(op: ir.Operation) -> object:
    """What the gates of one statement over a whole register have in common."""
    if type(op) is ir.Gate and op.span and len(op.targets) == 1 and not op.controls:
        return op.span, op.name, op.angles
    return None


def _across(gates: list[ir.Gate], place: Place) -> Iterator[Mark]:
    wires = tuple([gate.targets[0] for gate in gates])
    if len(set(wires)) == len(wires):
        yield replace(_gate(gates[0], place), targets=place.of(wires))
    else:
        yield from (_gate(gate, place) for gate in gates)


def _operation(op: ir.Operation, place: Place) -> Iterator[Item]:
    match op:
        case ir.Gate() if place.wires:
            yield _gate(op, place)
        case ir.Barrier() if op.wires:
            yield Mark("barrier", "", place.of(op.wires))
        case ir.Measure() if op.wires:
            bits = tuple([place.bits[bit] for bit in op.bits])
            yield Mark("measure", "", place.of(op.wires), bits=bits)
        case ir.Reset() if op.wires:
            yield Mark("reset", "|0⟩", place.of(op.wires))
        case ir.Call() if op.wires:
            yield from _call(op, place)
        case ir.Repeat() if op.count > 1:
            yield from _framed(Opening("repeat", f"repeat {op.count:,}"), _body(op.body, place))
        case ir.Repeat(count=1) | ir.Loop():
            yield from _body(op.body, place)
        case ir.Adjoint():
            yield from _body(op.body, replace(place, inverted=not place.inverted))
        case ir.Controlled():
            controls = place.controls + place.of(op.controls)
            yield from _body(op.body, replace(place, controls=controls))
        case ir.Within():
            compute = op.compute if ir.budget_of(op.compute).operations else ()
            yield from _body(compute, replace(place, controls=(), inverted=False))
            yield from _body(op.body, place)
            yield from _body(compute, replace(place, controls=(), inverted=True))
        case ir.If():
            condition = expression_text(ir.rename_bits(op.condition, place.bits))
            label = clipped(f"if {condition}", _LONGEST_LABEL)
            yield from _framed(Opening("if", label), _body(op.body, place))
            if op.otherwise:
                yield from _framed(Opening("if", "else"), _body(op.otherwise, place))


def _framed(opening: Opening, inside: Iterable[Item]) -> Iterator[Item]:
    yield opening
    yield from inside
    yield Closing()


def _call(call: ir.Call, place: Place) -> Iterator[Item]:
    callee, wires = call.routine, place.of(call.wires)
    name = callee.label
    label = clipped(name, _LONGEST_LABEL) + "†" * place.inverted
    if place.depth:
        bits = tuple([place.bits[bit] for bit in call.bits])
        inner = replace(place, wires=wires, bits=bits, depth=place.depth - 1)
        yield from _framed(Opening("call", label), _body(callee.body, inner))
    else:
        yield Mark("box", label, wires, place.controls, callee)


def _gate(gate: ir.Gate, place: Place) -> Mark:
    gate = gate.inverse() if place.inverted else gate
    targets, controls = place.of(gate.targets), place.controls + place.of(gate.controls)
    name = gate.name
    if not targets and controls:
        name, targets, controls = "P", controls[-1:], controls[:-1]
    label = gate_label(name, gate.angles)
    if name == "SWAP":
        return Mark("swap", "", targets, controls)
    if len(targets) > 1:
        return Mark("box", label, targets, controls)
    if controls and name in _SHAPES:
        return Mark(_SHAPES[name], "", targets, controls)
    # A global phase has no wire of its own.
    return Mark("gate", label, targets or (place.wires[0],), controls)
