"""Opens the calls and repeats of a lowered body."""

from collections.abc import Iterator
from itertools import chain, repeat

from nm_core.diagnostics import error
from nm_core.exporting.sizes import Keep
from nm_core.ir import (
    Assert,
    Barrier,
    Body,
    Call,
    Gate,
    If,
    Measure,
    Operation,
    Repeat,
    Reset,
    Wires,
    blocks,
    rename_bits,
)
from nm_core.profiles import FULL

_Place = tuple[Wires, Wires] | None
"""Where a body's wires and bits are, or `None` if they are where they say."""


def inline(body: Body, keep: Keep = None) -> Iterator[Operation]:
    """The operations in order, with no calls or repeats but those to `keep`, in branches too."""
    return _inline(body, keep, None, 0)


def _inline(body: Body, keep: Keep, place: _Place, depth: int) -> Iterator[Operation]:
    stack: list[tuple[Iterator[Operation], _Place]] = [(iter(body), place)]
    while stack:
        ops, place = stack[-1]
        for op in ops:
            if type(op) is Gate:
                if place:
                    wire = place[0].__getitem__
                    targets, controls = (*map(wire, op.targets),), (*map(wire, op.controls),)
                    op = Gate(op.name, targets, controls, op.angles, op.span)
                yield op
            elif type(op) is Repeat and op.count == 1:
                stack.append((iter(op.body), place))
                break
            elif type(op) is Repeat:
                once = tuple(_inline(op.body, keep, place, depth))
                if keep and keep(op):
                    yield Repeat(op.count, once, op.span, op.origin)
                elif once:
                    yield from chain.from_iterable(repeat(once, op.count))
            elif type(op) is Call and not (keep and keep(op)):
                if op.routine.budget.operations:
                    stack.append((iter(op.routine.body), _callee_place(op, place)))
                    break
            elif type(op) is If:
                condition = rename_bits(op.condition, place[1]) if place else op.condition
                if depth == FULL.depth:
                    raise error("export.too-deep", op.span, limit=FULL.depth)
                then, otherwise = (_inline(arm, keep, place, depth + 1) for arm in blocks(op))
                yield If(condition, tuple(then), tuple(otherwise), op.span)
            else:
                yield _moved(op, *place) if place else op
        else:
            stack.pop()


def _callee_place(call: Call, place: _Place) -> _Place:
    wires, bits = call.wires, call.bits
    if place:
        wires, bits = _at(place[0], wires), _at(place[1], bits)
    in_place = wires == (*range(len(wires)),) and bits == (*range(len(bits)),)
    return None if in_place else (wires, bits)


def _at(places: Wires, indices: Wires) -> Wires:
    return (*map(places.__getitem__, indices),)


def _moved(op: Operation, wires: Wires, bits: Wires) -> Operation:
    match op:
        case Call():
            return Call(op.routine, _at(wires, op.wires), _at(bits, op.bits), op.span)
        case Measure():
            return Measure(_at(wires, op.wires), _at(bits, op.bits), op.span)
        case Reset() | Barrier():
            return type(op)(_at(wires, op.wires), op.span)
        case Assert():
            return Assert(rename_bits(op.condition, bits), op.span)
    raise ValueError(f"a lowered body cannot hold {type(op).__name__}")
