"""Evaluates expressions and types."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from nm_core.diagnostics import CompileError, diagnostic, error, phrase
from nm_core.source import Span
from nm_passes.parse.qasm.grammar import syntax
from nm_passes.parse.qasm.grammar.scanner import over_limit
from nm_passes.parse.qasm.grammar.syntax import Expression
from nm_passes.parse.qasm.interpreter import arithmetic, values
from nm_passes.parse.qasm.interpreter.state import MOST_WIRES, Cell, State, bits_in
from nm_passes.parse.qasm.interpreter.values import Bits, Qubits, Runtime, Type, Value

_SEQUENCES = (tuple, Bits, Qubits)
_CONSTANTS = {
    **dict.fromkeys(("pi", "π"), math.pi),
    **dict.fromkeys(("tau", "τ"), math.tau),
    **dict.fromkeys(("euler", "ℇ"), math.e),
}


class Evaluator:
    """`call` runs a subroutine, and `physical` declares the qubits `$0`, `$1` and so on."""

    def __init__(
        self,
        state: State,
        call: Callable[[syntax.Call], Value],
        physical: Callable[[syntax.Name], Value],
    ) -> None:
        self.state = state
        self._call = call
        self._physical = physical
        self._truncated: syntax.Binary | None = None
        self._number_in = lru_cache(maxsize=64)(values.number_in)
        """Conditions on one register share the expression of its value."""

    def value(self, node: Expression) -> Value:
        self.state.steps += 1
        if type(node) is syntax.Number:
            return node.value
        return _RULES[type(node)](self, node)

    def converted(self, node: Expression, to: Type) -> Value:
        self.state.charge((to.width or 1) if to.kind == "bit" else 1, node.span)
        is_real = to.kind in ("float", "angle")
        return values.convert((self._as_real if is_real else self.value)(node), to, node.span)

    def integer(self, node: Expression) -> int:
        return values.known_integer(self.value(node), node.span)

    def real(self, node: Expression) -> float:
        return values.known_real(self._as_real(node), node.span)

    def faultless_reals(self, nodes: Sequence[Expression]) -> tuple[float, ...] | None:
        """The same for expressions without effects, or `None` if there is anything to report."""
        self._truncated = None
        try:
            reals = tuple([values.known_real(self.value(node), node.span) for node in nodes])
        except CompileError:
            return None
        return None if self._truncated else reals

    def qubits(self, node: Expression) -> Qubits:
        value = self.value(node)
        if not isinstance(value, Qubits):
            raise values.mismatch(value, phrase("qasm.some-qubits"), node.span)
        return value

    def type(self, node: syntax.TypeName) -> Type:
        profile = self.state.profile
        is_register = node.kind in ("qubit", "bit")
        limit = profile.register_width if is_register else max(profile.integer_bits, 64)
        width = self._size(node.width, limit) if node.width else None
        if node.dimensions is None:
            return Type(node.kind, width)
        dimensions = tuple(self._size(size, profile.register_width) for size in node.dimensions)
        if len(dimensions) > 7 or math.prod(dimensions) * (width or 1) > MOST_WIRES:
            raise over_limit("qasm.too-wide", node.span, limit=MOST_WIRES)
        return Type(node.kind, width, dimensions)

    def span_of(self, node: syntax.Range, size: int | None = None) -> range:
        """The values of a range. As indices into `size` things, its ends may be left open."""
        step = self.integer(node.step) if node.step else 1
        if step == 0 or (size is None and not (node.start and node.stop)):
            raise error("qasm.bad-range", node.span)

        def end(written: Expression | None, default: int) -> int:
            if written is None:
                return default % (size or 1)
            return self.integer(written) if size is None else self._position(written, size)

        first, last = end(node.start, -(step < 0)), end(node.stop, -(step > 0))
        return range(first, last + (1 if step > 0 else -1), step)

    def cells(self, node: Expression) -> list[Cell] | None:
        """The cells that an expression names, if they are those of bit variables."""
        if type(node) is syntax.Name:
            variable = self.state.find(node.name, node.span)
            return variable.cells if variable and variable.is_bits else None
        if type(node) is syntax.Index and (cells := self.cells(node.base)):
            return self._among(cells, node.selector)
        if type(node) is syntax.Binary and node.operator == "++":
            left, right = self.cells(node.left), self.cells(node.right)
            return left + right if left and right else None
        return None

    def _as_real(self, node: Expression) -> Value:
        """A value that is wanted as a real, where a division of integers is seldom meant."""
        self._truncated = None
        value = self.value(node)
        if division := self._truncated:
            self.state.context.report(diagnostic("qasm.integer-division", division.span))
        return value

    def _read(self, node: syntax.Name) -> Value:
        variable = self.state.find(node.name, node.span)
        if variable is None:
            if node.name in _CONSTANTS:
                return _CONSTANTS[node.name]
            if node.name[0] == "$":
                return self._physical(node)
            raise self.state.unknown(node.name, node.span)
        if variable.is_bits:
            self.state.charge(len(variable.cells), node.span)
            return bits_in(variable.cells)
        return variable.cells[0].value

    def _element(self, node: syntax.Index) -> Value:
        if cells := self.cells(node.base):
            return bits_in(self._among(cells, node.selector))
        whole = self.value(node.base)
        if type(whole) is Qubits:
            picked = self.picked(node.selector, len(whole.wires))
            if isinstance(picked, int):
                return Qubits((whole.wires[picked],), True)
            return Qubits(tuple([whole.wires[i] for i in picked]), False)
        if isinstance(whole, tuple):
            picked = self.picked(node.selector, len(whole))
            return whole[picked] if isinstance(picked, int) else tuple(whole[i] for i in picked)
        items = values.as_bits(whole, node.base.span).items
        self.state.charge(len(items), node.span)
        picked = self.picked(node.selector, len(items))
        return Bits(tuple(items[i] for i in ([picked] if isinstance(picked, int) else picked)))

    def _among(self, cells: list[Cell], selector: Expression | syntax.Range) -> list[Cell]:
        picked = self.picked(selector, len(cells))
        return [cells[picked]] if isinstance(picked, int) else [cells[i] for i in picked]

    def picked(self, selector: Expression | syntax.Range, size: int) -> int | Sequence[int]:
        places: Sequence[int]
        if isinstance(selector, syntax.Range):
            places = self.span_of(selector, size)
        elif isinstance(selector, syntax.Listing):
            places = [self._position(item, size) for item in selector.items]
        else:
            return self._position(selector, size)
        if not places:
            raise error("qasm.empty-slice", selector.span)
        self.state.charge(len(places), selector.span)
        return places

    def _position(self, node: Expression, size: int) -> int:
        index = values.known_integer(self.value(node), node.span)
        if not -size * (self.state.version == 3) <= index < size:
            raise error("qasm.out-of-range", node.span, index=_shown(index), last=size - 1)
        return index % size

    def _size(self, node: Expression, limit: int) -> int:
        size = self.integer(node)
        if size < 1:
            raise error("qasm.not-positive", node.span, value=_shown(size))
        if size > limit:
            raise over_limit("qasm.too-wide", node.span, limit=limit)
        return size

    def _chain(self, node: syntax.Binary) -> Value:
        # A long sum leans left, so that side is walked without recursion.
        spine, first = [node], node.left
        while type(first) is syntax.Binary:
            spine.append(first)
            first = first.left
        result = self.value(first)
        while spine:
            result = self._binary(link := spine.pop(), result)
            if type(result) in _SEQUENCES:
                self._weigh(result, link.span)
        return result

    def _binary(self, node: syntax.Binary, left: Value) -> Value:
        symbol, span, state = node.operator, node.span, self.state
        if symbol in ("&&", "||"):
            return self._logical(node, values.as_truth(left, node.left.span))
        right = self.value(node.right)
        if state.version == 2 and symbol in ("/", "**"):
            left = values.known_real(left, node.left.span)
        elif type(left) is Bits and symbol in arithmetic.COMPARISONS:
            left = self._number_in(left)
        result = arithmetic.binary(symbol, left, right, span, state.profile.integer_bits)
        if symbol == "/" and type(left) is type(right) is type(result) is int and left % right:
            self._truncated = node
        return result

    def _logical(self, node: syntax.Binary, left: bool | Runtime) -> Value:
        deciding = node.operator == "||"
        if left is deciding:
            return left
        size = self.state.frame.size
        right = values.as_truth(self.value(node.right), node.right.span)
        if not isinstance(left, Runtime):
            return right
        if self.state.frame.size != size:
            raise error("qasm.unsupported-effect", node.right.span)
        if not isinstance(right, Runtime):
            return right if right is deciding else left
        return values.applied(node.operator, left, right)

    def _weigh(self, value: Value, span: Span) -> None:
        count = values.known_integer(arithmetic.function("sizeof", [value], span, 0), span)
        if count > MOST_WIRES:
            raise over_limit("qasm.too-wide", span, limit=MOST_WIRES)
        self.state.charge(count, span)

    def _unary(self, node: syntax.Unary) -> Value:
        return arithmetic.unary(node.operator, self.value(node.operand), node.span)

    def _bit_string(self, node: syntax.BitString) -> Value:
        self.state.charge(len(node.digits), node.span)
        return Bits(tuple(map(int, reversed(node.digits))))

    def _measurement(self, node: syntax.Measurement) -> Value:
        wires = tuple(self.qubits(node.operand).wires)
        cells = [Cell(0, slot) for slot in self.state.fresh_bits(len(wires), node.span)]
        self.state.measure(wires, cells, node.span)
        return bits_in(cells)

    def _function(self, node: syntax.Call) -> Value:
        counts = arithmetic.FUNCTIONS.get(node.name)
        if counts is None or node.name in self.state.subroutines:
            return self._call(node)
        if len(node.arguments) not in counts:
            given = len(node.arguments)
            raise error(
                "qasm.argument-count", node.span, name=node.name, wanted=counts[0], found=given
            )
        arguments = [self.value(argument) for argument in node.arguments]
        return arithmetic.function(node.name, arguments, node.span, self.state.profile.integer_bits)


_RULES: dict[type, Callable[[Evaluator, Any], Value]] = {
    syntax.Name: Evaluator._read,
    syntax.Index: Evaluator._element,
    syntax.Binary: Evaluator._chain,
    syntax.Unary: Evaluator._unary,
    syntax.Call: Evaluator._function,
    syntax.BitString: Evaluator._bit_string,
    syntax.Measurement: Evaluator._measurement,
    syntax.Cast: lambda self, node: self.converted(node.operand, self.type(node.type)),
    syntax.Listing: lambda self, node: tuple(map(self.value, node.items)),
    syntax.Time: lambda self, node: values.Duration(),
}


def _shown(number: int) -> str:
    return f"{number:,}" if number.bit_length() < 64 else "-" * (number < 0) + "2^63+"
