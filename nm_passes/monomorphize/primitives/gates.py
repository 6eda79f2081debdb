"""Applies a named gate, once or across registers."""

from itertools import repeat

from nm_core import Span, ir
from nm_core.gates import GATES, SPELLINGS
from nm_passes.monomorphize.expressions.evaluator import angle
from nm_passes.monomorphize.expressions.types import qubits
from nm_passes.monomorphize.primitives.ownership import check_disjoint
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.values import Qubits
from nm_passes.parse.nm import syntax

# Each name's base gate, its controls, its qubit operands, and all its arguments.
SHAPES = {
    name: (
        base,
        controls,
        operands := controls + GATES[base].targets,
        operands + GATES[base].angles,
    )
    for name, (base, controls) in SPELLINGS.items()
}


def apply_gate(frame: Frame, node: syntax.Call, name: str) -> None:
    base, controls, operands, arity = SHAPES[name]
    arguments = node.arguments
    if len(arguments) != arity or node.labelled:
        raise frame.error(
            "type.gate-arity", node, name=name, qubits=operands, angles=arity - operands
        )
    views: list[Qubits] = []
    wires: ir.Wires = ()
    angles: tuple[float, ...] = ()
    total, build = 0, frame.build
    for argument in arguments:
        if len(views) < operands:
            views.append(view := qubits(frame, argument, arity > operands))
            wires += build.singles[view.start]
            total += view.size
        else:
            angles += (angle(frame, argument),)
    span = Span(frame.source, node.start, node.end)
    frame.spend(total + len(angles), node)
    if total == operands and (operands < 2 or len(set(wires)) == operands):
        if operands == 2 and controls:
            outer, wires = build.singles[wires[0]], build.singles[wires[1]]
        else:
            outer, wires = wires[:controls], wires[controls:]
        frame.ops.append(ir.Gate(base, wires, outer, angles, span))
        return
    if len({view.size for view in views}) > 1:
        raise frame.error(
            "type.unequal-registers", node, sizes=", ".join(str(v.size) for v in views)
        )
    check_disjoint(frame, list(zip(views, arguments, strict=False)))
    targets = build.rows(*views[controls:])
    outers = build.rows(*views[:controls]) if controls else repeat(())
    frame.ops += map(ir.Gate, repeat(base), targets, outers, repeat(angles), repeat(span))
