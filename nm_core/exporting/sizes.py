"""What it would take to write a routine out, counted on its tree before anything is expanded.

Sizes are in quarters of an operation. One on more than four qubits or bits counts a quarter for
each, and opening a call counts a quarter, and one more for every 16 qubits that it passes on.
"""

from collections.abc import Callable

from nm_core.diagnostics import error
from nm_core.ir import (
    Adjoint,
    Assert,
    Barrier,
    Body,
    Call,
    Controlled,
    Gate,
    If,
    Loop,
    Measure,
    Operation,
    Repeat,
    Reset,
    Routine,
    Within,
    bits_read,
    budget_of,
    reachable,
)
from nm_core.plugins.exporter import MOST_OPERATIONS
from nm_core.source import Span

Keep = Callable[[Call | Repeat], bool] | None
"""Which calls and repeats stay as they are."""

WHOLE = 4
MOST_WIRES = 10**7


def check_size(
    routine: Routine,
    key: str = "export.too-large",
    limit: int = MOST_OPERATIONS,
    keep: Keep = None,
    parts: Callable[[Gate], int] | None = None,
) -> None:
    """Refuses a routine at the place where it passes the limit. `parts` counts a lowered gate."""
    sizes = _Sizes(routine, keep, parts)
    if sizes.of(routine.body) > WHOLE * limit:
        raise error(key, sizes.passing(routine.body, WHOLE * limit) or routine.span, limit=limit)


def check_width(routine: Routine) -> None:
    """Each qubit and bit gets a name, whether or not anything acts on it."""
    if max(routine.width, routine.bit_count) > MOST_WIRES:
        raise error("export.too-wide", routine.span, limit=MOST_WIRES)


def leaf_size(op: Operation) -> int:
    """That of a gate, a measurement, a reset or a barrier."""
    if isinstance(op, Gate):
        return max(WHOLE, len(op.controls) + 1)
    assert isinstance(op, Measure | Reset | Barrier)
    return max(WHOLE, len(op.wires)) if isinstance(op, Barrier) else WHOLE * len(op.wires)


class _Sizes:
    def __init__(self, routine: Routine, keep: Keep, parts: Callable[[Gate], int] | None) -> None:
        self._keep = keep
        self._parts = parts
        self._callees: dict[Routine, int] = {}
        for callee in reachable(routine.callees):
            self._callees[callee] = self.of(callee.body) if callee.budget.operations else 0

    def of(self, body: Body) -> int:
        total, parts = 0, self._parts
        for op in body:
            if type(op) is not Gate:
                total += self._other(op)
            elif parts:
                total += max(WHOLE * parts(op), len(op.controls))
            else:
                total += WHOLE if len(op.controls) < WHOLE else leaf_size(op)
        return total

    def _other(self, op: Operation) -> int:
        match op:
            case Call() if self._keep and self._keep(op):
                return max(WHOLE, len(op.wires))
            case Call():
                return 1 + (len(op.wires) + len(op.bits)) // 16 + self._callees[op.routine]
            case Repeat() if not (self._keep and self._keep(op)):
                return op.count * self.of(op.body) if budget_of(op.body).operations else 1
            case Controlled():
                return self.of(op.body) + max(len(op.controls) - 2, 0) * budget_of(op.body).gates
            case Within():
                return 1 + 2 * self.of(op.compute) + self.of(op.body)
            case Assert():
                return max(WHOLE, len(bits_read(op.condition)))
            case If():
                return max(WHOLE, len(bits_read(op.condition))) + self.of(op.body + op.otherwise)
            case Repeat() | Loop() | Adjoint():
                return max(self.of(op.body), 1)
        return leaf_size(op)

    def passing(self, body: Body, room: int) -> Span | None:
        """The first operation that does not fit or, in a call, what is too large by itself."""
        span, left, pending = None, room, iter(body)
        while left >= 0 and (op := next(pending, None)):
            size = self.of((op,))
            if (left := left - size) < 0:
                span = op.span or span
                if type(op) is Call and self._callees[op.routine] > room:
                    left, pending = room, iter(op.routine.body)
        return span
