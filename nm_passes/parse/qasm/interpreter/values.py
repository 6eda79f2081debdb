"""The values of OpenQASM, known now or only once bits are measured, and casts between them."""

import math
import struct
from collections.abc import Sequence

from msgspec import Struct

from nm_core import ir
from nm_core.diagnostics import CompileError, Phrase, error, phrase
from nm_core.source import Span

MACHINE_WIDTH = 64
"""Where the bits of an integer or an angle matter, and its type gives no width."""


class Type(Struct, frozen=True):
    kind: str
    width: int | None = None
    dimensions: tuple[int, ...] | None = None

    def __str__(self) -> str:
        scalar = self.kind if self.width is None else f"{self.kind}[{self.width}]"
        if self.dimensions is None:
            return scalar
        return f"array[{', '.join([scalar, *map(str, self.dimensions)])}]"


class Runtime(Struct, frozen=True, eq=False):
    """An integer or a truth value that depends on measurements."""

    expr: ir.Expr
    size: int = 1
    """The nodes of `expr` as a tree, in which shared parts count each time."""
    depth: int = 1


Integer = int | Runtime


class Bits(Struct, frozen=True):
    """A bit or a bit register, least significant first."""

    items: tuple[Integer, ...]


class Sized(Struct, frozen=True):
    """An integer whose type has a width."""

    number: Integer
    width: int
    signed: bool


class Angle(Struct, frozen=True):
    """From 0 up to a whole turn."""

    radians: float
    width: int | None


class Qubits(Struct, frozen=True):
    wires: Sequence[int]
    single: bool


class Duration(Struct, frozen=True):
    """Any length of time: an ideal circuit is the same for all."""


Value = int | float | Runtime | Bits | Sized | Angle | Qubits | Duration | tuple["Value", ...]


def expr_of(number: Integer) -> ir.Expr:
    return number.expr if isinstance(number, Runtime) else ir.Const(number)


def applied(operator: str, *operands: Integer) -> Runtime:
    pending = [operand for operand in operands if isinstance(operand, Runtime)]
    return Runtime(
        ir.Apply(operator, tuple(map(expr_of, operands))),
        1 + len(operands) + sum(operand.size - 1 for operand in pending),
        1 + max(operand.depth for operand in pending),
    )


def runtime_parts(value: Value | None) -> list[Runtime]:
    match value:
        case Runtime():
            return [value]
        case Sized():
            return runtime_parts(value.number)
        case Bits():
            return [item for item in value.items if isinstance(item, Runtime)]
        case tuple():
            return [part for item in value for part in runtime_parts(item)]
    return []


def described(value: Value) -> Phrase:
    kinds = {Qubits: "qubits", Bits: "bits", Duration: "duration", tuple: "array", Angle: "angle"}
    return phrase("qasm.some-" + kinds.get(type(value), "real" if type(value) is float else "int"))


def mismatch(value: Value, wanted: object, span: Span) -> CompileError:
    return error("qasm.wrong-type", span, found=described(value), wanted=wanted)


def as_number(value: Value, span: Span) -> Integer | float:
    match value:
        case int() | float() | Runtime():
            return value
        case Sized():
            return value.number
        case Angle():
            return value.radians
        case Bits():
            return number_in(value)
    raise mismatch(value, phrase("qasm.a-number"), span)


def number_in(bits: Bits) -> Integer:
    if len(bits.items) == 1:
        return bits.items[0]
    if runtime_parts(bits):
        return applied("int", applied("bits", *bits.items))
    return int("".join(["1" if item else "0" for item in reversed(bits.items)]), 2)


def as_integer(value: Value, span: Span) -> Integer:
    number = as_number(value, span)
    if not isinstance(number, float):
        return number
    if not number.is_integer():
        raise mismatch(value, phrase("qasm.some-int"), span)
    return int(number)


def known_integer(value: Value, span: Span) -> int:
    if type(value) is int:
        return value
    number = as_integer(value, span)
    if isinstance(number, Runtime):
        raise error("qasm.not-known", span)
    return int(number)


def known_real(value: Value, span: Span) -> float:
    number = value if type(value) is float or type(value) is int else as_number(value, span)
    if type(number) is Runtime:
        raise error("qasm.not-known", span)
    try:
        if math.isfinite(real := float(number)):  # type: ignore[arg-type]
            return real
    except OverflowError:
        pass
    raise error("qasm.not-finite", span)


def as_truth(value: Value, span: Span) -> bool | Runtime:
    number = as_number(value, span)
    if not isinstance(number, Runtime):
        return bool(number)
    expr = number.expr
    if isinstance(expr, ir.Bit) or (isinstance(expr, ir.Apply) and expr.operator in _TRUTHS):
        return number
    return applied("!=", number, 0)


_TRUTHS = frozenset({"==", "!=", "<", "<=", ">", ">=", "!", "&&", "||"})


def as_bits(value: Value, span: Span, width: int = MACHINE_WIDTH) -> Bits:
    """The bits of a value. `width` serves where it has none of its own."""
    if isinstance(value, Bits):
        return value
    if isinstance(value, Angle):
        width = value.width or MACHINE_WIDTH
        value = _steps(value.radians, width)
    elif isinstance(value, Sized):
        width = value.width
    number = as_integer(value, span)
    if isinstance(number, Runtime):
        return Bits(tuple(applied("&", applied(">>", number, i), 1) for i in range(width)))
    return Bits(tuple(map(int, reversed(format(number % (1 << width), f"0{width}b")))))


