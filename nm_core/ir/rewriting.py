"""Rewriting the immutable IR. Whatever a rewrite leaves alone is shared, not copied."""

from collections.abc import Callable, Iterable
from operator import is_

from msgspec.structs import replace

from nm_core.ir.module import Entry, Module
from nm_core.ir.nodes import Body, Call, Gate, If, Operation, Routine, Within
from nm_core.ir.traversal import blocks


def map_operations(body: Body, change: Callable[[Operation], Iterable[Operation] | None]) -> Body:
    """Replaces each operation, innermost first, by what `change` returns; `None` keeps it."""

    def change_all(block: Body) -> list[Operation]:
        changed: list[Operation] = []
        for op in block:
            replacement = change(op)
            changed += (op,) if replacement is None else replacement
        return changed

    return map_blocks(body, change_all)


def map_blocks(body: Body, change: Callable[[Body], Iterable[Operation]]) -> Body:
    """Replaces each sequence of operations, innermost first, by what `change` makes of it."""
    rebuilt: list[Operation] = []
    for op in body:
        inner = () if type(op) is Gate else blocks(op)
        if inner:
            changed = [map_blocks(block, change) for block in inner]
            rebuilt.append(op if all(map(is_, inner, changed)) else _with_blocks(op, changed))
        else:
            rebuilt.append(op)
    result = tuple(change(tuple(rebuilt)))
    return body if len(result) == len(body) and all(map(is_, result, body)) else result


def map_routines(module: Module, change: Callable[[Routine], Body]) -> Module:
    """Gives each routine the body that `change` returns, callees first, and relinks the calls."""
    replaced: dict[Routine, Routine] = {}

    def relink(op: Operation) -> Body | None:
        if isinstance(op, Call) and op.routine in replaced:
            return (replace(op, routine=replaced[op.routine]),)
        return None

    def entry(old: Entry) -> Entry:
        return replace(old, routine=replaced.get(old.routine, old.routine))

    for routine in module.routines:
        linked = routine
        if any(callee in replaced for callee in routine.callees):
            linked = replace(routine, body=map_operations(routine.body, relink))
        body = tuple(change(linked))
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


def _with_blocks(op: Operation, inner: list[Body]) -> Operation:
    if isinstance(op, Within):
        return replace(op, compute=inner[0], body=inner[1])
    if isinstance(op, If):
        return replace(op, body=inner[0], otherwise=inner[1])
    return replace(op, body=inner[0])
