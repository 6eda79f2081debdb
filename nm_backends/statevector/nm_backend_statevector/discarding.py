"""Measures an oracle's outputs as soon as it is done with them, as the textbooks do.

In Simon's algorithm and in period finding, the outputs would take axes when the inputs are rotated
again. One history for each value that they are found in costs less, and needs no more memory.
"""

from collections import Counter

from nm_core.ir import Gate, Measure, Operation, Reset, Wires
from nm_core.plugins.backend import Job
from nm_core.running.survey import MOVING, SPREADING
from nm_core.semantics.flatten import flatten

_CHEAP_AXES = 24
_MOST_OPERATIONS = 200_000


def with_outputs_discarded(job: Job) -> Job:
    """A job with the same results, if it spreads its inputs, computes, and rotates them again."""
    if job.width <= _CHEAP_AXES or not (leaves := _leaves(job)):
        return job
    gates = [(place, op) for place, op in enumerate(leaves) if type(op) is Gate]
    rotated_at = {w: place for place, op in gates if op.name in SPREADING for w in op.targets}
    outputs = {w for _, op in gates if op.name in MOVING for w in op.targets} - rotated_at.keys()
    if not outputs or not rotated_at or len(outputs) + len(rotated_at) <= _CHEAP_AXES:
        return job
    cut = 1 + max(place for place, op in gates if not outputs.isdisjoint(op.targets + op.controls))
    if min(rotated_at.values()) < cut:
        return job
    early, late = leaves[:cut], list[Operation]()
    for op in leaves[cut:]:
        (early if type(op) is Measure and op.wires[0] in outputs else late).append(op)
    return job.with_body((*early, Reset(tuple(sorted(outputs))), *late))


def _leaves(job: Job) -> list[Operation]:
    """Gates and one-wire measurements. None if a wire is rotated thrice, or a bit written twice."""
    budget = job.entry.routine.budget
    plain = budget.measurements and not (budget.conditions or budget.resets)
    if not plain or budget.operations > _MOST_OPERATIONS:
        return []
    leaves: list[Operation] = []
    rotations: Counter[Wires] = Counter()
    bits: set[int] = set()
    for op in flatten(job.entry.routine.body):
        if type(op) is Measure:
            leaves += [Measure((w,), (bit,)) for w, bit in zip(op.wires, op.bits, strict=True)]
            bits.update(op.bits)
        elif type(op) is Gate:
            leaves.append(op)
            if op.name in SPREADING:
                rotations[op.targets] += 1
                if rotations[op.targets] > 2:
                    return []
    return leaves if len(bits) == budget.measurements else []
