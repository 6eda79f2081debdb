"""From written types to concrete ones, and values held to them."""

from itertools import repeat

from nm_core import CompileError
from nm_core.diagnostics import diagnostic, phrase
from nm_passes.monomorphize.expressions import classical
from nm_passes.monomorphize.expressions.evaluator import REAL, angle, evaluate, structural
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.values import (
    ANGLE,
    QUANTUM_TYPES,
    Angles,
    Classical,
    Qubits,
    Type,
    Value,
    type_of,
)
from nm_passes.parse.nm import syntax

_REAL_TYPES = ("Angle", "Float")


def size(frame: Frame, node: syntax.Expression, position: str, limit: int) -> int:
    """A structural integer from 1 up to a limit."""
    value = structural(frame, node, position)
    if value < 1:
        raise frame.error("comptime.not-positive", node, value=value)
    if value > limit:
        name = frame.build.profile.name
        raise frame.error("comptime.over-budget", node, value=value, limit=limit, profile=name)
    return value


def resolve_type(frame: Frame, node: syntax.TypeName) -> Type:
    profile = frame.build.profile
    limit = profile.angle_array if node.name == "Angle" else profile.register_width
    sizes = tuple([size(frame, part, node.name, limit) for part in node.sizes])
    if node.inner and node.inner.name not in ("Bit", "Bool", "Int", "BitVec", "Rows"):
        raise frame.error("type.not-classical", node.inner, found=node.inner.name)
    inner = resolve_type(frame, node.inner) if node.inner else None
    return Type("Angle" if node.name == "Float" else node.name, sizes, inner)


def evaluate_for(frame: Frame, node: syntax.Expression, written: syntax.TypeName | None) -> Value:
    """An expression, read as real arithmetic where its type or its own parts call for that."""
    if written.name not in _REAL_TYPES if written else not _looks_real(frame, node):
        return evaluate(frame, node)
    is_array = bool(written.sizes) if written else not isinstance(node, syntax.Chain)
    return evaluate(frame, node, REAL) if is_array else angle(frame, node)


def _looks_real(frame: Frame, node: syntax.Expression) -> bool:
    match node:
        case syntax.Name():
            return type(evaluate(frame, node)) in (float, Angles)
        case syntax.Constant():
            return isinstance(node.value, float)
        case syntax.Chain() if node.rest[0][0] in ("+", "-", "*", "/", "%", "**"):
            parts = [node.first, *[part for _, part in node.rest]]
        case syntax.Array():
            parts = list(node.elements)
        case syntax.Group(inner=part) | syntax.Unary(operand=part) | syntax.Index(base=part):
            parts = [part]
        case _:
            return False
    return any(map(_looks_real, repeat(frame), parts))


def coerce(frame: Frame, value: Value, wanted: Type, node: syntax.Node) -> Value:
    """The value as the wanted type, or an error."""
    if isinstance(value, Qubits) and wanted.name in QUANTUM_TYPES:
        value = as_kind(frame, value, wanted.name, node)
    found = type_of(value)
    if found == wanted:
        return value
    if wanted == ANGLE and type(value) is int and value.bit_length() < 1024:
        return float(value)
    if isinstance(value, int | str | Classical) and wanted.name not in (*QUANTUM_TYPES, "Angle"):
        lifted = classical.lift(frame, value, node)
        if result := classical.converted(lifted, wanted):
            return result
        found = lifted.type
    raise frame.error("type.mismatch", node, wanted=wanted, found=found)


def as_kind(frame: Frame, view: Qubits, kind: str, node: syntax.Node) -> Qubits:
    """A view as a `QReg` or a `CleanAncilla`. Only an oracle may treat its scratch as qubits."""
    if frame.carriers.history and (change := frame.carriers.ended_by(view)):
        ended = diagnostic("adapter.view-ended", frame.span(node))
        raise CompileError(ended.also(phrase("adapter.ended-here"), change.span))
    if view.kind == kind:
        return view
    if (view.kind, kind) == ("CleanAncilla", "QReg") and frame.is_oracle:
        return Qubits(view.start, view.size)
    raise _wrong_kind(frame, view, kind, node)


def _wrong_kind(frame: Frame, view: Qubits, kind: str, node: syntax.Node) -> CompileError:
    if "MinusAncilla" in (view.kind, kind):
        return frame.error("adapter.carrier-misused", node)
    return frame.error("oracle.opaque-ancilla" if kind == "QReg" else "oracle.not-clean", node)


def qubits(frame: Frame, node: syntax.Expression, before_angles: bool = False) -> Qubits:
    """An operand that gates and measurements may act on."""
    value = evaluate(frame, node)
    if type(value) is not Qubits:
        if before_angles and isinstance(value, int | float):
            raise frame.error("type.gate-order", node, found=type_of(value))
        raise frame.error("type.mismatch", node, wanted="QReg", found=type_of(value))
    return value if value.kind == "QReg" else as_kind(frame, value, "QReg", node)
