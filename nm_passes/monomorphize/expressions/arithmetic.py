"""Arithmetic on values that are known while compiling. Results are sized before they are built."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import repeat
from operator import add, mul, sub, truediv
from typing import Any

from nm_core.semantics.operators import OPERATORS

Number = bool | int | float

UNBOUNDED_BITS = 1 << 21
"""Where the language calls integers unbounded: room for the product of two widest registers."""
REAL_BITS = 1 << 16
"""For the integers within an angle."""


class Refused(Exception):
    """An operation with no value. It holds the key of the diagnostic that says why."""

    def __init__(self, key: str) -> None:
        self.key = key


def _exact_quotient(dividend: int, divisor: int) -> int:
    quotient, remainder = divmod(dividend, divisor)
    if remainder:
        raise Refused("comptime.inexact")
    return quotient


def integer_operation(operator: str, left: int, right: int, bits: int) -> bool | int:
    if operator in ("**", "<<", ">>"):
        if right < 0:
            raise Refused("comptime.negative-operand")
        if operator == "**":
            if (abs(left).bit_length() - 1) * right > bits:
                raise Refused("comptime.overflow")
        elif operator == "<<" and left and right > bits:
            raise Refused("comptime.overflow")
    try:
        result: int = _INTEGER[operator](left, right)
    except ZeroDivisionError:
        raise Refused("comptime.division-by-zero") from None
    if result.bit_length() > bits:
        raise Refused("comptime.overflow")
    return result


def integer_column(
    operator: str, left: Sequence[int], right: Sequence[int], bits: int
) -> list[bool | int]:
    """One operation on many pairs. Sums and products cannot be huge, so they are sized after."""
    if operator not in ("+", "-", "*"):
        return list(map(integer_operation, repeat(operator), left, right, repeat(bits)))
    results = list(map(_INTEGER[operator], left, right))
    if max(max(results), -min(results)).bit_length() > bits:
        raise Refused("comptime.overflow")
    return results


def real_operation(operator: str, left: Number, right: Number) -> Number:
    """Integers stay exact for as long as they can. What has no real value is NaN."""
    if operator != "/" and type(left) is not float and type(right) is not float:
        try:
            return integer_operation(operator, int(left), int(right), REAL_BITS)
        except Refused:
            if operator not in _REAL:
                return math.nan
    if operator not in _REAL:
        raise Refused("type.integer-operator")
    try:
        try:
            result: Number = _REAL[operator](left, right)
        except OverflowError:
            # An integer too large for a float can still give a small result: PI / 2 ** 1100.
            result = float(_REAL[operator](Fraction(left), Fraction(right)))
    except (ArithmeticError, ValueError):
        return math.nan
    # An infinity would otherwise vanish in a later division.
    return result if math.isfinite(result) else math.nan


def real_column(operator: str, left: Sequence[Number], right: Sequence[Number]) -> list[Number]:
    """One operation on many pairs, or nothing unless it is simple and all results are finite."""
    if operator in ("+", "-", "*", "/"):
        with suppress(ArithmeticError):
            results = list(map(_REAL[operator], left, right))
            if all(map(math.isfinite, results)):
                return results
    return []


def real_function(name: str, argument: Number) -> float:
    try:
        return REAL_FUNCTIONS[name](argument)
    except (ArithmeticError, ValueError):
        return math.nan


_COMPARISONS = {name: OPERATORS[name] for name in ("==", "!=", "<", "<=", ">", ">=")}
_SHARED: dict[str, Callable[..., Any]] = {
    "+": add,
    "-": sub,
    "*": mul,
    **_COMPARISONS,
}
_INTEGER: dict[str, Callable[..., Any]] = {**OPERATORS, **_SHARED, "/": _exact_quotient, "**": pow}
_REAL = {**_SHARED, "/": truediv, "%": math.fmod, "**": math.pow}

REAL_FUNCTIONS: dict[str, Callable[[float], float]] = {
    name: getattr(math, name)
    for name in ("sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "exp")
} | {"ln": math.log}
