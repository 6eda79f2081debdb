"""What can be told of a circuit from its tree, with no expansion and no heavy import."""

from collections.abc import Iterable

from nm_core.gates import GATES, Angles
from nm_core.ir import (
    Body,
    Call,
    Controlled,
    Gate,
    If,
    Operation,
    Repeat,
    Routine,
    Within,
    bits_read,
    blocks,
    reachable,
    walk,
)
from nm_core.plugins.backend import Job

GateKind = tuple[str, Angles, int]
"""A base gate, its angles, and the number of its controls, enclosing ones included."""

MOVING = frozenset(name for name, gate in GATES.items() if not gate.diagonal)
SPREADING = frozenset(name for name, gate in GATES.items() if not gate.monomial)

_CLIFFORD_BELOW = {name: 0 if gate.angles else len(gate.clifford) for name, gate in GATES.items()}
"""Under fewer controls than this, a gate is Clifford with no need to look further."""


def non_clifford(routine: Routine) -> GateKind | None:
    """A kind of gate that a routine would apply and that is not Clifford, if there is one."""
    seen: set[tuple[Routine, int]] = set()
    pending: list[tuple[Body, int]] = [(routine.body, 0)]
    while pending:
        body, outer = pending.pop()
        for op in body:
            if type(op) is Gate:
                controls = outer + len(op.controls)
                plainly = controls < _CLIFFORD_BELOW[op.name]
                if not plainly and not GATES[op.name].is_clifford(op.angles, controls):
                    return op.name, op.angles, controls
            elif type(op) is Call:
                if (op.routine, outer) not in seen:
                    seen.add((op.routine, outer))
                    pending.append((op.routine.body, outer))
            elif type(op) is Within:
                pending += (op.compute, 0), (op.body, outer)
            else:
                added = len(op.controls) if type(op) is Controlled else 0
                pending += [(block, outer + added) for block in blocks(op)]
    return None


class Targets:
    """Finds the wires on which gates of some names act, visiting each routine once."""

    def __init__(self, names: frozenset[str]) -> None:
        self._names = names
        self._known: dict[Routine, set[int]] = {}

    def of(self, body: Iterable[Operation]) -> set[int]:
        wires: set[int] = set()
        for op in walk(body):
            if type(op) is Gate:
                if op.name in self._names:
                    wires.update(op.targets)
            elif type(op) is Call:
                for routine in reachable([op.routine], skip=self._known.__contains__):
                    self._known[routine] = self.of(routine.body)
                wires.update([op.wires[wire] for wire in self._known[op.routine]])
        return wires


def gates_with_few_rounds(routine: Routine, most: int) -> int:
    """The gates that a routine would apply if no repeat had more than so many rounds."""
    counts: dict[Routine, int] = {}

    def count(body: Body) -> int:
        total = 0
        for op in body:
            if type(op) is Gate:
                total += 1
            elif type(op) is Call:
                total += counts[op.routine]
            else:
                total += sum(map(count, blocks(op))) * (
                    min(op.count, most) if type(op) is Repeat else 1
                )
        return total

    for each in reachable([routine]):
        counts[each] = count(each.body)
    return counts[routine]


def expected_branches(job: Job) -> int:
    """Roughly how many different histories the shots of a job will have."""
    main = job.entry.routine
    forks = main.budget.resets + max(main.budget.measurements - main.width, 0)
    if main.budget.conditions:
        branches = (op for r in reachable([main]) for op in walk(r.body) if type(op) is If)
        forks += max(main.budget.conditions, sum(len(bits_read(op.condition)) for op in branches))
    return min(job.shots, 1 << min(forks, main.budget.measurements + main.budget.resets, 30))
