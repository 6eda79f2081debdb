"""Rewriting the immutable IR. Whatever a rewrite leaves alone is shared, not copied."""

from collections.abc import Callable, Iterable, Mapping
from operator import is_
from typing import overload

from msgspec.structs import replace

from nm_core.ir.module import Entry, Module
from nm_core.ir.nodes import Body, Call, Gate, If, Operation, Routine, Within
from nm_core.ir.traversal import blocks

_OperationChange = Callable[[Operation], Iterable[Operation] | None]
_BlockChange = Callable[[Body], Iterable[Operation]]


@overload
def map_operations(code: Module, change: _OperationChange) -> Module: ...
@overload
def map_operations(code: Body, change: _OperationChange) -> Body: ...
def map_operations(code: Module | Body, change: _OperationChange) -> Module | Body:
    """Replaces each operation of a body or a module, innermost first, by those that `change` gives.

    `None` keeps an operation, and an empty list removes it.
    """

    def change_all(block: Body) -> Iterable[Operation]:
        changed: list[Operation] = []
        copied: int = 0
        for index, op in enumerate(block):
            if (replacement := change(op)) is not None:
                changed += block[copied:index]
                changed += replacement
                copied = index + 1
        return (*changed, *block[copied:]) if copied else block

    return map_blocks(code, change_all)


@overload
def map_blocks(code: Module, change: _BlockChange) -> Module: ...
@overload
def map_blocks(code: Body, change: _BlockChange) -> Body: ...
def map_blocks(code: Module | Body, change: _BlockChange) -> Module | Body:
    """Replaces each sequence of operations, innermost first, by what `change` makes of it."""
    if isinstance(code, Module):
        return map_routines(code, lambda routine: _map_blocks(routine.body, change))
    return _map_blocks(code, change)


def _map_blocks(body: Body, change: _BlockChange) -> Body:
    rebuilt: list[Operation] | None = None
    for index, op in enumerate(body):
        if inner := type(op) is not Gate and blocks(op):
            changed = [_map_blocks(block, change) for block in inner]
            if not all(map(is_, inner, changed)):
                rebuilt = rebuilt or list(body)
                rebuilt[index] = _with_blocks(op, changed)
    return _shared(body, change(tuple(rebuilt or body)))


def _shared(old: Body, operations: Iterable[Operation]) -> Body:
    """The old body itself, if these are its very operations."""
    new = tuple(operations)
    return old if new is old or (len(new) == len(old) and all(map(is_, new, old))) else new


def map_routines(module: Module, change: Callable[[Routine], Iterable[Operation]]) -> Module:
    """Gives each routine the body that `change` returns, callees first, and relinks the calls."""
    replaced: dict[Routine, Routine] = {}

    def entry(old: Entry) -> Entry:
        return replace(old, routine=replaced.get(old.routine, old.routine))

    for routine in module.routines:
        body = _shared(routine.body, change(relinked(routine, replaced)))
        if body is not routine.body:
            replaced[routine] = replace(routine, body=body)
    if not replaced:
        return module
    return replace(
        module,
        main=entry(module.main) if module.main else None,
        tests=tuple(map(entry, module.tests)),
        roots=tuple(replaced.get(root, root) for root in module.roots),
    )


def relinked(routine: Routine, replaced: Mapping[Routine, Routine]) -> Routine:
    """The routine, calling the replacements of its callees."""

    def relink(op: Operation) -> Body | None:
        if isinstance(op, Call) and op.routine in replaced:
            return (replace(op, routine=replaced[op.routine]),)
        return None

    if not any(callee in replaced for callee in routine.callees):
        return routine
    return replace(routine, body=map_operations(routine.body, relink))


def _with_blocks(op: Operation, inner: list[Body]) -> Operation:
    if isinstance(op, Within):
        return replace(op, compute=inner[0], body=inner[1])
    if isinstance(op, If):
        return replace(op, body=inner[0], otherwise=inner[1])
    return replace(op, body=inner[0])
