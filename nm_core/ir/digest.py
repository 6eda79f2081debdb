"""The digest that binds a proof to a routine."""

import hashlib

from msgspec.structs import replace

from nm_core.ir.nodes import Call, Gate, Operation, Routine
from nm_core.ir.traversal import blocks, walk

_UNSEEN_FIELDS = frozenset({"span", "body", "compute", "otherwise", "origin", "variable"})


def routine_digest(routine: Routine) -> str:
    contract = routine.contract and replace(routine.contract, implements_span=None)
    header = routine.width, routine.bit_count, contract, len(routine.body)
    text = repr((header, [_content(op) for op in walk(routine.body)]))
    return hashlib.sha256(text.encode()).hexdigest()


def _content(op: Operation) -> tuple[object, ...]:
    if type(op) is Gate:
        return op.name, op.targets, op.controls, op.angles
    if type(op) is Call:
        return "Call", op.routine.digest, op.wires, op.bits
    fields = [getattr(op, name) for name in op.__struct_fields__ if name not in _UNSEEN_FIELDS]
    # The walk is in pre-order, so the lengths of the blocks fix the shape of the tree.
    return type(op).__name__, fields, [len(block) for block in blocks(op)]
