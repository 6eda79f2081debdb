"""Writes to variables, and to their elements and bits."""

import math
from collections.abc import Sequence

from nm_core.diagnostics import error, phrase
from nm_core.source import Span
from nm_passes.parse.qasm.grammar import syntax
from nm_passes.parse.qasm.grammar.syntax import Expression
from nm_passes.parse.qasm.interpreter import values
from nm_passes.parse.qasm.interpreter.evaluation import Evaluator
from nm_passes.parse.qasm.interpreter.state import Cell, State, bits_in
from nm_passes.parse.qasm.interpreter.values import Bits, Type, Value

_CONVERSION_STEPS = 8
_ELEMENTS_COPIED_IN_A_STEP = 256


def assign(evaluator: Evaluator, node: syntax.Assignment) -> None:
    state, root = evaluator.state, node.target
    indexings = []
    while isinstance(root, syntax.Index):
        indexings.append(root)
        root = root.base
    assert isinstance(root, syntax.Name)
    variable = state.find(root.name, root.span)
    if variable is None:
        raise state.unknown(root.name, root.span)
    if variable.constant:
        raise error("qasm.constant", root.span, name=root.name)
    if cells := evaluator.cells(node.target):
        fill(evaluator, cells, node.value, node.span)
        return
    new = state.keep(evaluator.value(node.value), node.value.span)
    cell = variable.cells[0]
    state.write(cell, _replaced(evaluator, cell.value, variable.type, indexings, new, root.span))


def fill(evaluator: Evaluator, cells: Sequence[Cell], node: Expression, span: Span) -> None:
    """Gives some bits the value of an expression."""
    state = evaluator.state
    if isinstance(node, syntax.Measurement):
        state.measure(tuple(evaluator.qubits(node.operand).wires), cells, span)
        return
    bits = state.keep(evaluator.converted(node, Type("bit", len(cells))), node.span)
    assert isinstance(bits, Bits)
    for cell, item in zip(cells, bits.items, strict=True):
        state.write(cell, item)
        cell.assigned_at = span


def _replaced(
    evaluator: Evaluator,
    whole: Value,
    kind: Type,
    indexings: list[syntax.Index],
    new: Value,
    span: Span,
) -> Value:
    """A value with `new` in place of one part. The last of the indexings applies first."""
    state = evaluator.state
    if not indexings:
        return _stored(state, new, kind, span)
    *inner, indexing = indexings
    is_array, at = isinstance(whole, tuple), indexing.span
    items = list(whole if isinstance(whole, tuple) else values.as_bits(whole, at).items)
    state.charge(len(items) // _ELEMENTS_COPIED_IN_A_STEP if is_array else len(items), at)
    picked = evaluator.picked(indexing.selector, len(items))
    rest = (kind.dimensions or ())[1:]
    if is_array and isinstance(picked, int):
        element = Type(kind.kind, kind.width, rest or None)
        items[picked] = _replaced(evaluator, items[picked], element, inner, new, at)
        return tuple(items)
    places = [picked] if isinstance(picked, int) else picked
    old = [items[place] for place in places]
    if is_array:
        if not inner and not (isinstance(new, tuple) and len(new) == len(places)):
            raise values.mismatch(new, phrase("qasm.as-many", count=len(places)), at)
        portion = Type(kind.kind, kind.width, (len(places), *rest))
        parts = _replaced(evaluator, tuple(old), portion, inner, new, at)
    else:
        bits = _replaced(evaluator, bits_in(map(Cell, old)), Type("bit", len(old)), inner, new, at)
        parts = values.as_bits(bits, at).items
    assert isinstance(parts, tuple)
    for place, part in zip(places, parts, strict=True):
        items[place] = part
    return tuple(items) if is_array else _stored(state, bits_in(map(Cell, items)), kind, span)


def _stored(state: State, value: Value, kind: Type, span: Span) -> Value:
    state.charge(_CONVERSION_STEPS * math.prod(kind.dimensions or ()), span)
    return state.admit(values.convert(value, kind, span), span)
