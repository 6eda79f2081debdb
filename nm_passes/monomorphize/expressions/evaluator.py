"""The one evaluator of N/M expressions. What is known while compiling is folded at once."""

import math
from collections.abc import Callable
from enum import Enum
from itertools import chain
from typing import Any

from nm_core import CompileError, ir
from nm_core.diagnostics import diagnostic, phrase
from nm_passes.monomorphize.expressions import classical
from nm_passes.monomorphize.expressions.arithmetic import (
    REAL_BITS,
    UNBOUNDED_BITS,
    Refused,
    integer_operation,
    real_operation,
)
from nm_passes.monomorphize.expressions.indexing import bit_vector, element, portion
from nm_passes.monomorphize.expressions.positions import check_position
from nm_passes.monomorphize.state.frame import Abandoned, Frame
from nm_passes.monomorphize.state.symbols import Symbol
from nm_passes.monomorphize.state.values import (
    BIT,
    INT,
    NUMERIC,
    ORACLE_TYPES,
    Angles,
    Classical,
    Oracle,
    Qubits,
    Special,
    Value,
    type_of,
)
from nm_passes.parse.nm import syntax
from nm_passes.parse.nm.syntax import Constant, Expression, Name


class Mode(Enum):
    EXACT = "a compile-time integer, within the profile's grammar and range"
    REAL = "an angle, where `1 / 2` is a half"
    VALUE = "anything"
    SPECIFICATION = "an `implements` clause, where qubits are unsigned integers"


EXACT, REAL, VALUE, SPECIFICATION = Mode

_NUMBERS = (int, float, bool)
_CLOSED_GRAMMAR = ("+", "-", "*", "/", "%")
_BITS_IN_A_STEP = 8
_POISON = Special.POISON


def evaluate(frame: Frame, node: Expression, mode: Mode = VALUE) -> Value:
    if type(node) is Name:
        value = frame.names.get(node.text)
        if value is None:
            value = frame.namespace.values.get(node.text)
            if value is None:
                value = _imported(frame, node, mode)
        if type(value) is not int:
            if value is _POISON:
                raise Abandoned
            if type(value) is Oracle:
                raise frame.error("oracle.as-value", node, name=node.text)
            if mode is EXACT and type(value) is not bool:
                raise not_constant(frame, node, value)
        return value
    if type(node) is Constant and type(node.value) is int and node.value < 1 << 53:
        return node.value
    return _FORMS[type(node)](frame, node, mode)


def integer(frame: Frame, node: Expression) -> int:
    value = evaluate(frame, node, EXACT)
    return value if type(value) is int else _whole(frame, node, value)


def _whole(frame: Frame, node: Expression, value: Value) -> int:
    if type(value) is not bool:
        raise not_constant(frame, node, value)
    return int(value)


def structural(frame: Frame, node: Expression, position: str, name: str = "") -> int:
    """The integer in a structural position. Its source is checked and recorded on first sight."""
    folded = frame.build.folded
    if id(node) in folded:
        return integer(frame, node)
    references = check_position(frame, node, position)
    value = integer(frame, node)
    if references is None or frame.namespace.is_standard:
        folded[id(node)] = None
    else:
        folded[id(node)] = ir.Folded(position, value, references, frame.span(node), name)
    return value


def angle(frame: Frame, node: Expression) -> float:
    value = evaluate(frame, node, REAL)
    if type(value) is not float:
        if type(value) is not int:
            if isinstance(value, Classical):
                raise not_constant(frame, node, value)
            raise frame.error("type.mismatch", node, wanted="Angle", found=type_of(value))
        value = float(value) if value.bit_length() < 1024 else math.inf
    if math.isfinite(value):
        return value
    if frame.build.on_trial:
        return 0.0
    raise frame.error("type.non-finite", node)


def condition(frame: Frame, node: Expression) -> bool | Classical:
    value = evaluate(frame, node)
    if isinstance(value, int):
        return bool(value)
    if not isinstance(value, Classical) or value.type not in NUMERIC:
        raise frame.error("type.mismatch", node, wanted="Bool", found=type_of(value))
    return bool(value.expr.value) if isinstance(value.expr, ir.Const) else value


