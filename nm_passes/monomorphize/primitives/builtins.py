"""The functions that the language provides. A declaration of the same name hides one."""

from collections.abc import Callable
from functools import partial
from itertools import chain

from msgspec.structs import replace

from nm_core import CompileError, Span, ir
from nm_core.diagnostics import phrase
from nm_core.features import ORACLE_ADAPTERS
from nm_passes.monomorphize.expressions import classical
from nm_passes.monomorphize.expressions.arithmetic import REAL_FUNCTIONS, real_function
from nm_passes.monomorphize.expressions.evaluator import angle, evaluate
from nm_passes.monomorphize.expressions.types import as_kind, qubits
from nm_passes.monomorphize.primitives.ownership import check_disjoint
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.values import (
    BIT,
    INT,
    Classical,
    Qubits,
    Special,
    Type,
    Value,
    type_of,
)
from nm_passes.parse.nm import syntax

EFFECTS = {"measure": "measurement", "measure_all": "measurement", "reset": "reset"}
"""The functions that are not unitary, each with its phrase in the `oracle` family."""

_COUNT_BITS = 20


def only_argument(frame: Frame, node: syntax.Call) -> syntax.Expression:
    if len(node.arguments) != 1 or node.labelled:
        given = len(node.arguments) + len(node.labelled)
        raise frame.error(
            "type.arity", node, name=frame.span(node.callee).text, wanted=1, found=given
        )
    return node.arguments[0]


def _wires(frame: Frame, node: syntax.Call) -> ir.Wires:
    """The qubits of one or more registers, in the order given."""
    arguments = (
        node.arguments if node.arguments and not node.labelled else [only_argument(frame, node)]
    )
    views = [(qubits(frame, argument), argument) for argument in arguments]
    check_disjoint(frame, views)
    frame.spend(sum(view.size for view, _ in views), node)
    return tuple(chain.from_iterable([view.wires for view, _ in views]))


def _measured(frame: Frame, node: syntax.Call) -> range:
    frame.effect(phrase("oracle.measurement"), node)
    wires = _wires(frame, node)
    bits = frame.fresh_bits(len(wires))
    frame.ops.append(ir.Measure(wires, tuple(bits), frame.span(node)))
    return bits


def _measure(frame: Frame, node: syntax.Call) -> Value:
    bits = _measured(frame, node)
    if len(bits) != 1:
        raise frame.error("type.measure-register", node, size=len(bits))
    return Classical(BIT, ir.Bit(bits[0]))


def _measure_all(frame: Frame, node: syntax.Call) -> Value:
    bits = _measured(frame, node)
    return Classical(Type("BitVec", (len(bits),)), ir.bit_string(bits))


def _reset(frame: Frame, node: syntax.Call) -> Value:
    frame.effect(phrase("oracle.reset"), node)
    frame.ops.append(ir.Reset(_wires(frame, node), frame.span(node)))
    return Special.NOTHING


def _barrier(frame: Frame, node: syntax.Call) -> Value:
    frame.ops.append(ir.Barrier(_wires(frame, node), frame.span(node)))
    return Special.NOTHING


def minus_preparation(wire: int, span: Span | None) -> tuple[ir.Gate, ...]:
    return ir.Gate("X", (wire,), span=span), ir.Gate("H", (wire,), span=span)


def _change_carrier(prepares: bool, frame: Frame, node: syntax.Call) -> Value:
    span, argument = frame.span(node), only_argument(frame, node)
    if not frame.build.options.has(ORACLE_ADAPTERS):
        raise CompileError(ORACLE_ADAPTERS.refusal(f"`{frame.span(node.callee).text}`", span))
    frame.effect(phrase("adapter.carrier-change"), node)
    view = evaluate(frame, argument)
    if not isinstance(view, Qubits) or view.size != 1 or view.start in frame.carriers.borrowed:
        raise frame.error("adapter.carrier-misused", argument)
    as_kind(frame, view, "CleanAncilla" if prepares else "MinusAncilla", argument)
    frame.ops += minus_preparation(view.start, span)[:: 1 if prepares else -1]
    return frame.carriers.change(view.start, span, is_live=prepares)


def _argument_of(frame: Frame, node: syntax.Call, *types: str) -> Classical:
    argument = only_argument(frame, node)
    value = classical.lift(frame, evaluate(frame, argument), argument)
    if value.type.name not in types:
        raise frame.error("type.mismatch", argument, wanted=" | ".join(types), found=value.type)
    return value


def _ok(frame: Frame, node: syntax.Call) -> Value:
    value = _argument_of(frame, node, "Bit", "Bool", "Int", "BitVec", "Rows")
    return replace(value, type=Type("Result", inner=value.type))


def _err(frame: Frame, node: syntax.Call) -> Value:
    argument = only_argument(frame, node)
    text = evaluate(frame, argument)
    if not isinstance(text, str):
        raise frame.error("type.mismatch", argument, wanted="String", found=type_of(text))
    return Classical(Type("Result"), ir.Const(ir.Err(text)))


def _as_integer(frame: Frame, node: syntax.Call, bits: Classical) -> Classical:
    return classical.apply(frame, node, "int", (bits,), INT, bits.type.sizes[0])


def _bits_to_int(frame: Frame, node: syntax.Call) -> Value:
    return _as_integer(frame, node, _argument_of(frame, node, "BitVec"))


def _popcount(frame: Frame, node: syntax.Call) -> Value:
    value = _argument_of(frame, node, "BitVec", "Int", "Bit")
    return classical.popcount(
        frame, node, _as_integer(frame, node, value) if value.type.sizes else value
    )


def _count(operator: str, types: tuple[str, ...], frame: Frame, node: syntax.Call) -> Value:
    operands = (_argument_of(frame, node, *types),)
    return classical.apply(frame, node, operator, operands, INT, _COUNT_BITS)


def _nullspace(frame: Frame, node: syntax.Call) -> Value:
    rows = _argument_of(frame, node, "Rows")
    width = classical.lift(frame, rows.type.sizes[0], node)
    return classical.apply(frame, node, "gf2_nullspace", (rows, width), rows.type)


def _real(name: str, frame: Frame, node: syntax.Call) -> Value:
    return real_function(name, angle(frame, only_argument(frame, node)))


BUILTINS: dict[str, Callable[[Frame, syntax.Call], Value]] = {
    "measure": _measure,
    "measure_all": _measure_all,
    "reset": _reset,
    "barrier": _barrier,
    "prepare_minus": partial(_change_carrier, True),
    "release_minus": partial(_change_carrier, False),
    "ok": _ok,
    "err": _err,
    "bits_to_int": _bits_to_int,
    "popcount": _popcount,
    "len": partial(_count, "len", ("Rows", "BitVec")),
    "gf2_rank": partial(_count, "gf2_rank", ("Rows",)),
    "gf2_nullspace": _nullspace,
    **{name: partial(_real, name) for name in REAL_FUNCTIONS},
}
