"""OpenQASM's operators and built-in functions."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from nm_core.diagnostics import error
from nm_core.semantics.operators import OPERATORS, truncating_remainder
from nm_core.source import Span
from nm_passes.parse.qasm.interpreter import values
from nm_passes.parse.qasm.interpreter.values import (
    Angle,
    Bits,
    Duration,
    Integer,
    Qubits,
    Runtime,
    Sized,
    Type,
    Value,
    applied,
    as_bits,
    as_integer,
    as_number,
    as_truth,
    convert,
    known_integer,
    known_real,
)

COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})
_NUMBERS = (int, float)
_ON_INTEGERS: dict[str, Callable[..., Any]] = {**OPERATORS, "+": operator.add, "*": operator.mul}
_ON_REALS = {symbol: _ON_INTEGERS[symbol] for symbol in ("+", "-", "*", *COMPARISONS)}
_ON_REALS |= {"/": operator.truediv, "%": math.fmod, "**": math.pow}
_BITWISE = frozenset({"&", "|", "^"})

_REAL_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "exp": math.exp,
    "sqrt": math.sqrt,
    "floor": math.floor,
    "ceiling": math.ceil,
    **dict.fromkeys(("log", "ln"), math.log),
    **dict.fromkeys(("arcsin", "asin"), math.asin),
    **dict.fromkeys(("arccos", "acos"), math.acos),
    **dict.fromkeys(("arctan", "atan"), math.atan),
}
FUNCTIONS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys((*_REAL_FUNCTIONS, "popcount"), (1,)),
    **dict.fromkeys(("mod", "pow", "rotl", "rotr"), (2,)),
    "sizeof": (1, 2),
}
"""The numbers of arguments that each takes."""


def unary(symbol: str, value: Value, span: Span) -> Value:
    if symbol == "+" or (symbol == "-" and isinstance(value, Duration)):
        return value
    if symbol == "!" or (symbol == "~" and isinstance(value, bool)):
        truth = as_truth(value, span)
        return applied("!", truth) if isinstance(truth, Runtime) else not truth
    if symbol == "-":
        number = as_number(value, span)
        negated = applied("neg", number) if isinstance(number, Runtime) else -number
        return _like(value, negated, span) if isinstance(value, Angle) else negated
    if isinstance(value, Bits | Angle):
        flipped = Bits(tuple(_integers("^", item, 1) for item in as_bits(value, span).items))
        return _like(value, flipped, span)
    return _like(value, _integers("-", -1, as_integer(value, span)), span)


def binary(symbol: str, left: Value, right: Value, span: Span, most_bits: int) -> Value:
    """All but `&&` and `||`. No integer of over `most_bits` bits is built."""
    if type(left) in _NUMBERS and type(right) in _NUMBERS and symbol in _ON_REALS:
        return _numbers(symbol, left, right, span, most_bits)  # type: ignore[arg-type]
    if symbol == "++":
        return _joined(left, right, span)
    if isinstance(left, Duration) or isinstance(right, Duration):
        if symbol not in ("+", "-", "*", "/") or (symbol == "/" and isinstance(right, Duration)):
            raise error("qasm.unsupported-time", span)
        return Duration()
    if symbol in ("<<", ">>"):
        return _shifted(symbol, left, known_integer(right, span), span, most_bits)
    if symbol in _BITWISE:
        return _bitwise(symbol, left, right, span)
    result = _numbers(symbol, as_number(left, span), as_number(right, span), span, most_bits)
    return _kept_angle(symbol, left, right, result, span)


def _numbers(
    symbol: str, first: Integer | float, second: Integer | float, span: Span, most_bits: int
) -> Value:
    if isinstance(first, float) or isinstance(second, float):
        return _reals(symbol, known_real(first, span), known_real(second, span), span)
    if symbol in ("/", "%", "**"):
        return _partial(symbol, first, known_integer(second, span), span, most_bits)
    return _bounded(_integers(symbol, first, second), span, most_bits)


def function(name: str, arguments: Sequence[Value], span: Span, most_bits: int) -> Value:
    first, last = arguments[0], arguments[-1]
    match name:
        case "mod" | "pow":
            return binary("%" if name == "mod" else "**", first, last, span, most_bits)
        case "popcount":
            number = as_integer(as_bits(first, span), span)
            return applied(name, number) if isinstance(number, Runtime) else number.bit_count()
        case "rotl" | "rotr":
            items = as_bits(first, span).items
            cut = known_integer(last, span) * (-1 if name == "rotl" else 1) % len(items)
            return _like(first, Bits(items[cut:] + items[:cut]), span)
        case "sizeof":
            return _size(first, known_integer(last, span) if len(arguments) > 1 else 0, span)
    try:
        return float(_REAL_FUNCTIONS[name](known_real(first, span)))
    except (ValueError, OverflowError):
        raise error("qasm.not-finite", span) from None


def _size(value: Value, dimension: int, span: Span) -> int:
    while dimension > 0 and isinstance(value, tuple) and value:
        value, dimension = value[0], dimension - 1
    if dimension == 0 and isinstance(value, Qubits):
        return len(value.wires)
    if dimension == 0 and isinstance(value, tuple | Bits):
        return len(value if isinstance(value, tuple) else value.items)
    raise values.mismatch(value, values.described(()), span)


def _like(model: Value, value: Value, span: Span) -> Value:
    """A value in the type of another, if that one has a width."""
    match model:
        case Sized():
            return convert(value, Type("int" if model.signed else "uint", model.width), span)
        case Angle():
            return convert(value, Type("angle", model.width), span)
    return value


def _integers(symbol: str, first: Integer, second: Integer) -> Integer:
    if isinstance(first, Runtime) or isinstance(second, Runtime):
        return applied(symbol, first, second)
    result: int = _ON_INTEGERS[symbol](first, second)
    return result


def _bounded(number: Integer, span: Span, most_bits: int) -> Integer:
    if isinstance(number, int) and number.bit_length() > most_bits:
        raise error("qasm.overflow", span, limit=most_bits)
    return number


def _reals(symbol: str, first: float, second: float, span: Span) -> int | float:
    try:
        result: float = _ON_REALS[symbol](first, second)
    except ZeroDivisionError:
        raise error("qasm.division-by-zero", span) from None
    except (ValueError, OverflowError):
        raise error("qasm.not-finite", span) from None
    if math.isfinite(result):
        return result
    raise error("qasm.not-finite", span)


def _kept_angle(symbol: str, left: Value, right: Value, result: Value, span: Span) -> Value:
    """Sums of angles and their whole multiples are angles again. All else is real."""
    angle, other = (left, right) if isinstance(left, Angle) else (right, left)
    if not isinstance(angle, Angle):
        return result
    if symbol == "/" and angle is left and angle.width and isinstance(other, int | Sized):
        steps = as_integer(as_bits(angle, span), span)
        quotient = _partial("/", steps, known_integer(other, span), span, angle.width)
        return _like(angle, as_bits(quotient, span, angle.width), span)
    is_sum = symbol in ("+", "-") and isinstance(other, Angle)
    is_multiple = symbol == "*" and isinstance(other, int | Sized)
    return _like(angle, result, span) if is_sum or is_multiple else result


def _partial(symbol: str, first: Integer, second: int, span: Span, most_bits: int) -> Value:
    if symbol != "**" and second == 0:
        raise error("qasm.division-by-zero", span)
    if symbol == "%":
        return _integers("%", first, second)
    base = known_integer(first, span)
    if symbol == "/":
        return (base - truncating_remainder(base, second)) // second
    if second < 0:
        return _reals("**", known_real(base, span), known_real(second, span), span)
    if (abs(base).bit_length() - 1) * second > most_bits:
        raise error("qasm.overflow", span, limit=most_bits)
    return _bounded(base**second, span, most_bits)


def _shifted(symbol: str, value: Value, count: int, span: Span, most_bits: int) -> Value:
    if count < 0:
        raise error("qasm.negative", span)
    if isinstance(value, Bits | Angle):
        items = as_bits(value, span).items
        zeros = (0,) * min(count, len(items))
        moved = (zeros + items)[: len(items)] if symbol == "<<" else items[count:] + zeros
        return _like(value, Bits(moved), span)
    if count > most_bits:
        raise error("qasm.overflow", span, limit=most_bits)
    number = _like(value, _integers(symbol, as_integer(value, span), count), span)
    return _bounded(number, span, most_bits) if isinstance(number, int) else number


def _bitwise(symbol: str, left: Value, right: Value, span: Span) -> Value:
    if isinstance(left, Bits | Angle) and isinstance(right, Bits | Angle):
        first, second = as_bits(left, span).items, as_bits(right, span).items
        if len(first) != len(second):
            raise error("qasm.wrong-width", span, found=len(second), wanted=len(first))
        pairs = zip(first, second, strict=True)
        return _like(left, Bits(tuple(_integers(symbol, a, b) for a, b in pairs)), span)
    result = _integers(symbol, as_integer(left, span), as_integer(right, span))
    alike = isinstance(left, Sized) and isinstance(right, Sized) and left.width == right.width
    return _like(left, result, span) if alike else result


def _joined(left: Value, right: Value, span: Span) -> Value:
    match left, right:
        case Qubits(), Qubits():
            return Qubits((*left.wires, *right.wires), False)
        case Bits(), Bits():
            return Bits(left.items + right.items)
        case tuple(), tuple():
            return left + right
    raise values.mismatch(right, values.described(left), span)
