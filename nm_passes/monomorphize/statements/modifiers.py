"""`adjoint`, `ctrl` and `pow`."""

from collections.abc import Iterator

from nm_core import CompileError, Span, ir
from nm_core.diagnostics import diagnostic, phrase
from nm_core.gates import spelling
from nm_passes.monomorphize.expressions.evaluator import structural
from nm_passes.monomorphize.expressions.types import qubits
from nm_passes.monomorphize.primitives.ownership import Operand, check_disjoint, qubit_name
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.parse.nm import syntax

# Under `frozen`: the base gates that have controlled counterparts, and up to how many controls.
_COUNTERPARTS = {"X": 2, "GPhase": 2}
_COUNTERPARTS |= dict.fromkeys(("Y", "Z", "H", "P", "S", "Sdg", "T", "Tdg", "Ry", "Rz", "SWAP"), 1)

# A base gate, its own controls, and those that modifiers put around it. Controls count even around
# no gate at all, which has no name.
Shape = tuple[str, int, int]


def build_modified(frame: Frame, node: syntax.Modified) -> None:
    with frame.capturing(unitary=True) as ops:
        frame.build.call(frame, node.call)
    touched = {wire for op in ops for wire in _wires(op)}
    if any(map(frame.carriers.holds, touched)):
        raise frame.error("adapter.modified", node)
    body: ir.Body = tuple(ops)
    span = frame.span(node)
    controls: list[Operand] = []
    for modifier in reversed(node.modifiers):
        if modifier.kind == "inv":
            body = (ir.Adjoint(body, span),)
        elif modifier.kind == "pow":
            body = (ir.Repeat(_power(frame, modifier.operands[0]), body, span, "pow"),)
            frame.check_size(ir.budget_of(body), node)
        elif isinstance(modifier.operands[0], syntax.Constant):
            raise frame.error("syntax.modifier", modifier)
        else:
            views = [(qubits(frame, operand), operand) for operand in modifier.operands]
            frame.spend(sum(view.size for view, _ in views), node)
            controls[:0] = views
            body = (ir.Controlled(tuple(w for view, _ in views for w in view.wires), body, span),)
    frame.ops += body
    if controls:
        _check_controls(frame, node, controls, touched)
        if frame.build.profile.to_the_letter:
            _check_counterparts(frame, node, body)


def _power(frame: Frame, node: syntax.Expression) -> int:
    try:
        power = structural(frame, node, "pow")
    except CompileError as refusal:
        if refusal.diagnostics[0].code in ("NM-COMPTIME-001", "NM-COMPTIME-003"):
            raise
        power = 0
    if power < 1:
        raise frame.error("oracle.power", node)
    return power


def _check_controls(
    frame: Frame, node: syntax.Modified, controls: list[Operand], touched: set[int]
) -> None:
    check_disjoint(frame, controls)
    for view, operand in controls:
        for wire in filter(touched.__contains__, view.wires):
            qubit = qubit_name(frame, wire)
            overlap = diagnostic("oracle.control-overlap", frame.span(operand), qubit=qubit)
            other = phrase("oracle.other-use", qubit=qubit)
            raise CompileError(overlap.also(other, frame.span(node.call)))


def _wires(op: ir.Operation) -> ir.Wires:
    if isinstance(op, ir.Gate):
        return op.targets + op.controls
    return op.wires if isinstance(op, ir.Call | ir.Barrier) else ()


def _check_counterparts(frame: Frame, node: syntax.Modified, body: ir.Body) -> None:
    shapes = dict(_shapes(frame, body, 0))
    limit = frame.build.profile.controls or 0
    most = max((outer for _, _, outer in shapes), default=0)
    if most > limit:
        raise frame.error("oracle.too-many-controls", node, count=most, limit=limit)
    for (name, own, outer), span in shapes.items():
        if name and outer and own + outer > _COUNTERPARTS.get(name, 0):
            gate = spelling(name, own)
            missing = diagnostic("oracle.no-counterpart", frame.span(node), gate=gate, count=outer)
            raise CompileError(missing.also(phrase("oracle.this-gate"), span))


def _shapes(frame: Frame, body: ir.Body, outer: int) -> Iterator[tuple[Shape, Span | None]]:
    known = frame.build.gate_shapes
    for op in body:
        if isinstance(op, ir.Gate):
            yield (op.name, len(op.controls), outer), op.span
        elif isinstance(op, ir.Call):
            if op.routine not in known:
                known[op.routine] = dict(_shapes(frame, op.routine.body, 0))
            for (name, own, inner), span in known[op.routine].items():
                yield (name, own, inner + outer), span
        else:
            added = len(op.controls) if isinstance(op, ir.Controlled) else 0
            yield ("", 0, outer + added), op.span
            for block in ir.blocks(op):
                yield from _shapes(frame, block, outer + added)
