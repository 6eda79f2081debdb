"""`repeat` and `for`. A loop whose iterations are all alike is built once."""

from collections.abc import Callable, Iterator

from nm_core import CompileError, ir
from nm_core.diagnostics import diagnostic
from nm_passes.monomorphize.expressions.evaluator import evaluate, structural
from nm_passes.monomorphize.state.frame import Abandoned, Frame
from nm_passes.monomorphize.state.values import Qubits
from nm_passes.monomorphize.statements.bindings import check_not_shadowing
from nm_passes.monomorphize.statements.columns import remaining_gates
from nm_passes.monomorphize.statements.flow import Exit, in_sequence
from nm_passes.parse.nm import syntax

Loop = syntax.Repeat | syntax.For


def build_loop(
    frame: Frame, node: Loop, build_block: Callable[[Frame, syntax.Block], Exit | None]
) -> Exit | None:
    start, count = _extent(frame, node)
    count = _capped(frame, node, count)
    variable = ""
    if isinstance(node, syntax.For):
        check_not_shadowing(frame, node.variable)
        variable = node.variable.text
    varies = isinstance(node, syntax.For) and node.uses_variable
    build = frame.build
    before = frame.width, frame.bit_count, build.steps, build.errors

    def iterations() -> Iterator[Exit | None]:
        nonlocal varies
        for value in range(start, start + count):
            frame.names[variable] = value
            yield build_block(frame, node.body)
            if build.errors > before[3]:
                return
            if value == start:
                # Each iteration that allocates or measures needs wires or bits of its own.
                varies = varies or (frame.width, frame.bit_count) != before[:2]
                if not varies:
                    return
                cost = build.steps - before[2]
                _refuse_early(frame, node, count - 1, cost)
                if _in_bulk(frame, node, range(start + 1, start + count), cost):
                    return

    mark = frame.open_scope()
    frame.bind(variable, start, structural=True)
    frame.skip(None if count else node.body)
    with frame.capturing() as ops:
        returned = in_sequence(frame, iterations())
    frame.close_scope(mark)
    if varies or (returned and returned.is_certain):
        frame.ops.append(ir.Loop(variable, start, count, tuple(ops), frame.span(node)))
    else:
        frame.ops.append(_repeat(frame, node, count, tuple(ops), returned))
    return returned


def _in_bulk(frame: Frame, node: Loop, values: range, cost: int) -> bool:
    """Builds the remaining iterations at once, if they are plain gates and within the limit."""
    steps = frame.build.steps + cost * len(values)
    if isinstance(node, syntax.Repeat) or steps > frame.build.profile.steps:
        return False
    gates = remaining_gates(frame, node, values)
    if gates is not None:
        frame.ops += gates
        frame.build.steps = steps
    return gates is not None


def _repeat(
    frame: Frame, node: Loop, count: int, body: ir.Body, returned: Exit | None
) -> ir.Operation:
    span = frame.span(node)
    repeat = ir.Repeat(count, body, span, "for" if isinstance(node, syntax.For) else "repeat")
    frame.check_size(ir.budget_of([repeat]), node)
    if returned is None:
        return repeat
    # The body measures nothing, so a shot that returns does so in the first iteration.
    return ir.If(returned.when.expr, body, (repeat,), span)


def _extent(frame: Frame, node: Loop) -> tuple[int, int]:
    """The first value of the variable, and the number of iterations."""
    if isinstance(node, syntax.Repeat):
        count = structural(frame, node.count, "repeat")
        if count < 0:
            raise frame.error("comptime.negative", node.count, value=count)
        return 0, count
    start = structural(frame, node.range.low, "for-start")
    stop = structural(frame, node.range.high, "for-end") + node.range.inclusive
    if start < min(stop, 0):
        raise frame.error("comptime.negative", node.range.low, value=start)
    return start, max(stop - start, 0)


def _cap(frame: Frame) -> int | None:
    return frame.build.profile.loop_cap if frame.kind in ("fn", "circuit", "test") else None


def _capped(frame: Frame, node: Loop, count: int) -> int:
    cap = _cap(frame)
    if cap is None or count <= cap:
        return count
    span = frame.span(node.count if isinstance(node, syntax.Repeat) else node.range)
    frame.capped = frame.capped or span
    frame.build.report(diagnostic("comptime.capped", span, value=count, cap=cap))
    return cap


def _refuse_early(frame: Frame, node: Loop, remaining: int, first_cost: int) -> None:
    """If the first iteration bodes ill, counts the steps that the loop is sure to take."""
    steps = frame.build.steps
    enough = frame.build.profile.steps - steps + first_cost
    may_grow = remaining > 1000 and any(map(_cost_varies, node.body.statements))
    if first_cost * (remaining + 1) > enough or may_grow:
        parts = list(syntax.descendants(node))
        if not any(isinstance(part, syntax.Return) for part in parts):
            rebound = {part.name.text for part in parts if isinstance(part, syntax.Binding)}
            least = _least_loop_steps(frame, node, enough, rebound)
            frame.build.steps = steps
            if least > enough:
                frame.spend(least, node)


def _cost_varies(node: syntax.Statement) -> bool:
    if isinstance(node, syntax.Call):
        return any(isinstance(argument, syntax.Slice) for argument in node.arguments)
    return isinstance(node, syntax.For) and node.uses_variable


def _least_loop_steps(frame: Frame, node: Loop, enough: int, rebound: set[str]) -> int:
    start, count = _extent(frame, node)
    count = min(count, _cap(frame) or count)
    statements = node.body.statements
    varying = list(filter(_cost_varies, statements))
    fixed = (part for part in statements if not _cost_varies(part))
    least = count * (1 + sum(_least_steps(frame, part, enough, rebound) for part in fixed))
    mark = frame.open_scope()
    variable = node.variable.text if isinstance(node, syntax.For) else ""
    frame.bind(variable, start, structural=True)
    for value in range(start, start + count if varying else start):
        if least > enough:
            break
        frame.names[variable] = value
        least += sum(_least_steps(frame, part, enough - least, rebound) for part in varying)
    frame.close_scope(mark)
    return least


def _least_steps(frame: Frame, node: syntax.Statement, enough: int, rebound: set[str]) -> int:
    """At most what a statement will cost. Names in `rebound` do not have their values yet."""
    try:
        if isinstance(node, syntax.Call):
            return max(sum(_width(frame, argument, rebound) for argument in node.arguments), 1)
        if isinstance(node, syntax.For) and node.uses_variable:
            return _least_loop_steps(frame, node, enough, rebound)
    except (CompileError, Abandoned):
        pass
    return 0


def _width(frame: Frame, node: syntax.Expression, rebound: set[str]) -> int:
    register = node.base if isinstance(node, syntax.Slice) else node
    if not isinstance(register, syntax.Name) or register.text in rebound:
        return 0
    view = evaluate(frame, node)
    return view.size if isinstance(view, Qubits) else 0
