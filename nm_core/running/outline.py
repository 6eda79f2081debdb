"""A unitary body expanded as far as its long repeats, which a backend can prepare just once."""

from collections.abc import Callable, Iterator
from itertools import groupby, islice, pairwise
from typing import cast

from nm_core.ir import (
    Adjoint,
    Body,
    Call,
    Controlled,
    Gate,
    Loop,
    Operation,
    Repeat,
    Routine,
    budget_of,
    reachable,
    walk,
)
from nm_core.running.script import call_of_part
from nm_core.semantics.flatten import gates

_Wrap = Callable[[Body], Body]

_FEWEST_ROUNDS = 3
_FEWEST_GATES = 64
_LONGEST_LIST = 1 << 18


def outline(body: Body) -> Iterator[list[Gate] | Repeat]:
    """Lists of gates and repeats of trees, in the order in which they run, on the body's wires."""
    if set(map(type, body)) == {Gate}:
        return iter([cast(list[Gate], list(body))])
    return _Outliner().parts(body, lambda same: same, inverted=False)


def _lists(flat: Iterator[Gate]) -> Iterator[list[Gate]]:
    while some := list(islice(flat, 4 * _LONGEST_LIST)):
        yield some


def _batches(ops: Body) -> list[Body]:
    """Pieces of about a list's length. None ends inside a call, where scratch may be in use."""
    starts, size = [0], 0
    for place, op in enumerate(ops):
        if type(op) is Gate:
            size += 1
            continue
        if size + (own := budget_of((op,)).gates) > _LONGEST_LIST and size:
            starts.append(place)
            size = 0
        size += own
    return [ops[start:end] for start, end in pairwise([*starts, len(ops)])]


def _is_long(op: Operation) -> bool:
    if type(op) is not Repeat or op.count < _FEWEST_ROUNDS:
        return False
    return budget_of((op,)).gates >= _FEWEST_GATES


class _Outliner:
    def __init__(self) -> None:
        self._repeating: dict[Routine, bool] = {}

    def parts(self, body: Body, wrap: _Wrap, inverted: bool) -> Iterator[list[Gate] | Repeat]:
        """`wrap` puts a piece of this body under all that encloses it."""
        groups = [(opens, tuple(ops)) for opens, ops in groupby(body, self._opens)]
        for opens, ops in reversed(groups) if inverted else groups:
            if opens:
                for op in reversed(ops) if inverted else ops:
                    yield from self._inside(op, wrap, inverted)
            else:
                for batch in _batches(ops)[:: -1 if inverted else 1]:
                    yield from _lists(gates(wrap(batch)))

    def _inside(self, op: Operation, wrap: _Wrap, inverted: bool) -> Iterator[list[Gate] | Repeat]:
        match op:
            case Repeat():
                return iter([Repeat(op.count, wrap(op.body))])
            case Call() as call:
                return self.parts(
                    call.routine.body, lambda b: wrap((call_of_part(call, b),)), inverted
                )
            case Controlled(controls=controls):
                return self.parts(op.body, lambda b: wrap((Controlled(controls, b),)), inverted)
            case Adjoint():
                return self.parts(op.body, lambda piece: wrap((Adjoint(piece),)), not inverted)
        assert type(op) is Loop
        return self.parts(op.body, wrap, inverted)

    def _opens(self, op: Operation) -> bool:
        if not isinstance(op, Repeat | Call | Controlled | Adjoint | Loop):
            return False
        return self._repeats((op,)) or budget_of((op,)).gates > _LONGEST_LIST

    def _repeats(self, body: Body) -> bool:
        for op in walk(body):
            if type(op) is Call:
                for routine in reachable([op.routine], skip=self._repeating.__contains__):
                    self._repeating[routine] = self._repeats(routine.body)
                if self._repeating[op.routine]:
                    return True
            elif _is_long(op):
                return True
        return False