def not_constant(frame: Frame, node: Expression, value: Value) -> CompileError:
    key = "comptime.measured" if isinstance(value, Classical) else "comptime.not-integer"
    return frame.error(key, node, found=type_of(value))


def unsigned(value: Value) -> Value:
    """In a specification, qubits stand for the integer that they hold."""
    if not isinstance(value, Qubits):
        return value
    if value.size == 1:
        return Classical(BIT, ir.Bit(value.start))
    return Classical(INT, ir.unsigned(value.wires), bits=value.size)


def unknown_name(frame: Frame, node: Name, key: str = "name.unknown") -> CompileError:
    known = chain(["PI"], reversed(frame.names), frame.namespace.visible())
    close = frame.build.suggestion(node.text, known)
    return frame.error(key, node, name=node.text, suggestion=close)


def _imported(frame: Frame, node: Name, mode: Mode) -> Value:
    symbol = frame.namespace.find(node.text, frame.span(node))
    if symbol is None:
        if node.text == "PI":
            frame.namespace.values["PI"] = math.pi
            return math.pi
        is_structural = mode is EXACT or frame.kind == "const"
        raise unknown_name(frame, node, "comptime.unknown" if is_structural else "name.unknown")
    if not isinstance(symbol, Symbol) or not isinstance(symbol.node, syntax.Binding):
        is_oracle = isinstance(symbol, Symbol) and symbol.kind in ORACLE_TYPES
        raise frame.error(
            "oracle.as-value" if is_oracle else "name.not-a-value", node, name=node.text
        )
    if node.text not in symbol.namespace.values:
        raise forward_reference(frame, node, symbol)
    return symbol.namespace.values[node.text]


def forward_reference(frame: Frame, node: Name, symbol: Symbol) -> CompileError:
    early = diagnostic("comptime.forward", frame.span(node), name=node.text)
    return CompileError(early.also(phrase("common.declared-here", name=node.text), symbol.span))


def _integer_bits(frame: Frame, mode: Mode) -> int:
    if mode is REAL:
        return REAL_BITS
    return UNBOUNDED_BITS if mode is SPECIFICATION else frame.build.profile.integer_bits


def _constant(frame: Frame, node: Constant, mode: Mode) -> Value:
    if type(node.value) is int:
        if node.value.bit_length() > (bits := _integer_bits(frame, mode)):
            raise frame.error("comptime.overflow", node, bits=bits)
    elif mode is EXACT or (mode is SPECIFICATION and type(node.value) is not bool):
        raise frame.error("comptime.grammar", node)
    return node.value


