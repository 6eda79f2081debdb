"""The circuit that strict OpenQASM 3 carries: fully expanded, with only the simplest branches."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from nm_core.diagnostics import error
from nm_core.exporting.conditions import Case, Decision, decide
from nm_core.exporting.inlining import inline
from nm_core.exporting.layout import BitRegister
from nm_core.exporting.sizes import WHOLE, check_size, leaf_size
from nm_core.ir import (
    Apply,
    Assert,
    Bit,
    Body,
    Const,
    Expr,
    If,
    Measure,
    Operation,
    Routine,
    bits_read,
    budget_of,
    unsigned,
    walk,
)
from nm_core.plugins.exporter import MOST_OPERATIONS

_DEEPEST_TREE = 32
"""Readers parse nested blocks by recursion."""
_MOST_NARROWED = 100_000
"""Copies of blocks that differ by what is known, in one outermost branch."""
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


class _Written(Struct, frozen=True):
    body: Body
    size: int
    """Its operations, with each copy of a shared block counted."""


class Branches:
    """Rewrites branches. `size` is that of the circuit before, which a decision tree adds to.

    A tree has a copy of a block at each leaf. So that copies do not multiply, the branches in each
    are narrowed by the bits that were tested on the way to it.
    """

    def __init__(self, registers: Sequence[BitRegister], size: int = 0) -> None:
        self._registers = {frozenset(r.bits): r.bits for r in registers if len(r.bits) > 1}
        self._size = size
        self._decisions: dict[tuple[object, ...], Decision] = {}
        # By the identity of a block within the outermost branch.
        self._reads: dict[int, set[int]] = {}
        self._blocks: dict[tuple[object, ...], _Written] = {}
        self._narrowed = 0

    def simplified(self, operations: Iterable[Operation]) -> Iterator[Operation]:
        for op in operations:
            if type(op) is If:
                self._reads, self._blocks, self._narrowed = {}, {}, 0
                written = self._branch(op, {})
                self._size += written.size - budget_of((op,)).operations
                if self._size > MOST_OPERATIONS:
                    raise error("export.too-large", op.span, limit=MOST_OPERATIONS)
                yield from written.body
            elif type(op) is not Assert:
                yield op

    def _block(self, body: Body, known: Case) -> _Written:
        if known and id(body) not in self._reads:
            branches = (op for op in walk(body) if type(op) is If)
            self._reads[id(body)] = {bit for op in branches for bit in bits_read(op.condition)}
        known = {bit: value for bit, value in known.items() if bit in self._reads[id(body)]}
        key = id(body), *sorted(known.items())
        if key not in self._blocks:
            self._narrowed += bool(known)
            ops: list[Operation] = []
            size = 0
            for op in body:
                if type(op) is If:
                    written = self._branch(op, known)
                    ops += written.body
                    size += written.size
                elif type(op) is not Assert:
                    ops.append(op)
                    size += leaf_size(op) // WHOLE
                known = _still_known(known, op) if known else known
            self._blocks[key] = _Written(tuple(ops), size)
        return self._blocks[key]

    def _branch(self, branch: If, known: Case) -> _Written:
        if all(isinstance(op, If | Assert) for op in walk((branch,))):
            return _Written((), 0)
        given = {bit: known[bit] for bit in bits_read(branch.condition) if bit in known}
        decision = self._decided(branch, given)
        sides = (decision.holds, branch.body), (decision.fails, branch.otherwise)
        for (cases, body), (others, other) in sides, sides[::-1]:
            if len(cases) == 1 and others and (bits := self._registers.get(frozenset(cases[0]))):
                value = Const(sum(cases[0][bit] << i for i, bit in enumerate(bits)))
                inside, outside = self._block(body, known), self._block(other, known)
                return _if(Apply("==", (unsigned(bits), value)), inside, outside, branch)
        leaves = [
            ([*case.items()][len(given) :], written)
            for cases, body in sides
            for case in cases
            if (written := self._block(body, known | case if len(cases) > 1 else known)).body
        ]
        deepest = max((len(tests) for tests, _ in leaves), default=0)
        if deepest > _DEEPEST_TREE or self._narrowed > _MOST_NARROWED:
            raise error("export.condition", branch.span, bits=len(bits_read(branch.condition)))
        return _tree(leaves, 0, branch)

    def _decided(self, branch: If, given: Case) -> Decision:
        key = branch.condition, *given.items()
        if (decision := self._decisions.get(key)) is None:
            if len(self._decisions) == _MOST_REMEMBERED:
                self._decisions.clear()
            decision = self._decisions[key] = decide(branch.condition, branch.span, given)
        return decision


def _still_known(known: Case, op: Operation) -> Case:
    measured = {bit for inner in walk((op,)) if type(inner) is Measure for bit in inner.bits}
    return {bit: value for bit, value in known.items() if bit not in measured}


def _tree(leaves: list[tuple[list[tuple[int, int]], _Written]], depth: int, at: If) -> _Written:
    """Each leaf has the bits that lead to it, with their values."""
    if not leaves or len(leaves[0][0]) == depth:
        return leaves[0][1] if leaves else _Written((), 0)
    one, zero = (
        _tree([leaf for leaf in leaves if leaf[0][depth][1] == value], depth + 1, at)
        for value in (1, 0)
    )
    return _if(Bit(leaves[0][0][depth][0]), one, zero, at)


def _if(test: Expr, then: _Written, otherwise: _Written, at: If) -> _Written:
    if not then.body and not otherwise.body:
        return then
    size = 1 + then.size + otherwise.size
    if size > MOST_OPERATIONS:
        raise error("export.too-large", at.span, limit=MOST_OPERATIONS)
    return _Written((If(test, then.body, otherwise.body, at.span),), size)
