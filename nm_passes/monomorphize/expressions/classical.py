"""Types and builds the classical expressions that only a run can evaluate."""

from collections.abc import Sequence

from msgspec.structs import replace

from nm_core import ir
from nm_core.semantics.operators import OPERATORS
from nm_passes.monomorphize.expressions.arithmetic import UNBOUNDED_BITS
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.values import (
    BIT,
    BOOL,
    INT,
    NUMERIC,
    Classical,
    Type,
    Value,
    type_of,
)
from nm_passes.parse.nm import COMPARISONS, syntax

TRUE = Classical(BOOL, ir.Const(True))
FALSE = Classical(BOOL, ir.Const(False))

_ASSOCIATIVE = ("+", "*", "&", "|", "^", "&&", "||")
# An expression outgrows its source only by using a name twice, which can double it on each line.
_MOST_REPEATED_NODES = 20_000
_DEEPEST = 250
# Each operand joined to a sum copies those before it, so a longer sum nests.
_MOST_JOINED = 4096


def lift(frame: Frame, value: Value, node: syntax.Node) -> Classical:
    """Any value that a run can hold, as an expression."""
    if isinstance(value, Classical):
        return value
    if isinstance(value, int):
        return Classical(type_of(value), ir.Const(value), bits=value.bit_length())
    if isinstance(value, str) and value and not value.strip("01"):
        return Classical(Type("BitVec", (len(value),)), ir.Const(value))
    if type_of(value).name == "MinusAncilla":
        raise frame.error("adapter.carrier-misused", node)
    if isinstance(value, float):
        raise frame.error("type.angle-at-run-time", node)
    raise frame.error("type.not-classical", node, found=type_of(value))


def apply(
    frame: Frame,
    node: syntax.Node,
    operator: str,
    operands: Sequence[Classical],
    result: Type,
    bits: int = 1,
) -> Classical:
    if bits > UNBOUNDED_BITS:
        raise frame.error("comptime.overflow", node, bits=UNBOUNDED_BITS)
    exprs = tuple(operand.expr for operand in operands)
    constants = [expr.value for expr in exprs if isinstance(expr, ir.Const)]
    if len(constants) == len(exprs):
        return Classical(result, ir.Const(OPERATORS[operator](*constants)), bits=bits)
    depths = [operand.depth + 1 for operand in operands]
    first = exprs[0]
    if (
        operator in _ASSOCIATIVE
        and isinstance(first, ir.Apply)
        and first.operator == operator
        and len(first.operands) < _MOST_JOINED
    ):
        exprs, depths[0] = first.operands + exprs[1:], depths[0] - 1
    nodes = 1 + sum(operand.nodes for operand in operands)
    check_size(frame, node, max(depths), nodes)
    return Classical(result, ir.Apply(operator, exprs), nodes, max(depths), bits)


def check_size(frame: Frame, node: syntax.Node, depth: int, nodes: int) -> None:
    if depth > _DEEPEST or nodes > _MOST_REPEATED_NODES + len(frame.source.text):
        raise frame.over_limit("limit.classical", node, depth=_DEEPEST, nodes=_MOST_REPEATED_NODES)


def binary(frame: Frame, node: syntax.Node, operator: str, left: Value, right: Value) -> Classical:
    a, b = lift(frame, left, node), lift(frame, right, node)
    is_numeric = a.type in NUMERIC and b.type in NUMERIC
    if operator in ("==", "!=") and (is_numeric or common_type(a.type, b.type)):
        return apply(frame, node, operator, (a, b), BOOL)
    if not is_numeric:
        raise frame.error("type.operands", node, operator=operator, left=a.type, right=b.type)
    if operator in (*COMPARISONS, "&&", "||"):
        return apply(frame, node, operator, (a, b), BOOL)
    if operator in ("&", "|", "^"):
        result = BOOL if a.type == b.type == BOOL else BIT if is_bit(a) and is_bit(b) else INT
        return apply(frame, node, operator, (a, b), result, max(a.bits, b.bits))
    if operator in ("+", "-", "*"):
        bits = a.bits + b.bits if operator == "*" else max(a.bits, b.bits) + 1
        return apply(frame, node, operator, (a, b), INT, bits)
    if operator in ("/", "**") or not isinstance(right, int):
        raise frame.error("type.needs-constant", node, operator=operator)
    if operator == "%" and right == 0:
        raise frame.error("comptime.division-by-zero", node)
    if operator != "%" and right < 0:
        raise frame.error("comptime.negative-operand", node)
    return apply(frame, node, operator, (a, b), INT, a.bits + (right if operator == "<<" else 0))


def unary(frame: Frame, node: syntax.Node, operator: str, value: Value) -> Classical:
    if not isinstance(value, Classical) or value.type not in NUMERIC or operator == "~":
        raise frame.error("type.operand", node, operator=operator, found=type_of(value))
    if operator == "!":
        return negation(frame, node, value)
    return value if operator == "+" else apply(frame, node, "neg", (value,), INT, value.bits)


def popcount(frame: Frame, node: syntax.Node, value: Value) -> Value:
    if isinstance(value, int):
        return value.bit_count()
    number = lift(frame, value, node)
    if number.type not in NUMERIC:
        raise frame.error("type.mismatch", node, wanted=INT, found=number.type)
    return apply(frame, node, "popcount", (number,), INT, number.bits.bit_length())


def negation(frame: Frame, node: syntax.Node, condition: Classical) -> Classical:
    return apply(frame, node, "!", (condition,), BOOL)


def select(
    frame: Frame, node: syntax.Node, condition: Classical, then: Classical, otherwise: Classical
) -> Classical:
    if then == otherwise:
        return then
    if (then, otherwise) == (TRUE, FALSE) and condition.type == BOOL:
        return condition
    result = common_type(then.type, otherwise.type)
    if result is None:
        raise frame.error("type.mismatch", node, wanted=then.type, found=otherwise.type)
    bits = max(then.bits, otherwise.bits)
    return apply(frame, node, "select", (condition, then, otherwise), result, bits)


def is_bit(value: Classical) -> bool:
    """Whether it can only be 0 or 1."""
    return value.type in (BIT, BOOL) or value.expr in (ir.Const(0), ir.Const(1))


def common_type(a: Type, b: Type) -> Type | None:
    if a == b:
        return a
    if {a, b} == {BIT, INT}:
        return INT
    if a.name == b.name == "Result":
        inner = common_type(a.inner, b.inner) if a.inner and b.inner else a.inner or b.inner
        return Type("Result", inner=inner) if inner else None
    return None


def converted(value: Classical, wanted: Type) -> Classical | None:
    """The same value as another type, where nothing is lost."""
    if wanted.name == value.type.name == "Result" and wanted.inner and value.type.inner:
        fits = converted(replace(value, type=value.type.inner), wanted.inner) is not None
    elif wanted == BIT and value.type == INT:
        fits = is_bit(value)
    else:
        fits = common_type(value.type, wanted) == wanted
    return replace(value, type=wanted) if fits else None
