"""`repeat` and `for`. A loop whose iterations are all alike is built once."""

from collections.abc import Iterator

from nm_core import ir
from nm_core.diagnostics import diagnostic
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.statements.bindings import check_not_shadowing
from nm_passes.monomorphize.statements.columns import remaining_gates
from nm_passes.monomorphize.statements.extents import Loop, extent, loop_cap
from nm_passes.monomorphize.statements.flow import BuildBlock, Exit, in_sequence
from nm_passes.monomorphize.statements.forecast import check_loop
from nm_passes.parse.nm import syntax


def build_loop(frame: Frame, node: Loop, build_block: BuildBlock) -> Exit | None:
    start, count = extent(frame, node)
    count = _capped(frame, node, count)
    variable = ""
    if isinstance(node, syntax.For):
        check_not_shadowing(frame, node.variable)
        variable = node.variable.text
    varies = isinstance(node, syntax.For) and node.uses_variable
    build = frame.build
    size, errors = (frame.width, frame.bit_count), build.errors
    steps, routines = build.steps, len(build.instances)

    def iterations() -> Iterator[Exit | None]:
        nonlocal varies
        for value in range(start, start + count):
            frame.names[variable] = value
            yield build_block(frame, node.body)
            if build.errors > errors:
                return
            if value == start:
                # Each iteration that allocates or measures needs wires or bits of its own.
                varies = varies or (frame.width, frame.bit_count) != size
                if not varies:
                    return
                cost = build.steps - steps
                check_loop(frame, node, count, cost, len(build.instances) - routines)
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


def _capped(frame: Frame, node: Loop, count: int) -> int:
    cap = loop_cap(frame)
    if cap is None or count <= cap:
        return count
    span = frame.span(node.count if isinstance(node, syntax.Repeat) else node.range)
    frame.capped = frame.capped or span
    frame.build.report(diagnostic("comptime.capped", span, value=count, cap=cap))
    return cap
