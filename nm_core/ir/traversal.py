"""Walking the IR without expanding it."""

from collections.abc import Callable, Iterable, Iterator

from nm_core.ir.nodes import (
    Adjoint,
    Body,
    Controlled,
    Gate,
    If,
    Loop,
    Operation,
    Repeat,
    Routine,
    Within,
)

_NOT_OWN = frozenset({"span", "origin", "variable", "body", "compute", "otherwise"})


def own_fields(op: Operation) -> list[object]:
    """What an operation means, apart from its blocks. Spans and names play no part."""
    return [getattr(op, name) for name in op.__struct_fields__ if name not in _NOT_OWN]


def blocks(op: Operation) -> tuple[Body, ...]:
    """The bodies directly inside an operation. A call has none."""
    if isinstance(op, Within):
        return op.compute, op.body
    if isinstance(op, If):
        return op.body, op.otherwise
    if isinstance(op, Repeat | Loop | Adjoint | Controlled):
        return (op.body,)
    return ()


def walk(body: Iterable[Operation]) -> Iterator[Operation]:
    """Each operation of a body once, in source order, nested ones too. Calls are not entered."""
    pending = [iter(body)]
    while pending:
        for op in pending[-1]:
            yield op
            if type(op) is not Gate and (inner := blocks(op)):
                pending.extend(map(iter, reversed(inner)))
                break
        else:
            pending.pop()


def reachable(
    starts: Iterable[Routine], skip: Callable[[Routine], bool] | None = None
) -> Iterator[Routine]:
    """Some routines and all that they call, each once, callees before callers."""
    seen: set[Routine] = set()
    pending: list[tuple[Routine | None, Iterator[Routine]]] = [(None, iter(starts))]
    while pending:
        for callee in pending[-1][1]:
            if callee not in seen and not (skip and skip(callee)):
                seen.add(callee)
                pending.append((callee, iter(callee.callees)))
                break
        else:
            finished, _ = pending.pop()
            if finished:
                yield finished