def convert(value: Value, to: Type, span: Span) -> Value:
    """A value as it would be held by a variable of some type."""
    if to.dimensions is not None:
        return _array(value, to, span)
    match to.kind:
        case "bool":
            return as_truth(value, span)
        case "bit":
            return _bits(value, to, span)
        case "int" | "uint":
            return _integer(value, to, span)
        case "float":
            return _real(known_real(value, span), to.width, span)
        case "angle":
            return _angle(value, to, span)
        case "duration" | "stretch" if isinstance(value, Duration):
            return value
        case "qubit" if isinstance(value, Qubits) and len(value.wires) == (to.width or 1):
            return Qubits(value.wires, to.width is None)
    raise mismatch(value, f"`{to}`", span)


def _array(value: Value, to: Type, span: Span) -> Value:
    assert to.dimensions is not None
    if not isinstance(value, tuple) or to.dimensions[:1] not in ((), (len(value),)):
        raise mismatch(value, f"`{to}`", span)

    def element(item: Value) -> Value:
        is_open = not to.dimensions and isinstance(item, tuple)
        rest = () if is_open else (to.dimensions or ())[1:] or None
        return convert(item, Type(to.kind, to.width, rest), span)

    return tuple(map(element, value))


def _bits(value: Value, to: Type, span: Span) -> Bits:
    width = to.width or 1
    if isinstance(value, Runtime) and width == 1 and as_truth(value, span) is value:
        return Bits((value,))
    if isinstance(value, int) and not -(1 << width - 1) <= value < 1 << width:
        raise error("qasm.does-not-fit", span, type=to)
    bits = as_bits(value, span, width)
    if len(bits.items) != width:
        raise error("qasm.wrong-width", span, found=len(bits.items), wanted=width)
    return bits


def _integer(value: Value, to: Type, span: Span) -> Value:
    number = as_number(value, span)
    if isinstance(number, float):
        number = int(known_real(number, span))
    signed = to.kind == "int"
    if to.width is None and (signed or isinstance(value, Bits)):
        return number if isinstance(number, Runtime) else int(number)
    width = to.width or MACHINE_WIDTH
    half, mask = signed << width - 1, (1 << width) - 1
    if not isinstance(number, Runtime):
        number = ((number + half) & mask) - half
    elif not (isinstance(value, Bits) and len(value.items) + signed <= width):
        number = applied("&", applied("+", number, half) if signed else number, mask)
        number = applied("-", number, half) if signed else number
    return number if to.width is None else Sized(number, width, signed)


def _real(number: float, width: int | None, span: Span) -> float:
    if width not in (16, 32):
        return number
    layout = "<e" if width == 16 else "<f"
    try:
        rounded: float = struct.unpack(layout, struct.pack(layout, number))[0]
    except OverflowError:
        raise error("qasm.not-finite", span) from None
    return rounded


def _angle(value: Value, to: Type, span: Span) -> Angle:
    if isinstance(value, Bits):
        steps, width = known_integer(value, span), len(value.items)
        return Angle(steps / (1 << width) * math.tau, to.width)
    radians = known_real(value, span) % math.tau
    if to.width is not None and to.width < MACHINE_WIDTH:
        radians = _steps(radians, to.width) / (1 << to.width) * math.tau
    return Angle(radians, to.width)


def _steps(radians: float, width: int) -> int:
    exact = min(width, MACHINE_WIDTH)
    return round(math.ldexp(radians / math.tau, exact)) % (1 << exact) << width - exact


def zero_of(kind: Type, span: Span) -> Value:
    """What a variable holds until it is assigned."""
    if kind.dimensions:
        inner = Type(kind.kind, kind.width, kind.dimensions[1:] or None)
        return (zero_of(inner, span),) * kind.dimensions[0]
    return Duration() if kind.kind in ("duration", "stretch") else convert(0, kind, span)


def chosen(condition: Runtime, then: Value, otherwise: Value, span: Span) -> Value:
    """The value after a branch on measured bits, from those that its two arms leave."""
    if then is otherwise or then == otherwise:
        return then
    match then, otherwise:
        case int() | Runtime(), int() | Runtime():
            return _select(condition, then, otherwise)
        case Sized(), Sized():
            number = _select(condition, then.number, otherwise.number)
            return Sized(number, then.width, then.signed)
        case Bits(), Bits():
            pairs = zip(then.items, otherwise.items, strict=True)
            return Bits(tuple(_select(condition, first, second) for first, second in pairs))
        case tuple(), tuple():
            return tuple(
                chosen(condition, a, b, span) for a, b in zip(then, otherwise, strict=True)
            )
    raise error("qasm.unsupported-real", span)


def _select(condition: Runtime, then: Integer, otherwise: Integer) -> Integer:
    same = expr_of(then) is expr_of(otherwise) or then == otherwise
    return then if same else applied("select", condition, then, otherwise)
