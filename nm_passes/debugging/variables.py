"""The classical names in scope at a statement, with their values in this shot."""

from bisect import bisect_right

from msgspec.structs import replace

from nm_core import Context, Program, Span, ir
from nm_passes.debugging.machine import Position
from nm_passes.monomorphize.interface import Recall
from nm_passes.names import Declaration, resolve_names
from nm_passes.packages.workspace import Workspace
from nm_passes.parse.nm import syntax

Shown = ir.Value | float


class Variables:
    def __init__(self, program: Program) -> None:
        self._recall: Recall | None = None
        self._declared: dict[tuple[syntax.File, int], list[Declaration]] = {}
        if isinstance(workspace := program.facts.get("syntax"), Workspace):
            self._recall = Recall(workspace, Context(program.options, program.registry))
            self._files = {file.source: file for unit in workspace.units for file in unit.files}

    def at(self, span: Span, position: Position) -> dict[str, Shown]:
        """A name is left out if it holds qubits, or what another routine passed or returned."""
        measured, origin = position.frame.measured, position.frame.routine.origin
        loops = {loop.variable: loop.value for loop in position.rounds if loop.variable}
        if self._recall is None or span.source not in self._files:
            return {**loops, **{_target(place): bits for place, bits in measured.items()}}
        names = (
            (
                found.name.text,
                found.node
                if isinstance(found.node, syntax.Binding)
                else loops.get(found.name.text),
                found.kind != "let",
            )
            for found in self._declared_around(span)
            if found.scope and span.start in found.scope and found.kind != "generic"
        )
        return self._recall.values(span.source, origin, names, measured)

    def _declared_around(self, span: Span) -> list[Declaration]:
        """The names of the one definition that holds a span, since a file may have thousands."""
        file = self._files[span.source]
        after = bisect_right(file.declarations, span.start, key=lambda node: node.start)
        if (file, after) not in self._declared:
            alone = replace(file, declarations=file.declarations[after - 1 : after])
            self._declared[file, after] = resolve_names(alone).declarations
        return self._declared[file, after]


def _target(measurement: Span) -> str:
    """OpenQASM names the bits in the statement itself."""
    text = " ".join(measurement.text.split()).rstrip("; ")
    return text.partition("->")[2].strip() or text.partition("=")[0].strip()
