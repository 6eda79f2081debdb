"""Classical expressions as the sidecar stores them."""

import re

from nm_core import ir
from nm_core.artifacts import Count
from nm_passes.monomorphize.interface import UNBOUNDED_BITS
from nm_passes.sidecar.format.records import Tagged, inconsistent

# What each operator takes and gives: n is a number or a truth value, b a bit string, r rows, and
# x a result whose kind only a run knows. A capital is a constant, and a plus stands for more.
_SIGNATURES = (
    ("+ * & | ^ && ||", "nn+", "n"),
    ("- < <= > >=", "nn", "n"),
    ("% << >>", "nN", "n"),
    ("== !=", "nn|bb|rr|x.|.x", "n"),
    ("! neg popcount", "n", "n"),
    ("int len", "b", "n"),
    ("len gf2_rank", "r", "n"),
    ("gf2_nullspace", "rN", "r"),
    ("index", "bN", "n"),
    ("index", "rN", "b"),
    ("bits", "n+", "b"),
    ("select", "nnn", "n"),
    ("select", "nbb", "b"),
    ("select", "nrr", "r"),
    ("select", "n..", "x"),
)


class Value(Tagged, frozen=True, tag="value"):
    value: bool | int | str | tuple[str, ...]


class Failure(Tagged, frozen=True, tag="err"):
    text: str


class MeasuredBit(Tagged, frozen=True, tag="bit"):
    index: Count


class CollectedRows(Tagged, frozen=True, tag="rows"):
    pass


class Operator(Tagged, frozen=True, tag="operator"):
    operator: str
    operands: "tuple[Expression, ...]"


Expression = Value | Failure | MeasuredBit | CollectedRows | Operator


def stored(expr: ir.Expr) -> Expression:
    if isinstance(expr, ir.Apply):
        return Operator(expr.operator, tuple(map(stored, expr.operands)))
    if isinstance(expr, ir.Const):
        return Failure(expr.value.text) if isinstance(expr.value, ir.Err) else Value(expr.value)
    return MeasuredBit(expr.index) if isinstance(expr, ir.Bit) else CollectedRows()


def restored(expression: Expression, bit_count: int) -> ir.Expr:
    """The expression, if it is one that the compiler could have made."""
    return _typed(expression, bit_count)[0]


def _typed(expression: Expression, bit_count: int) -> tuple[ir.Expr, str]:
    match expression:
        case Operator(name, operands):
            typed = [_typed(operand, bit_count) for operand in operands]
            applied = ir.Apply(name, tuple(expr for expr, _ in typed))
            return applied, _result_kind(applied, "".join(kind for _, kind in typed))
        case MeasuredBit(index):
            if index >= bit_count:
                raise inconsistent("no-such-bit", index=index)
            return ir.Bit(index), "n"
        case Value(int() as number):
            return ir.Const(number), "N"
        case Value(str() | tuple() as text):
            rows = (text,) if isinstance(text, str) else text
            if not all(re.fullmatch("[01]+", row) for row in rows):
                raise inconsistent("bad-operator", name="value", count=len(rows))
            return ir.Const(text), "b" if isinstance(text, str) else "r"
        case Failure(text):
            return ir.Const(ir.Err(text)), "x"
    return ir.Rows(), "r"


def _result_kind(applied: ir.Apply, kinds: str) -> str:
    for operators, pattern, result in _SIGNATURES:
        fits = applied.operator in operators.split() and _is_in_range(applied)
        if fits and re.fullmatch(pattern.replace("n", "[nN]"), kinds):
            return result
    raise inconsistent("bad-operator", name=applied.operator[:40], count=len(kinds))


def _is_in_range(applied: ir.Apply) -> bool:
    match applied:
        case ir.Apply("%", (_, ir.Const(divisor))):
            return divisor != 0
        case ir.Apply("<<" | "gf2_nullspace", (_, ir.Const(int() as size))):
            return 0 <= size <= UNBOUNDED_BITS
        case ir.Apply(
            "index", (ir.Const(str() as all_of) | ir.Apply("bits", all_of), ir.Const(int() as i))
        ):
            return 0 <= i < len(all_of)
        case ir.Apply(">>" | "index", (_, ir.Const(int() as place))):
            return place >= 0
    return True
