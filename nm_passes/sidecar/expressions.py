"""Classical expressions as the sidecar stores them."""

from nm_core import ir
from nm_core.semantics.operators import OPERATORS
from nm_passes.sidecar.records import Count, Tagged, inconsistent

_OPERANDS = {
    **dict.fromkeys(("!", "neg", "popcount", "int", "len", "gf2_rank"), 1),
    **dict.fromkeys(("-", "%", "<<", ">>", "==", "!=", "<", "<=", ">", ">="), 2),
    **dict.fromkeys(("index", "gf2_nullspace"), 2),
    "select": 3,
}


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
    match expression:
        case Operator(name, operands):
            if name not in OPERATORS or not 0 < len(operands) == _OPERANDS.get(name, len(operands)):
                raise inconsistent("bad-operator", name=name[:40], count=len(operands))
            return ir.Apply(name, tuple(restored(operand, bit_count) for operand in operands))
        case MeasuredBit(index):
            if index >= bit_count:
                raise inconsistent("no-such-bit", index=index)
            return ir.Bit(index)
        case Value(value):
            return ir.Const(value)
        case Failure(text):
            return ir.Const(ir.Err(text))
    return ir.Rows()
