"""From written types to concrete ones, and values held to them."""

from nm_core import CompileError
from nm_passes.monomorphize.expressions import classical
from nm_passes.monomorphize.expressions.evaluator import REAL, angle, evaluate, structural
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.values import (
    ANGLE,
    QUANTUM_TYPES,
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
        case syntax.Constant():
            return isinstance(node.value, float)
        case syntax.Name():
            return type_of(evaluate(frame, node)).name == "Angle"
        case syntax.Chain(rest=(("+" | "-" | "*" | "/" | "%" | "**", _), *_)):
            return any(_looks_real(frame, part) for _, part in (("", node.first), *node.rest))
        case syntax.Array():
            return any(_looks_real(frame, part) for part in node.elements)
        case syntax.Group(inner=part) | syntax.Unary(operand=part) | syntax.Index(base=part):
            return _looks_real(frame, part)
    return False


def coerce(frame: Frame, value: Value, wanted: Type, node: syntax.Node) -> Value:
    """The value as the wanted type, or an error."""
    found = type_of(value)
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
    if stale := frame.carriers.stale_use(view, frame.span(node)):
        raise CompileError(stale)
    if view.kind == kind:
        return view
    if (view.kind, kind) == ("CleanAncilla", "QReg") and frame.is_oracle:
        return Qubits(view.start, view.size)
    raise _wrong_kind(frame, view, kind, node)


def _wrong_kind(frame: Frame, view: Qubits, kind: str, node: syntax.Node) -> CompileError:
    if "MinusAncilla" in (view.kind, kind):
        return frame.error("adapter.carrier-misused", node)
    return frame.error("oracle.opaque-ancilla" if kind == "QReg" else "oracle.not-clean", node)


def qubits(frame: Frame, node: syntax.Expression) -> Qubits:
    """An operand that gates and measurements may act on."""
    value = evaluate(frame, node)
    if type(value) is not Qubits:
        raise frame.error("type.mismatch", node, wanted="QReg", found=type_of(value))
    return value if value.kind == "QReg" else as_kind(frame, value, "QReg", node)
