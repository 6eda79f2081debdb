"""How many times a loop runs."""

from nm_passes.monomorphize.expressions.evaluator import structural
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.parse.nm import syntax

Loop = syntax.Repeat | syntax.For


def extent(frame: Frame, node: Loop) -> tuple[int, int]:
    """The first value of the variable, and the number of iterations asked for."""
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


def loop_cap(frame: Frame) -> int | None:
    return frame.build.profile.loop_cap if frame.kind in ("fn", "circuit", "test") else None
