"""Lazy expansion of a body into its leaves, without recursion."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat

from msgspec.structs import replace

from nm_core.ir import (
    Adjoint,
    Assert,
    Barrier,
    Body,
    Call,
    Controlled,
    Gate,
    If,
    Leaf,
    Loop,
    Measure,
    Operation,
    Repeat,
    Routine,
    Wires,
    Within,
    budget_of,
    rename_bits,
)

# The operations left, their wire and bit maps (None for none), outer controls, and inversion.
_Frame = tuple[Iterator[Operation], Wires | None, Wires | None, Wires, bool]


def flatten(body: Iterable[Operation]) -> Iterator[Leaf | If]:
    """The leaves of a body in the order in which they run, on the body's own wires and bits.

    A branch stays whole, with arms that can be flattened in their turn. Controls skip the
    `compute` block of a `within`, which cancels wherever they are not all 1.
    """
    stack: list[_Frame] = [(iter(body), None, None, (), False)]
    while stack:
        ops, wires, bits, controls, inverted = stack[-1]
        for op in ops:
            if type(op) is Gate:
                if wires is not None:
                    targets = tuple([wires[wire] for wire in op.targets])
                    own = op.controls and tuple([wires[wire] for wire in op.controls])
                    op = Gate(op.name, targets, controls + own, op.angles, op.span)
                elif controls:
                    op = Gate(op.name, op.targets, controls + op.controls, op.angles, op.span)
                yield op.inverse() if inverted else op
            elif isinstance(op, Call | Repeat | Loop | Adjoint | Controlled | Within):
                stack += _enter(op, wires, bits, controls, inverted)
                break
            else:
                yield op if wires is None or bits is None else _moved(op, wires, bits)
        else:
            stack.pop()


def gates(body: Iterable[Operation]) -> Iterator[Gate]:
    """The gates of a unitary body, in order."""
    for op in flatten(body):
        if type(op) is Gate:
            yield op
        elif type(op) is not Barrier:
            raise ValueError(f"a unitary body cannot hold {type(op).__name__}")


def _enter(
    op: Call | Repeat | Loop | Adjoint | Controlled | Within,
    wires: Wires | None,
    bits: Wires | None,
    controls: Wires,
    inverted: bool,
) -> list[_Frame]:
    match op:
        case Call():
            if not op.routine.budget.operations:
                return []
            ops = _ordered(op.routine.body, inverted)
            return [(ops, _through(wires, op.wires), _through(bits, op.bits), controls, inverted)]
        case Repeat():
            if not budget_of(op.body).operations:
                return []
            once = op.body[::-1] if inverted else op.body
            return [(chain.from_iterable(repeat(once, op.count)), wires, bits, controls, inverted)]
        case Within():
            return [
                (reversed(op.compute), wires, bits, (), True),
                (_ordered(op.body, inverted), wires, bits, controls, inverted),
                (iter(op.compute), wires, bits, (), False),
            ]
        case Adjoint():
            inverted = not inverted
        case Controlled():
            controls += _through(wires, op.controls)
    return [(_ordered(op.body, inverted), wires, bits, controls, inverted)]


def _ordered(body: Body, inverted: bool) -> Iterator[Operation]:
    return reversed(body) if inverted else iter(body)


def _through(mapping: Wires | None, indices: Wires) -> Wires:
    return indices if mapping is None else tuple([mapping[index] for index in indices])


def _moved(op: Leaf | If, wires: Wires, bits: Wires) -> Leaf | If:
    def arm(body: Body) -> Body:
        routine = Routine("branch", len(wires), body, bit_count=len(bits))
        return (Call(routine, wires, bits, op.span),) if body else ()

    match op:
        case If():
            return If(rename_bits(op.condition, bits), arm(op.body), arm(op.otherwise), op.span)
        case Assert():
            return Assert(rename_bits(op.condition, bits), op.span)
        case Measure():
            return Measure(_through(wires, op.wires), _through(bits, op.bits), op.span)
    assert not isinstance(op, Gate)
    return replace(op, wires=_through(wires, op.wires))
