"""What tools may use of the monomorphizer: its vocabulary, and evaluation outside a build."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from nm_core import CompileError, Context, Diagnostic, Source, ir
from nm_passes.monomorphize.calls.promises import IMPLIED_PROMISES
from nm_passes.monomorphize.expressions.arithmetic import UNBOUNDED_BITS
from nm_passes.monomorphize.expressions.evaluator import integer
from nm_passes.monomorphize.expressions.implements import specification
from nm_passes.monomorphize.primitives.builtins import BUILTINS
from nm_passes.monomorphize.program import build_module
from nm_passes.monomorphize.recalling import Recall
from nm_passes.monomorphize.state.frame import Abandoned, Build, Frame, OverLimit
from nm_passes.monomorphize.state.symbols import Namespace
from nm_passes.monomorphize.state.values import Value
from nm_passes.packages.workspace import Unit
from nm_passes.parse.nm import parse_expression, syntax
from nm_passes.stack import deep_stack

__all__ = [
    "BUILTINS",
    "IMPLIED_PROMISES",
    "UNBOUNDED_BITS",
    "Recall",
    "build_module",
    "fold_integer",
    "read_specification",
]


def read_specification(
    source: Source, registers: Mapping[str, Sequence[int]], context: Context
) -> ir.Expr:
    """An `implements` clause, given each register's wires, least significant first."""
    mistakes: list[Diagnostic] = []
    node = parse_expression(source, context.options.profile, mistakes.append)
    if node is None or mistakes:
        raise CompileError(*mistakes)
    frame = _bare_frame(source, context, ir.Origin("", "xor_oracle"))
    for name, wires in registers.items():
        frame.bind(name, frame.allocate(name, len(wires)))
    try:
        with deep_stack():
            expr = specification(frame, node, frame.width)
    except OverLimit as stop:
        raise CompileError(stop.refusal) from None
    return ir.rename_bits(expr, [wire for wires in registers.values() for wire in wires])


def fold_integer(
    node: syntax.Expression, source: Source, constants: Mapping[str, int], context: Context
) -> int | None:
    """The value of an expression over some constants, or `None` if it has none."""
    frame = _bare_frame(source, context, None)
    frame.namespace.values |= constants
    with suppress(CompileError, Abandoned, OverLimit), deep_stack():
        return integer(frame, node)
    return None


def _bare_frame(source: Source, context: Context, origin: ir.Origin | None) -> Frame:
    def refuse(frame: Frame, node: syntax.Call) -> Value:
        raise frame.error("comptime.grammar", node)

    namespace = Namespace(Unit("", (), {}), {}, context.report)
    return Frame(Build(context, refuse), namespace, source, origin=origin)
