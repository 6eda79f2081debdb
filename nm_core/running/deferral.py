"""Turns branches on measured bits into gates controlled by the wires that were measured.

All the shots then share one history, which suits a dense state that holds those wires anyway.
"""

from itertools import compress

from nm_core.ir import (
    Adjoint,
    Body,
    Controlled,
    Gate,
    If,
    Measure,
    Operation,
    Reset,
    Wires,
    bits_read,
    reachable,
    rename_bits,
    walk,
)
from nm_core.plugins.backend import Job
from nm_core.running.survey import MOVING, expected_branches
from nm_core.semantics.flatten import flatten
from nm_core.semantics.operators import evaluate

_MOST_OPERATIONS = 20_000
_MOST_READ = 3
_FEW_HISTORIES = 2


def without_branches(job: Job) -> Job:
    """A job with the same results and no branch, or else the same job."""
    routine = job.entry.routine
    if expected_branches(job) <= _FEW_HISTORIES or routine.budget.operations > _MOST_OPERATIONS:
        return job
    if not any(type(op) is If for each in reachable([routine]) for op in walk(each.body)):
        return job
    body: list[Operation] = []
    holders: dict[int, int] = {}
    """For each bit, the wire that it was measured from, while that still has its value."""
    held: dict[int, list[int]] = {}
    for op in flatten(routine.body):
        if (ops := _controlled(op, holders) if type(op) is If else (op,)) is None:
            return job
        body += ops
        for wire in [wire for each in ops for wire in _changed(each)]:
            for bit in held.pop(wire, ()):
                holders.pop(bit, None)
        if type(op) is Measure:
            for wire, bit in zip(op.wires, op.bits, strict=True):
                holders[bit] = wire
                held.setdefault(wire, []).append(bit)
    return job.with_body(tuple(body))


def _changed(op: Operation) -> Wires:
    if type(op) is Gate:
        return op.targets if op.name in MOVING else ()
    return op.wires if type(op) is Reset else ()


def _controlled(branch: If, holders: dict[int, int]) -> Body | None:
    """The second arm always, and then what makes it the first, to the power of the condition.

    Written as a polynomial in its bits, the condition needs only controls on 1. A control on 0
    would flip a measured wire, and so make the driver divide the shots after all.
    """
    read = bits_read(branch.condition)
    if len(read) > _MOST_READ or not holders.keys() >= set(read):
        return None
    wires = tuple(dict.fromkeys(holders[bit] for bit in read))
    for op in flatten((*branch.body, *branch.otherwise)):
        if type(op) is not Gate or not {*op.targets, *op.controls}.isdisjoint(wires):
            return None
    condition = rename_bits(branch.condition, {bit: wires.index(holders[bit]) for bit in read})
    change = (Adjoint(branch.otherwise), *branch.body)
    body = list(branch.otherwise)
    powers: list[int] = []
    for mask in range(1 << len(wires)):
        values = [mask >> place & 1 for place in range(len(wires))]
        lower = sum(power for subset, power in enumerate(powers) if not subset & ~mask)
        powers.append(power := bool(evaluate(condition, values)) - lower)
        once = change if power > 0 else (Adjoint(change),)
        body.append(Controlled(tuple(compress(wires, values)), once * abs(power)))
    return tuple(flatten(body))
