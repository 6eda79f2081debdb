"""Builds the operations of a block. An error costs only the statement that it is in."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

from nm_core import CompileError, ir
from nm_core.diagnostics import phrase
from nm_passes.monomorphize.expressions import classical
from nm_passes.monomorphize.expressions.evaluator import REAL, condition, evaluate
from nm_passes.monomorphize.expressions.types import coerce
from nm_passes.monomorphize.state.frame import Abandoned, Frame
from nm_passes.monomorphize.state.values import NOTHING, Qubits, Special, Value
from nm_passes.monomorphize.statements.bindings import bind_local, check_lost_updates
from nm_passes.monomorphize.statements.branches import build_if
from nm_passes.monomorphize.statements.flow import Exit, in_sequence
from nm_passes.monomorphize.statements.forecast import paced
from nm_passes.monomorphize.statements.loops import build_loop
from nm_passes.monomorphize.statements.modifiers import build_modified
from nm_passes.parse.nm import syntax

# Blocks nest within calls, and calls within blocks: both limits at once would not fit the stack.
_NESTING_THROUGH_CALLS = 5
_LONG_BLOCK = 8


def build_block(frame: Frame, node: syntax.Block) -> Exit | None:
    build = frame.build
    build.blocks += 1
    if build.blocks > (limit := _NESTING_THROUGH_CALLS * build.profile.depth):
        raise frame.over_limit("limit.nesting", node, limit=limit)
    frame.spend(1, node)
    mark = frame.open_scope()
    is_short = len(node.statements) < _LONG_BLOCK
    returned = _build_all(frame, node.statements if is_short else paced(frame, node.statements))
    frame.close_scope(mark)
    build.blocks -= 1
    return returned


def _build_balanced(frame: Frame, node: syntax.Block, is_loop: bool = False) -> Exit | None:
    """A branch or a loop body, which must leave every minus carrier as it found it."""
    check_lost_updates(frame, node, is_loop)
    found = len(frame.carriers.history)
    returned = build_block(frame, node)
    if len(frame.carriers.history) > found:
        unbalanced = frame.carriers.restore(found)
        frame.build.report(*([] if returned and returned.is_certain else unbalanced))
    return returned


def _build_all(frame: Frame, statements: Iterable[syntax.Statement]) -> Exit | None:
    for statement in (remaining := iter(statements)):
        if returned := build_statement(frame, statement):
            rest = (build_statement(frame, following) for following in remaining)
            return in_sequence(frame, chain([returned], rest))
    return None


def build_statement(frame: Frame, node: syntax.Statement) -> Exit | None:
    try:
        if type(node) is not syntax.Call:
            frame.spend(1, node)
            return _FORMS[type(node)](frame, node)
        frame.build.call(frame, node)
    except CompileError as refusal:
        frame.build.report(*refusal.diagnostics)
    except Abandoned:
        frame.build.errors += 1
    return None


def _loop(frame: Frame, node: syntax.Repeat | syntax.For) -> Exit | None:
    return build_loop(frame, node, lambda frame, body: _build_balanced(frame, body, is_loop=True))


def _within(frame: Frame, node: syntax.Within) -> None:
    with frame.capturing(unitary=True) as compute:
        build_block(frame, node.compute)
    with frame.capturing(unitary=True) as body:
        build_block(frame, node.body)
    frame.ops.append(ir.Within(tuple(compute), tuple(body), frame.span(node)))


def _return(frame: Frame, node: syntax.Return) -> Exit:
    if frame.unitary:
        frame.effect(phrase("oracle.returning"), node)
    try:
        value = _returned_value(frame, node)
        frame.build.report(*frame.carriers.left_live())
        return Exit(value, node)
    except CompileError as refusal:
        frame.build.report(*refusal.diagnostics)
    except Abandoned:
        frame.build.errors += 1
    return Exit(Special.POISON, node)


def _returned_value(frame: Frame, node: syntax.Return) -> Value:
    wanted = frame.result_type
    if node.value is None:
        if wanted:
            raise frame.error("type.mismatch", node, wanted=wanted, found=NOTHING)
        return Special.NOTHING
    is_real = wanted is not None and wanted.name == "Angle"
    value = evaluate(frame, node.value, REAL) if is_real else evaluate(frame, node.value)
    if isinstance(value, Qubits):
        classical.lift(frame, value, node.value)
    return coerce(frame, value, wanted, node.value) if wanted else value


def _assert(frame: Frame, node: syntax.Assert) -> None:
    test = condition(frame, node.condition)
    if isinstance(test, bool) and frame.unitary:
        if not (test or frame.build.on_trial):
            raise frame.error("comptime.assertion", node.condition)
        return
    frame.effect(phrase("oracle.assertion"), node)
    frame.ops.append(ir.Assert(classical.lift(frame, test, node).expr, frame.span(node.condition)))


def _binding(frame: Frame, node: syntax.Binding) -> None:
    if isinstance(node.value, syntax.Collect):
        frame.bind(node.name.text, Special.POISON)
        _misplaced_sampling(frame, node.value)
    bind_local(frame, node)


def _misplaced_sampling(frame: Frame, node: syntax.Sample | syntax.Collect) -> None:
    frame.effect(phrase("oracle.sampling"), node.count)
    raise frame.error("type.misplaced-sampling", node.count)


_FORMS: dict[type, Callable[[Frame, Any], Exit | None]] = {
    syntax.Binding: _binding,
    syntax.Modified: build_modified,
    syntax.Repeat: _loop,
    syntax.For: _loop,
    syntax.If: lambda frame, node: build_if(frame, node, _build_balanced),
    syntax.Within: _within,
    syntax.Sample: _misplaced_sampling,
    syntax.Return: _return,
    syntax.Assert: _assert,
}
