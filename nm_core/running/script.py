"""A routine as one list of steps, in which each stretch of unitary operations stays a tree."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from nm_core.ir import (
    Assert,
    Barrier,
    Body,
    Call,
    Expr,
    Gate,
    If,
    Loop,
    Measure,
    Operation,
    Repeat,
    Reset,
    Routine,
    Wires,
    budget_of,
    rename_bits,
)
from nm_core.semantics.operators import evaluate
from nm_core.source import Span


class Unitary(Struct, frozen=True, eq=False):
    body: Body


class Branch(Struct, frozen=True):
    """Where the condition fails, the next `length` steps are passed over."""

    condition: Expr
    length: int
    quantum: bool
    """Whether either arm does more than assert."""
    span: Span | None


class Skip(Struct, frozen=True):
    """Ends the first arm of a branch, by passing over the second."""

    length: int


Step = Unitary | Measure | Reset | Assert | Branch | Skip


def script_of(routine: Routine) -> list[Step]:
    return _steps(routine.body, None)


def _steps(body: Body, call: Call | None) -> list[Step]:
    """`call` says where the body's wires and bits lie among those of the entry point."""
    steps: list[Step] = []
    stretch: list[Operation] = []

    def end_stretch() -> None:
        if stretch:
            steps.append(Unitary(_placed(tuple(stretch), call)))
            stretch.clear()

    for kind, ops in groupby(body, type):
        if kind is Gate:
            stretch += ops
        elif kind is not Barrier:
            for op in ops:
                if budget_of((op,)).is_unitary:
                    stretch.append(op)
                else:
                    end_stretch()
                    steps += _steps_of(op, call)
    end_stretch()
    return steps


def call_of_part(call: Call, part: Body) -> Call:
    """The same call, of only a part of the routine's body."""
    routine = Routine(call.routine.name, len(call.wires), part, bit_count=len(call.bits))
    return Call(routine, call.wires, call.bits)


def _placed(body: Body, call: Call | None) -> Body:
    if call is None:
        return body
    return (call_of_part(call, body),)


def _steps_of(op: Operation, call: Call | None) -> list[Step]:
    def wires(own: Wires) -> Wires:
        return tuple([call.wires[wire] for wire in own]) if call else own

    def bits(own: Wires) -> Wires:
        return tuple([call.bits[bit] for bit in own]) if call else own

    def reading(condition: Expr) -> Expr:
        return rename_bits(condition, call.bits) if call else condition

    match op:
        case Measure():
            return [Measure(wires(op.wires), bits(op.bits), op.span)]
        case Reset():
            return [Reset(wires(op.wires), op.span)]
        case Assert():
            return [Assert(reading(op.condition), op.span)]
        case Call():
            return _steps(op.routine.body, Call(op.routine, wires(op.wires), bits(op.bits)))
        case Repeat():
            return _steps(op.body, call) * op.count
        case Loop():
            return _steps(op.body, call)
        case If():
            first, second = _steps(op.body, call), _steps(op.otherwise, call)
            arms = [*first, Skip(len(second)), *second] if second else first
            quantum = any(isinstance(step, Unitary | Measure | Reset) for step in arms)
            return [Branch(reading(op.condition), len(arms) - len(second), quantum, op.span), *arms]
    raise ValueError(f"{type(op).__name__} must have a unitary body")


def overwrites_bits(steps: Sequence[Step]) -> bool:
    written = [bit for step in steps if type(step) is Measure for bit in step.bits]
    return len(written) != len(set(written))


def retrace(steps: Sequence[Step], bits: Sequence[int]) -> Iterator[Step]:
    """The steps that a shot took, from its final bits, none of which was overwritten."""
    position = 0
    while position < len(steps):
        step = steps[position]
        position += 1
        if type(step) is Skip or (type(step) is Branch and not evaluate(step.condition, bits)):
            position += step.length
        else:
            yield step
