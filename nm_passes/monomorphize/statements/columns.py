"""Expands a loop of plain gates a whole operand at a time, instead of an iteration at a time.

It only ever declines: whatever is unusual or wrong goes the ordinary way, which reports it.
"""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, combinations, repeat
from operator import eq, neg
from typing import Any

from nm_core import CompileError, ir
from nm_passes.monomorphize.expressions.arithmetic import (
    Refused,
    integer_column,
    real_column,
    real_operation,
)
from nm_passes.monomorphize.expressions.evaluator import EXACT, REAL, Mode, evaluate
from nm_passes.monomorphize.primitives.gates import SHAPES
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.values import Qubits
from nm_passes.parse.nm import syntax

_FEWEST_ITERATIONS = 6
_ITERATIONS_AT_ONCE = 4096


class _Irregular(Exception):
    pass


def remaining_gates(frame: Frame, node: syntax.For, values: range) -> list[ir.Gate] | None:
    """The gates of a loop's later iterations. Its first must have been built without error."""
    if len(values) < _FEWEST_ITERATIONS:
        return None
    gates: list[ir.Gate] = []
    for first in range(0, len(values), _ITERATIONS_AT_ONCE):
        table = _Table(frame, node.variable.text, values[first : first + _ITERATIONS_AT_ONCE])
        try:
            columns = [table.gates(statement) for statement in node.body.statements]
        except (_Irregular, Refused, CompileError, OverflowError):
            return None
        gates += chain.from_iterable(zip(*columns, strict=True))
    return gates


class _Table:
    def __init__(self, frame: Frame, variable: str, values: range) -> None:
        self._frame = frame
        self._variable = variable
        self._values = values

    def gates(self, node: syntax.Statement) -> list[ir.Gate]:
        if not isinstance(node, syntax.Call) or not isinstance(node.callee, syntax.Name):
            raise _Irregular
        name, frame = node.callee.text, self._frame
        if name not in SHAPES or name in frame.names or name in frame.namespace.hidden_gates:
            raise _Irregular
        base, controls, operands, _ = SHAPES[name]
        wires = [self._wires(argument) for argument in node.arguments[:operands]]
        angles = [list(map(float, self._column(part, REAL))) for part in node.arguments[operands:]]
        if any(any(map(eq, a, b)) for a, b in combinations(wires, 2)):
            raise _Irregular
        if not all(map(math.isfinite, chain.from_iterable(angles))):
            raise _Irregular
        rows = self._operands(wires[controls:]), self._operands(wires[:controls]), _rows(angles)
        names, spans = repeat(base, len(self._values)), repeat(self._frame.span(node))
        return list(map(ir.Gate, names, *rows, spans))

    def _operands(self, columns: list[Sequence[int]]) -> Iterable[ir.Wires]:
        if len(columns) == 1:
            return map(self._frame.build.singles.__getitem__, columns[0])
        return _rows(columns)

    def _wires(self, node: syntax.Expression) -> Sequence[int]:
        if not isinstance(node, syntax.Index):
            return self._elements(node, [0] * len(self._values), most=1)
        return self._elements(node.base, self._column(node.index, EXACT))

    def _elements(
        self, node: syntax.Expression, indices: Sequence[int], most: float = math.inf
    ) -> list[Any]:
        whole = evaluate(self._frame, node) if isinstance(node, syntax.Name) else None
        elements = whole.wires if isinstance(whole, Qubits) else whole
        if not isinstance(elements, range | tuple) or len(elements) > most:
            raise _Irregular
        if not 0 <= min(indices) <= max(indices) < len(elements):
            raise _Irregular
        return list(map(elements.__getitem__, indices))

    def _column(self, node: syntax.Expression, mode: Mode) -> Sequence[Any]:
        match node:
            case syntax.Name(text=self._variable):
                return self._values
            case syntax.Name() | syntax.Constant():
                return [evaluate(self._frame, node, mode)] * len(self._values)
            case syntax.Group():
                return self._column(node.inner, mode)
            case syntax.Unary(operator="-"):
                return list(map(neg, self._column(node.operand, mode)))
            case syntax.Index(base=syntax.Name() as base) if isinstance(
                evaluate(self._frame, base), tuple
            ):
                return self._elements(base, self._column(node.index, EXACT))
            case syntax.Chain():
                column = self._column(node.first, mode)
                for operator, operand in node.rest:
                    column = self._combined(operator, column, self._column(operand, mode), mode)
                return column
        raise _Irregular

    def _combined(
        self, operator: str, left: Sequence[Any], right: Sequence[Any], mode: Mode
    ) -> list[Any]:
        build = self._frame.build
        if operator not in ("+", "-", "*", "/", "%", "**", "<<", ">>"):
            raise _Irregular
        if mode is REAL:
            one = partial(build.remembered, real_operation, operator)
            return real_column(operator, left, right) or list(map(one, left, right))
        return integer_column(operator, left, right, build.profile.integer_bits)


def _rows(columns: Sequence[Sequence[Any]]) -> Iterable[tuple[Any, ...]]:
    return zip(*columns, strict=True) if columns else repeat(())
