"""The meaning of each classical operator, for constant folding, runs and specifications alike."""

import operator
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import reduce
from types import MappingProxyType
from typing import Any

from nm_core.ir import Apply, Bit, Const, Err, Expr, Rows, Value
from nm_core.semantics.gf2 import RowSpace, to_bits, to_int


class NoSuchRow(IndexError):
    def __init__(self, indexing: Apply) -> None:
        self.indexing = indexing


def truncating_remainder(dividend: int, divisor: int) -> int:
    magnitude = abs(dividend) % abs(divisor)
    return -magnitude if dividend < 0 else magnitude


def _chained(combine: Callable[[Any, Any], Any]) -> Callable[..., Value]:
    return lambda *operands: reduce(combine, operands)


def _nullspace(rows: tuple[str, ...], width: int) -> tuple[str, ...]:
    basis = RowSpace(map(to_int, set(rows))).nullspace(width)
    return tuple(to_bits(vector, width) for vector in basis)


OPERATORS: Mapping[str, Callable[..., Value]] = MappingProxyType(
    {
        # Two or more operands.
        "+": _chained(operator.add),
        "*": _chained(operator.mul),
        "&": _chained(operator.and_),
        "|": _chained(operator.or_),
        "^": _chained(operator.xor),
        "&&": lambda *operands: all(operands),
        "||": lambda *operands: any(operands),
        # Two operands.
        "-": operator.sub,
        "%": truncating_remainder,
        "<<": operator.lshift,
        ">>": operator.rshift,
        "==": operator.eq,
        "!=": operator.ne,
        "<": operator.lt,
        "<=": operator.le,
        ">": operator.gt,
        ">=": operator.ge,
        "index": lambda values, i: int(values[i]) if isinstance(values, str) else values[i],
        "gf2_nullspace": _nullspace,
        # One operand.
        "!": operator.not_,
        "neg": operator.neg,
        "popcount": lambda value: int(value).bit_count(),
        "int": to_int,
        "len": len,
        "gf2_rank": lambda rows: RowSpace(map(to_int, set(rows))).rank,
        # Any number of bits, joined into a BitVec.
        "bits": lambda *bits: "".join(["1" if bit else "0" for bit in bits]),
        "select": lambda condition, then, otherwise: then if condition else otherwise,
    }
)


def evaluate(expr: Expr, bits: Sequence[int], rows: tuple[str, ...] = ()) -> Value:
    """The value of an expression. Indexing past the last row raises `NoSuchRow`."""
    if isinstance(expr, Bit):
        return int(bits[expr.index])
    if isinstance(expr, Const):
        return expr.value
    if isinstance(expr, Rows):
        return rows
    # These three skip what they do not need, so that a guard protects the index behind it.
    if expr.operator == "select":
        condition, then, otherwise = expr.operands
        return evaluate(then if evaluate(condition, bits, rows) else otherwise, bits, rows)
    if expr.operator in ("&&", "||"):
        deciding = expr.operator == "||"
        for operand in expr.operands:
            if bool(evaluate(operand, bits, rows)) == deciding:
                return deciding
        return not deciding
    operands = [evaluate(part, bits, rows) for part in expr.operands]
    try:
        return OPERATORS[expr.operator](*operands)
    except IndexError:
        raise NoSuchRow(expr) from None


def count_key(value: Value) -> str:
    """How a returned value appears in a run's counts."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Err):
        return f"err:{value.text}"
    if isinstance(value, tuple):
        return ",".join(value)
    # `str` refuses an int of more than a few thousand digits.
    return value if isinstance(value, str) else str(Decimal(value))
