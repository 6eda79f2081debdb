"""The digest that binds a proof to a routine."""

import hashlib

from msgspec.structs import replace

from nm_core.ir.nodes import Call, Gate, Operation, Routine
from nm_core.ir.traversal import blocks, own_fields, walk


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
    # The walk is in pre-order, so the lengths of the blocks fix the shape of the tree.
    return type(op).__name__, own_fields(op), [len(block) for block in blocks(op)]
