"""The expanded size of a body, counted without expanding it."""

from collections.abc import Iterable

from msgspec import Struct

from nm_core.ir.nodes import (
    Adjoint,
    Assert,
    Barrier,
    Call,
    Controlled,
    Gate,
    If,
    Loop,
    Measure,
    Operation,
    Repeat,
    Reset,
    Within,
)


class Budget(Struct, frozen=True):
    """Counts after full expansion. Both arms of a branch count."""

    gates: int = 0
    measurements: int = 0
    resets: int = 0
    conditions: int = 0
    """Branches and assertions."""
    barriers: int = 0

    @property
    def is_unitary(self) -> bool:
        return not (self.measurements or self.resets or self.conditions)

    @property
    def operations(self) -> int:
        return self.gates + self.measurements + self.resets + self.conditions + self.barriers


def budget_of(body: Iterable[Operation]) -> Budget:
    gates = measurements = resets = conditions = barriers = 0
    pending = [(body, 1)]
    while pending:
        block, times = pending.pop()
        for op in block:
            match op:
                case Gate():
                    gates += times
                case Call():
                    inner = op.routine.budget
                    gates += times * inner.gates
                    measurements += times * inner.measurements
                    resets += times * inner.resets
                    conditions += times * inner.conditions
                    barriers += times * inner.barriers
                case Repeat():
                    pending.append((op.body, times * op.count))
                case Loop() | Adjoint() | Controlled():
                    pending.append((op.body, times))
                case Within():
                    pending += (op.compute, 2 * times), (op.body, times)
                case If():
                    conditions += times
                    pending += (op.body, times), (op.otherwise, times)
                case Measure():
                    measurements += times * len(op.wires)
                case Reset():
                    resets += times * len(op.wires)
                case Assert():
                    conditions += times
                case Barrier():
                    barriers += times
    return Budget(gates, measurements, resets, conditions, barriers)
