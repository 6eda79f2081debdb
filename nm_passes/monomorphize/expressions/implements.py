"""Reads what an oracle claims to compute."""

from nm_core import ir
from nm_passes.monomorphize.expressions import classical
from nm_passes.monomorphize.expressions.evaluator import SPECIFICATION, evaluate, unsigned
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.values import NUMERIC, Qubits
from nm_passes.parse.nm import syntax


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
