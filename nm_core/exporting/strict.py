"""The circuit that strict OpenQASM 3 carries: fully expanded, with only the simplest branches."""

from collections.abc import Iterable, Iterator, Sequence

from nm_core.diagnostics import error
from nm_core.exporting.conditions import Case, Decision, decide
from nm_core.exporting.inlining import inline
from nm_core.exporting.layout import BitRegister
from nm_core.exporting.sizes import check_size
from nm_core.ir import (
    Apply,
    Assert,
    Bit,
    Body,
    Const,
    Expr,
    If,
    Operation,
    Routine,
    budget_of,
    unsigned,
)
from nm_core.plugins.exporter import MOST_OPERATIONS

_DEEPEST_TREE = 32
"""Readers parse nested blocks by recursion."""
_MOST_REMEMBERED = 16


def strict_operations(routine: Routine, registers: Sequence[BitRegister]) -> Iterator[Operation]:
    """A lowered routine's operations, less its assertions.

    Each condition is a `Bit`, or `==` of a whole register's value and a constant.
    """
    check_size(routine)
    operations = inline(routine.body)
    if not routine.budget.conditions:
        return operations
    return Branches(registers, routine.budget.operations).simplified(operations)


class Branches:
    """Rewrites branches. `size` is that of the circuit before, which a decision tree adds to."""

    def __init__(self, registers: Sequence[BitRegister], size: int = 0) -> None:
        self._registers = {frozenset(r.bits): r.bits for r in registers if len(r.bits) > 1}
        self._size = size
        self._decisions: dict[Expr, Decision] = {}

    def simplified(self, operations: Iterable[Operation]) -> Iterator[Operation]:
        for op in operations:
            if type(op) is If:
                yield from self._branch(op)
            elif type(op) is not Assert:
                yield op

    def _branch(self, branch: If) -> Body:
        then, otherwise = (*self.simplified(branch.body),), (*self.simplified(branch.otherwise),)
        if not then and not otherwise:
            return ()
        if (decision := self._decisions.get(branch.condition)) is None:
            if len(self._decisions) == _MOST_REMEMBERED:
                self._decisions.clear()
            decision = self._decisions[branch.condition] = decide(branch.condition, branch.span)
        sides = (decision.holds, then, otherwise), (decision.fails, otherwise, then)
        for cases, inside, outside in sides:
            if len(cases) == 1 and (bits := self._registers.get(frozenset(cases[0]))):
                value = Const(sum(cases[0][bit] << i for i, bit in enumerate(bits)))
                return (If(Apply("==", (unsigned(bits), value)), inside, outside, branch.span),)
        leaves = [(case, body) for cases, body, _ in sides for case in cases if body]
        if max((len(case) for case, _ in leaves), default=0) > _DEEPEST_TREE:
            raise error("export.condition", branch.span, bits=max(len(case) for case, _ in leaves))
        self._size += sum((len(cases) - 1) * budget_of(body).operations for cases, body, _ in sides)
        if self._size > MOST_OPERATIONS:
            raise error("export.too-large", branch.span, limit=MOST_OPERATIONS)
        return _tree(leaves, 0, branch)


def _tree(leaves: list[tuple[Case, Body]], depth: int, branch: If) -> Body:
    if not leaves or len(leaves[0][0]) == depth:
        return leaves[0][1] if leaves else ()
    bit = [*leaves[0][0]][depth]
    one, zero = (
        _tree([leaf for leaf in leaves if leaf[0][bit] == value], depth + 1, branch)
        for value in (1, 0)
    )
    return (If(Bit(bit), one, zero, branch.span),)
