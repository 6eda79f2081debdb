"""Prints gates, loops and operands as N/M."""

from collections.abc import Mapping

from nm_core import Target, ir
from nm_core.diagnostics import error
from nm_core.gates import SPELLINGS
from nm_passes.lower.synthesis import Synthesiser
from nm_passes.sidecar.format.carrier import (
    GateTemplate,
    LiteralIndex,
    LoopNode,
    RepeatNode,
    TargetTemplate,
)
from nm_passes.sidecar.format.comptime import ComptimeSource
from nm_passes.sidecar.format.listing import MOST_STATEMENTS, Branch, GateCall, Listing, gate_call
from nm_passes.sidecar.importing.angle_text import tree_text
from nm_passes.sidecar.reading.rebuilding import Rebuilder

_NAMED_GATES = Target(
    name="N/M", gates={}, only_controlled=frozenset({*SPELLINGS.values(), ("iSWAPdg", 0)})
)


class QuantumText:
    """Without `has_ctrl`, a gate that only `ctrl` can say is lowered to gates that have names."""

    def __init__(
        self, listing: Listing, rebuilder: Rebuilder, aliases: Mapping[str, str], has_ctrl: bool
    ) -> None:
        self._rebuilder = rebuilder
        self._aliases = aliases
        self._synthesiser = None if has_ctrl else Synthesiser(_NAMED_GATES)
        self._check_lowered_size(listing)
        self._places = [(r, i) for r in listing.qubits for i in range(r.size)]
        self.qubits = [f"{register.name}[{index}]" for register, index in self._places]

    def _check_lowered_size(self, listing: Listing) -> None:
        pending, size, width = list(listing.statements), 0, listing.width
        while pending and self._synthesiser:
            step = pending.pop()
            if type(step) is Branch:
                pending += *step.body, *step.otherwise
            elif type(step) is GateCall and step.controls:
                size += self._synthesiser.count(self._rebuilder.gate(step), width)
                if size > MOST_STATEMENTS:
                    raise error("sidecar.too-large-lowered", limit=MOST_STATEMENTS)

    def gate(self, call: GateCall) -> list[str]:
        if call.controls and self._synthesiser:
            parts = self._synthesiser.lower(self._rebuilder.gate(call), len(self.qubits))
            calls = (gate_call(g.name, g.controls, g.targets, g.angles) for g in parts)
            return [line for part in calls for line in self.gate(part)]
        operands = [self.qubits[qubit] for qubit in call.qubits[call.controls :]]
        operands += [tree_text(angle, self._aliases) for angle in call.angles]
        control = f"ctrl({self.views(call.qubits[: call.controls])}) @ " if call.controls else ""
        return [f"{control}{'inv @ ' * call.inverse}{call.gate}({', '.join(operands)});"]

    def views(self, qubits: ir.Wires) -> str:
        """The fewest registers, slices and elements that list some qubits."""
        runs: list[list[int]] = []
        for qubit in qubits:
            if runs and runs[-1][1] == qubit - 1 and self._places[qubit][1]:
                runs[-1][1] = qubit
            else:
                runs.append([qubit, qubit])
        return ", ".join(self._view(*run) for run in runs)

    def _view(self, first: int, last: int) -> str:
        register, start = self._places[first]
        if first == last:
            return self.qubits[first]
        if last - first + 1 == register.size:
            return register.name
        return f"{register.name}[{start}..={start + last - first}]"

    def register_of(self, qubits: ir.Wires, start: int) -> str | None:
        """The register of which some qubits are the slice from `start`, if there is one."""
        (register, first), (other, _) = self._places[qubits[0]], self._places[qubits[-1]]
        is_run = qubits == tuple(range(qubits[0], qubits[-1] + 1)) and register is other
        return register.name if is_run and first == start else None

    def loop(self, node: LoopNode, has_expressions: bool) -> list[str]:
        if isinstance(node, RepeatNode):
            head, variable = f"repeat {node.count.source_expression}", ""
        else:
            end, variable = f"<{node.end_exclusive.source_expression}", node.variable
            if not has_expressions and end.endswith(" + 1"):
                end = f"={end[1:].removesuffix(' + 1')}"
            head = f"for {variable} in {node.start.source_expression}..{end}"
        return [f"{head} {{", *(f"  {self._template(t, variable)}" for t in node.body), "}"]

    def _template(self, template: GateTemplate, variable: str) -> str:
        operands = [_target(target, variable) for target in template.targets]
        operands += [tree_text(angle, self._aliases) for angle in template.angles]
        return f"{template.gate}({', '.join(operands)});"


def _target(target: TargetTemplate, variable: str) -> str:
    if target.index is None:
        return target.register
    if isinstance(target.index, LiteralIndex):
        return f"{target.register}[{target.index.value}]"
    offset = target.index.offset
    shift = f" {'+' if offset > 0 else '-'} {abs(offset)}" if offset else ""
    return f"{target.register}[{variable}{shift}]"


def in_angle_brackets(source: ComptimeSource) -> str:
    text = source.source_expression
    return f"<({text})>" if any(mark in text for mark in "<>=!&|") else f"<{text}>"
