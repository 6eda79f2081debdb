"""The classical names in scope at a statement, with their values in this shot.

The IR keeps no names, so each `let` is evaluated again, by the compiler, on the bits measured.
"""

from contextlib import suppress

from nm_core import CompileError, Context, Program, Source, Span, ir
from nm_core.semantics.operators import evaluate as evaluate_on_bits
from nm_passes.debugging.machine import Context as Position
from nm_passes.monomorphize.calls.dispatch import call
from nm_passes.monomorphize.constants import evaluate_constants
from nm_passes.monomorphize.expressions.types import evaluate_for
from nm_passes.monomorphize.state.frame import Abandoned, Build, Frame, OverLimit
from nm_passes.monomorphize.state.symbols import Namespace
from nm_passes.monomorphize.state.values import BIT, Classical, Special, Type, Value
from nm_passes.names import Names, resolve_names
from nm_passes.packages.workspace import Unit, Workspace
from nm_passes.parse.nm import syntax

Shown = ir.Value | float


class Variables:
    def __init__(self, program: Program) -> None:
        self._context = Context(program.options, program.registry)
        self._homes: dict[Source, tuple[syntax.File, Namespace]] = {}
        self._names: dict[Source, Names] = {}
        if isinstance(workspace := program.facts.get("syntax"), Workspace):
            build, built = Build(self._context, call), dict[Unit, Namespace]()
            for unit in workspace.units:
                built[unit] = Namespace(unit, built, build.report)
                evaluate_constants(build, built[unit])
                self._homes |= {file.source: (file, built[unit]) for file in unit.files}

    def at(self, span: Span, position: Position) -> dict[str, Shown]:
        """A name is left out if it holds qubits, or what another routine passed or returned."""
        measured, origin = position.frame.measured, position.frame.routine.origin
        loops = {loop.variable: loop.value for loop in position.rounds if loop.variable}
        if span.source not in self._homes:
            return {**loops, **{_target(place): bits for place, bits in measured.items()}}
        file, namespace = self._homes[span.source]
        if span.source not in self._names:
            self._names[span.source] = resolve_names(file)

        def recall(frame: Frame, node: syntax.Call) -> Value:
            if (bits := measured.get(frame.span(node))) is None:
                return _pure_call(frame, node)
            if frame.span(node.callee).text == "measure":
                return Classical(BIT, ir.Const(int(bits)))
            return Classical(Type("BitVec", (len(bits),)), ir.Const(bits))

        frame = Frame(Build(self._context, recall), namespace, span.source, origin=origin)
        for found in self._names[span.source].declarations:
            if found.scope and span.start in found.scope and found.kind != "generic":
                value: Value = loops.get(found.name.text, Special.POISON)
                if isinstance(found.node, syntax.Binding):
                    value = Special.POISON
                    with suppress(CompileError, Abandoned, OverLimit):
                        value = evaluate_for(frame, found.node.value, found.node.type)
                frame.bind(found.name.text, value, structural=found.kind != "let")
        return {
            name: evaluate_on_bits(value.expr, ()) if isinstance(value, Classical) else value
            for name, value in frame.names.items()
            if isinstance(value, Classical | int | float | str)
        }


def _pure_call(frame: Frame, node: syntax.Call) -> Value:
    callee = node.callee
    if not isinstance(callee, syntax.Name) or frame.namespace.find(callee.text, frame.span(callee)):
        raise Abandoned
    return call(frame, node)


def _target(measurement: Span) -> str:
    """OpenQASM names the bits in the statement itself."""
    text = " ".join(measurement.text.split()).rstrip("; ")
    return text.partition("->")[2].strip() or text.partition("=")[0].strip()
