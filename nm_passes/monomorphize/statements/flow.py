"""Turns early `return`s into branches, as the IR has no jumps."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from nm_core import CompileError, ir
from nm_passes.monomorphize.expressions import classical
from nm_passes.monomorphize.expressions.classical import FALSE, TRUE
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.values import Classical, Special, Value, type_of
from nm_passes.parse.nm import syntax


class Exit(Struct, frozen=True):
    """That some statements return, in which shots, and with what."""

    value: Value
    node: syntax.Node
    when: Classical = TRUE

    @property
    def is_certain(self) -> bool:
        return self.when == TRUE


BuildBlock = Callable[[Frame, syntax.Block], Exit | None]


def in_sequence(frame: Frame, steps: Iterable[Exit | None]) -> Exit | None:
    """Takes steps until one surely returns. What follows one that may, runs only if it did not."""
    possible: list[tuple[Exit, list[ir.Operation]]] = []
    last = None
    for step in steps:
        if step is None:
            continue
        if step.is_certain:
            last = step
            break
        possible.append((step, frame.ops))
        frame.ops = []
        # Each nests the choice of what is returned once more.
        classical.check_size(frame, step.node, len(possible), 0)
    for step, earlier in reversed(possible):
        rest, frame.ops = frame.ops, earlier
        if rest:
            stays = classical.negation(frame, step.node, step.when)
            earlier.append(ir.If(stays.expr, tuple(rest), (), frame.span(step.node)))
        last = either(frame, step.when, Exit(step.value, step.node), last)
    return last


def either(frame: Frame, test: Classical, then: Exit | None, otherwise: Exit | None) -> Exit | None:
    """The exit of a branch, from the exits of its two arms."""
    last = otherwise or then
    if last is None:
        return None
    whens = (arm.when if arm else FALSE for arm in (then, otherwise))
    when = classical.select(frame, last.node, test, *whens)
    if then is None or otherwise is None:
        return Exit(last.value, last.node, when)
    return Exit(_selected(frame, last.node, test, then.value, otherwise.value), last.node, when)


def _selected(frame: Frame, node: syntax.Node, test: Classical, a: Value, b: Value) -> Value:
    if Special.POISON in (a, b):
        return Special.POISON
    if a is b:
        return a
    try:
        if Special.NOTHING in (a, b):
            raise frame.error("type.mismatch", node, wanted=type_of(a), found=type_of(b))
        arms = (classical.lift(frame, value, node) for value in (a, b))
        return classical.select(frame, node, test, *arms)
    except CompileError as refusal:
        frame.build.report(*refusal.diagnostics)
        return Special.POISON
