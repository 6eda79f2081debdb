"""Reads what an oracle claims to compute."""

from collections.abc import Mapping, Sequence

from nm_core import CompileError, Context, Diagnostic, Source, ir
from nm_passes.monomorphize import classical
from nm_passes.monomorphize.evaluator import SPECIFICATION, evaluate, unsigned
from nm_passes.monomorphize.frame import Build, Frame, OverLimit
from nm_passes.monomorphize.symbols import Namespace
from nm_passes.monomorphize.values import NUMERIC, Qubits, Value
from nm_passes.packages.workspace import Unit
from nm_passes.parse.nm import syntax
from nm_passes.parse.nm.declarations import parse_expression
from nm_passes.stack import deep_stack


def specification(frame: Frame, node: syntax.Expression, inputs: int) -> ir.Expr:
    """An `implements` expression over the frame's first `inputs` wires."""
    for name in syntax.descendants(node):
        if isinstance(name, syntax.Name):
            view = frame.names.get(name.text)
            if isinstance(view, Qubits) and view.start >= inputs:
                raise frame.error("type.not-an-input", name, name=name.text)
    value = classical.lift(frame, unsigned(evaluate(frame, node, SPECIFICATION)), node)
    if value.type not in NUMERIC:
        raise frame.error("type.mismatch", node, wanted="Int", found=value.type)
    return value.expr


def read_specification(
    source: Source, registers: Mapping[str, Sequence[int]], context: Context
) -> ir.Expr:
    """The same from a bare text, given each register's wires, least significant first."""
    mistakes: list[Diagnostic] = []
    node = parse_expression(source, context.options.profile, mistakes.append)
    if node is None or mistakes:
        raise CompileError(*mistakes)
    namespace = Namespace(Unit("", (), {}), {}, context.report)
    frame = Frame(Build(context, _no_calls), namespace, source, origin=ir.Origin("", "xor_oracle"))
    for name, wires in registers.items():
        frame.bind(name, frame.allocate(name, len(wires)))
    try:
        with deep_stack():
            expr = specification(frame, node, frame.width)
    except OverLimit as stop:
        raise CompileError(stop.refusal) from None
    return ir.rename_bits(expr, [wire for wires in registers.values() for wire in wires])


def _no_calls(frame: Frame, node: syntax.Call) -> Value:
    raise frame.error("comptime.grammar", node)
