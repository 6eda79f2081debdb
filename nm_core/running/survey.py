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


def gate_kinds(routine: Routine) -> set[GateKind]:
    """Each kind of gate that a routine would apply."""
    kinds: set[GateKind] = set()
    seen: set[tuple[Routine, int]] = set()
    pending: list[tuple[Body, int]] = [(routine.body, 0)]
    while pending:
        body, controls = pending.pop()
        own = {(op.name, op.angles, len(op.controls)) for op in body if type(op) is Gate}
        kinds.update((name, angles, count + controls) for name, angles, count in own)
        for op in [op for op in body if type(op) is not Gate]:
            if type(op) is Call:
                if (op.routine, controls) not in seen:
                    seen.add((op.routine, controls))
                    pending.append((op.routine.body, controls))
            elif type(op) is Within:
                pending += (op.compute, 0), (op.body, controls)
            else:
                added = len(op.controls) if type(op) is Controlled else 0
                pending += [(block, controls + added) for block in blocks(op)]
    return kinds


def non_clifford(routine: Routine) -> GateKind | None:
    """A kind of gate in a routine that is not Clifford, if there is one."""
    kinds = gate_kinds(routine)
    return min((kind for kind in kinds if not GATES[kind[0]].is_clifford(*kind[1:])), default=None)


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


def expected_branches(job: Job) -> int:
    """Roughly how many different histories the shots of a job will have."""
    main = job.entry.routine
    forks = main.budget.resets + max(main.budget.measurements - main.width, 0)
    if main.budget.conditions:
        branches = (op for r in reachable([main]) for op in walk(r.body) if type(op) is If)
        forks += max(main.budget.conditions, sum(len(bits_read(op.condition)) for op in branches))
    return min(job.shots, 1 << min(forks, main.budget.measurements + main.budget.resets, 30))
