"""Rearranges measurements for frameworks that have no classical registers and no blocks."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from nm_core.diagnostics import error
from nm_core.exporting.inlining import inline
from nm_core.exporting.sizes import check_size
from nm_core.ir import (
    Apply,
    Assert,
    Barrier,
    Bit,
    Call,
    Const,
    Expr,
    Gate,
    If,
    Measure,
    Module,
    Operation,
    Register,
    Repeat,
    Reset,
    Routine,
    bits_read,
    budget_of,
    map_operations,
    map_routines,
    walk,
)


def split_final_measurements(routine: Routine) -> tuple[Routine, dict[int, int]] | None:
    """If every measurement could wait until the end: the rest, and the wire of each bit."""
    wire_of: dict[int, int] = {}
    measured: set[int] = set()
    for op in _trace(routine) if routine.budget.measurements else ():
        if type(op) is If or (measured and not measured.isdisjoint(_disturbed(op))):
            return None
        if type(op) is Measure:
            if not wire_of.keys().isdisjoint(op.bits):
                return None
            wire_of.update(zip(op.bits, op.wires, strict=True))
            measured.update(op.wires)
    if not wire_of:
        return None if routine.budget.conditions else (routine, wire_of)

    def unmeasured(part: Routine) -> tuple[Operation, ...]:
        if not part.budget.measurements:
            return part.body
        return map_operations(part.body, lambda op: () if type(op) is Measure else None)

    return map_routines(Module(roots=(routine,)), unmeasured).roots[0], wire_of


def measuring_outside_branches(routine: Routine, format_name: str, resets_too: bool) -> Routine:
    """The same routine, in which no branch measures, and no condition reads an unmeasured bit.

    A measurement in a branch becomes a conditional copy to one extra qubit, the last, which is
    then measured whatever the branch. Where the branch is not taken, the bit keeps its value.
    """
    if not routine.budget.conditions:
        return routine
    hoisting = _Hoisting(routine.width, format_name, resets_too)
    body = tuple(hoisting.block(_trace(routine), ()))
    if hoisting.uses_extra_qubit:
        registers = (*routine.registers, Register("readout", routine.width, 1))
        return replace(routine, body=body, width=routine.width + 1, registers=registers)
    return replace(routine, body=body) if hoisting.reads_unmeasured else routine


def _trace(routine: Routine) -> Iterator[Operation]:
    """Its operations in order, with unitary calls and repeats left whole."""
    check_size(routine, "export.too-dynamic", keep=_is_unitary)
    return inline(routine.body, keep=_is_unitary)


def _is_unitary(op: Operation) -> bool:
    return budget_of([op]).is_unitary


def _disturbed(op: Operation) -> Iterable[int]:
    match op:
        case Gate():
            return op.targets + op.controls
        case Repeat():
            return [wire for inner in op.body for wire in _disturbed(inner)]
        case Call() | Measure() | Reset():
            return op.wires
    return ()


class _Hoisting:
    def __init__(self, extra: int, format_name: str, resets_too: bool) -> None:
        self._extra = extra
        self._format_name = format_name
        self._awkward = (Measure, Reset) if resets_too else (Measure,)
        self._measured: set[int] = set()
        self.uses_extra_qubit = False
        self.reads_unmeasured = False

    def block(self, body: Iterable[Operation], guards: tuple[Expr, ...]) -> Iterator[Operation]:
        """The operations of a block that runs where all the guards hold."""
        plain: list[Operation] = []
        for op in body:
            if type(op) is If and self._is_awkward(op):
                yield from _guarded(plain, guards)
                condition, plain = self._settled(op.condition), []
                yield from self.block(op.body, (*guards, condition))
                yield from self.block(op.otherwise, (*guards, Apply("!", (condition,))))
            elif guards and isinstance(op, self._awkward):
                yield from _guarded(plain, guards)
                plain = []
                yield from self._hoisted(op, guards)
            else:
                self._measured.update(op.bits if type(op) is Measure else ())
                plain += map_operations((op,), self._with_settled_condition)
        yield from _guarded(plain, guards)

    def _is_awkward(self, branch: If) -> bool:
        return any(isinstance(op, self._awkward) for op in walk((branch,)))

    def _hoisted(self, op: Measure | Reset, guards: tuple[Expr, ...]) -> Iterator[Operation]:
        extra, taken = self._extra, Apply("&&", guards)
        self.uses_extra_qubit = True
        for i, wire in enumerate(op.wires):
            if isinstance(op, Reset):
                yield If(taken, (Gate("SWAP", (wire, extra)),), (), op.span)
            else:
                bit = op.bits[i]
                if bit in bits_read(taken):
                    raise error("export.remeasured-condition", op.span, format=self._format_name)
                keep_old = (If(Bit(bit), (Gate("X", (extra,)),), (), op.span),)
                copy = (Gate("X", (extra,), (wire,)),)
                yield If(taken, copy, keep_old if bit in self._measured else (), op.span)
                yield Measure((extra,), (bit,), op.span)
                self._measured.add(bit)
            yield Reset((extra,), op.span)

    def _with_settled_condition(self, op: Operation) -> list[Operation] | None:
        return [replace(op, condition=self._settled(op.condition))] if type(op) is If else None

    def _settled(self, expr: Expr) -> Expr:
        """An expression with 0 for each bit that nothing has measured yet."""
        if isinstance(expr, Apply):
            return Apply(expr.operator, tuple(map(self._settled, expr.operands)))
        if isinstance(expr, Bit) and expr.index not in self._measured:
            self.reads_unmeasured = True
            return Const(0)
        return expr


def _guarded(body: list[Operation], guards: tuple[Expr, ...]) -> list[Operation]:
    if not guards or all(isinstance(op, Assert | Barrier) for op in body):
        return body
    span = next((op.span for op in body if op.span), None)
    return [If(Apply("&&", guards), tuple(body), (), span)]