def _chain(frame: Frame, node: syntax.Chain, mode: Mode) -> Value:
    build = frame.build
    build.steps += len(node.rest)
    left = evaluate(frame, node.first, mode)
    for operator, operand in node.rest:
        if mode is EXACT and build.profile.to_the_letter and operator not in _CLOSED_GRAMMAR:
            raise frame.error("comptime.frozen-operator", node, operator=operator)
        if operator in ("&&", "||"):
            if isinstance(left, int) and bool(left) == (operator == "||"):
                return bool(left)
            right = _guarded(frame, operator, left, operand, mode)
        else:
            right = evaluate(frame, operand, mode)
        try:
            if type(left) not in _NUMBERS or type(right) not in _NUMBERS:
                if mode is SPECIFICATION:
                    left, right = unsigned(left), unsigned(right)
                left = classical.binary(frame, node, operator, left, right)
            elif mode is REAL or type(left) is float or type(right) is float:
                left = real_operation(operator, left, right)  # type: ignore[arg-type]
            else:
                left = integer_operation(operator, left, right, _integer_bits(frame, mode))  # type: ignore[arg-type]
                if mode is SPECIFICATION:
                    frame.spend(left.bit_length() // _BITS_IN_A_STEP, node)
        except Refused as refusal:
            bits = _integer_bits(frame, mode)
            raise frame.error(refusal.key, node, operator=operator, bits=bits) from None
    return left


def _guarded(frame: Frame, operator: str, left: Value, node: Expression, mode: Mode) -> Value:
    """The right side of `&&` or `||`, which measures only in the shots that need its value."""
    if not isinstance(left, Classical):
        return evaluate(frame, node, mode)
    with frame.capturing() as ops:
        right = evaluate(frame, node, mode)
    if ops:
        needed = left if operator == "&&" else classical.negation(frame, node, left)
        frame.ops.append(ir.If(needed.expr, tuple(ops), (), frame.span(node)))
    return right


def _unary(frame: Frame, node: syntax.Unary, mode: Mode) -> Value:
    operator = node.operator
    if mode is EXACT:
        if operator == "~":
            raise frame.error("comptime.grammar", node)
        is_doubled = isinstance(node.operand, syntax.Unary)
        if frame.build.profile.to_the_letter and (operator == "!" or is_doubled):
            raise frame.error("comptime.frozen-operator", node, operator=operator)
    value = evaluate(frame, node.operand, mode)
    if isinstance(value, int | float) and operator != "~":
        return not value if operator == "!" else -value if operator == "-" else +value
    if mode is SPECIFICATION:
        if operator == "~" and isinstance(value, Qubits):
            return classical.binary(frame, node, "^", unsigned(value), (1 << value.size) - 1)
        value = unsigned(value)
    return classical.unary(frame, node, operator, value)


def _index(frame: Frame, node: syntax.Index, mode: Mode) -> Value:
    base = evaluate(frame, node.base)
    if type(index := evaluate(frame, node.index, EXACT)) is not int:
        index = _whole(frame, node.index, index)
    if type(base) is Qubits and 0 <= index < base.size and base.kind != "MinusAncilla":
        return Qubits(base.start + index, 1, base.kind, base.serial)
    value = element(frame, node, base, index)
    if mode is EXACT:
        raise not_constant(frame, node, value)
    return value


def _slice(frame: Frame, node: syntax.Slice, mode: Mode) -> Value:
    base = evaluate(frame, node.base)
    low = structural(frame, node.range.low, "slice-start")
    stop = structural(frame, node.range.high, "slice-end") + node.range.inclusive
    return portion(frame, node, base, low, stop)


def _array(frame: Frame, node: syntax.Array, mode: Mode) -> Value:
    frame.spend(len(node.elements), node)
    if not node.elements:
        raise frame.error("comptime.not-positive", node, value=0)
    profile = frame.build.profile
    limit = profile.angle_array if mode is REAL else profile.register_width
    if (count := len(node.elements)) > limit:
        raise frame.error(
            "comptime.over-budget", node, value=count, limit=limit, profile=profile.name
        )
    if mode is REAL:
        return Angles([angle(frame, part) for part in node.elements])
    bits = [classical.lift(frame, evaluate(frame, part), part) for part in node.elements]
    for part, bit in zip(node.elements, bits, strict=True):
        if not classical.is_bit(bit):
            raise frame.error("type.mismatch", part, wanted=BIT, found=bit.type)
    return bit_vector(frame, node, bits)


def _call(frame: Frame, node: syntax.Call, mode: Mode) -> Value:
    if mode is not EXACT and mode is not SPECIFICATION:
        return frame.build.call(frame, node)
    match node:
        case syntax.Call(callee=Name(text="popcount"), arguments=(only,)) if mode is SPECIFICATION:
            return classical.popcount(frame, node, unsigned(evaluate(frame, only, mode)))
    for part in syntax.descendants(node):
        if type(part) is Name and isinstance(value := frame.names.get(part.text), Classical):
            raise not_constant(frame, part, value)
    raise frame.error("comptime.grammar", node)


def _reference(frame: Frame, node: syntax.Reference, mode: Mode) -> Value:
    if node.package is None:
        evaluate(frame, node.name, mode)
    raise frame.error("name.not-a-value", node, name=node.name.text)


def _misplaced(frame: Frame, node: Expression, mode: Mode) -> Value:
    raise frame.error("type.misplaced", node)


_FORMS: dict[type, Callable[[Frame, Any, Mode], Value]] = {
    Constant: _constant,
    syntax.Group: lambda frame, node, mode: evaluate(frame, node.inner, mode),
    syntax.Chain: _chain,
    syntax.Unary: _unary,
    syntax.Index: _index,
    syntax.Slice: _slice,
    syntax.Array: _array,
    syntax.Call: _call,
    syntax.Reference: _reference,
    syntax.Allocation: _misplaced,
    syntax.Collect: _misplaced,
}
