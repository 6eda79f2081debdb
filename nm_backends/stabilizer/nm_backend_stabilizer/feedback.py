"""Recognises the branches that Stim can sample in bulk: Pauli gates on a parity of bits."""

from msgspec import Struct

from nm_core.ir import (
    Apply,
    Assert,
    Barrier,
    Bit,
    Body,
    Const,
    Expr,
    Gate,
    If,
    Routine,
    bits_read,
    reachable,
    rename_bits,
    walk,
)
from nm_core.semantics.flatten import flatten
from nm_core.semantics.operators import evaluate

PAULIS = frozenset("XYZ")

_HARMLESS = PAULIS | {"I", "GPhase"}
_MOST_TABULATED = 6


class Parity(Struct, frozen=True):
    bits: frozenset[int]
    negated: bool


def only_pauli_feedback(routine: Routine) -> bool:
    if not routine.budget.conditions:
        return True
    branches = (op for r in reachable([routine]) for op in walk(r.body) if type(op) is If)
    return all(_only_asserts((op,)) or _is_pauli_feedback(op) for op in branches)


def parity_of(condition: Expr) -> Parity | None:
    """The parity that is odd exactly where a condition holds, if there is one."""
    read = bits_read(condition)
    if len(read) > _MOST_TABULATED:
        return _spelt_parity(condition)
    narrow = rename_bits(condition, {bit: i for i, bit in enumerate(read)})
    places = range(len(read))
    table = [bool(evaluate(narrow, [x >> i & 1 for i in places])) for x in range(1 << len(read))]
    mask = sum(1 << i for i in places if table[1 << i] != table[0])
    if any(value != table[0] ^ (x & mask).bit_count() % 2 for x, value in enumerate(table)):
        return None
    return Parity(frozenset(read[i] for i in places if mask >> i & 1), table[0])


def _spelt_parity(expr: Expr) -> Parity | None:
    """For an expression whose every part is 0 or 1."""
    if isinstance(expr, Bit):
        return Parity(frozenset([expr.index]), False)
    if isinstance(expr, Const):
        return Parity(frozenset(), bool(expr.value)) if expr.value in (0, 1) else None
    if not isinstance(expr, Apply) or expr.operator not in ("^", "!=", "==", "!"):
        return None
    total = Parity(frozenset(), expr.operator in ("==", "!"))
    for operand in expr.operands:
        if (part := _spelt_parity(operand)) is None:
            return None
        total = Parity(total.bits ^ part.bits, total.negated ^ part.negated)
    return total


def _is_pauli_feedback(branch: If) -> bool:
    return parity_of(branch.condition) is not None and all(
        isinstance(op, Assert | Barrier)
        or (type(op) is Gate and op.name in _HARMLESS and not op.controls)
        for op in flatten((*branch.body, *branch.otherwise))
    )


def _only_asserts(body: Body) -> bool:
    return all(isinstance(op, Assert | If | Barrier) for op in walk(body))
