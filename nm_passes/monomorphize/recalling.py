"""Evaluates a routine's `let`s again, on the bits of one shot. The IR keeps none of their names."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from nm_core import CompileError, Context, Source, Span, ir
from nm_core.semantics.operators import evaluate
from nm_passes.monomorphize.calls.dispatch import call
from nm_passes.monomorphize.expressions.types import evaluate_for
from nm_passes.monomorphize.program import namespaces_of
from nm_passes.monomorphize.state.frame import Abandoned, Build, Frame, OverLimit
from nm_passes.monomorphize.state.values import BIT, Classical, Special, Type, Value
from nm_passes.packages.workspace import Workspace
from nm_passes.parse.nm import syntax

Local = tuple[str, syntax.Binding | int | None, bool]
"""A name, its definition or its value if either is known, and whether it may size things."""


class Recall:
    def __init__(self, workspace: Workspace, context: Context) -> None:
        self._context = context
        namespaces = namespaces_of(workspace, Build(context, call))
        self._namespaces = {file.source: home for home in namespaces for file in home.unit.files}

    def values(
        self,
        source: Source,
        origin: ir.Origin | None,
        names: Iterable[Local],
        measured: Mapping[Span, str],
    ) -> dict[str, ir.Value | float]:
        """A name is left out if it holds qubits, or what another routine passed or returned."""

        def recall(frame: Frame, node: syntax.Call) -> Value:
            if (bits := measured.get(frame.span(node))) is None:
                return _pure_call(frame, node)
            if frame.span(node.callee).text == "measure":
                return Classical(BIT, ir.Const(int(bits)))
            return Classical(Type("BitVec", (len(bits),)), ir.Const(bits))

        frame = Frame(Build(self._context, recall), self._namespaces[source], source, origin=origin)
        for name, known, is_structural in names:
            value: Value = known if isinstance(known, int) else Special.POISON
            if isinstance(known, syntax.Binding):
                with suppress(CompileError, Abandoned, OverLimit):
                    value = evaluate_for(frame, known.value, known.type)
            frame.bind(name, value, structural=is_structural)
        return {
            name: evaluate(value.expr, ()) if isinstance(value, Classical) else value
            for name, value in frame.names.items()
            if isinstance(value, Classical | int | float | str)
        }


def _pure_call(frame: Frame, node: syntax.Call) -> Value:
    callee = node.callee
    if not isinstance(callee, syntax.Name) or frame.namespace.find(callee.text, frame.span(callee)):
        raise Abandoned
    return call(frame, node)
