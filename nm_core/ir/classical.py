"""Classical expressions: functions of measured bits or, in a specification, of input qubits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct


class Err(Struct, frozen=True):
    """The failed case of a `Result`. `ok(v)` is just `v`."""

    text: str


Value = bool | int | str | tuple[str, ...] | Err
"""A `Bit` is the int 0 or 1, a `BitVec` a string with bit i at index i, and rows a tuple."""


class Const(Struct, frozen=True):
    value: Value


class Bit(Struct, frozen=True, gc=False):
    """The present value of one of a routine's bits, which is 0 until it is measured into."""

    index: int


class Rows(Struct, frozen=True):
    """The rows that the entry point's `collect` block gathered."""


class Apply(Struct, frozen=True):
    """An operator of `nm_core.semantics.operators` on its operands."""

    operator: str
    operands: "tuple[Expr, ...]"


Expr = Const | Bit | Rows | Apply


def bit_string(indices: Iterable[int]) -> Apply:
    """The `BitVec` of some bits."""
    return Apply("bits", tuple(map(Bit, indices)))


def bare_bits(expr: Expr | None) -> list[int] | None:
    """The indices of a value that is nothing but a bit or a `bit_string`."""
    parts = expr.operands if isinstance(expr, Apply) and expr.operator == "bits" else (expr,)
    indices = [part.index for part in parts if type(part) is Bit]
    return indices if len(indices) == len(parts) else None


def unsigned(indices: Iterable[int]) -> Apply:
    """The integer that some bits spell, least significant first."""
    return Apply("int", (bit_string(indices),))


def subexpressions(expr: Expr) -> Iterator[Expr]:
    """An expression and all within it, left to right."""
    pending = [expr]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Apply):
            pending.extend(reversed(node.operands))


def bits_read(expr: Expr) -> list[int]:
    """The distinct bits that an expression reads, in order of first use."""
    return list(dict.fromkeys(node.index for node in subexpressions(expr) if type(node) is Bit))


def rename_bits(expr: Expr, bits: Sequence[int] | Mapping[int, int]) -> Expr:
    """The same expression with each bit i replaced by `bits[i]`."""
    if isinstance(expr, Bit):
        return Bit(bits[expr.index])
    if isinstance(expr, Apply):
        return Apply(expr.operator, tuple([rename_bits(part, bits) for part in expr.operands]))
    return expr
