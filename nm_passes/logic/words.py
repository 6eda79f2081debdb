"""An integer expression as literals of the function graph.

A word is two's complement, least significant bit first, and its last bit repeats for ever.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce

from nm_core.ir import Apply, Bit, Const, Expr
from nm_passes.logic.effort import Effort
from nm_passes.logic.graph import FALSE, TRUE, Graph

Word = list[int]
Bits = Sequence[int] | Mapping[int, int]
"""The literal of each `Bit`, by its index."""

_STEPS_PER_BIT = 8


def value_of(graph: Graph, expr: Expr, bits: Bits, width: int, effort: Effort) -> list[int]:
    """The bits of an expression modulo `2 ** width`, least significant first."""
    return _extended(_Words(graph, bits, effort).word(expr, width), width)


def truth_of(graph: Graph, expr: Expr, bits: Bits, effort: Effort) -> int:
    """The literal that is true where an expression is not zero."""
    return graph.any(_Words(graph, bits, effort).word(expr))


def _constant(value: int) -> Word:
    return [value >> place & 1 for place in range(value.bit_length() + 1)]


def _extended(word: Word, width: int) -> Word:
    return word[:width] + word[-1:] * (width - len(word))


def _trimmed(word: Word) -> Word:
    end = len(word)
    while end > 1 and word[end - 1] == word[end - 2]:
        end -= 1
    return word[:end]


def _rows(word: Word) -> int:
    """The additions that it costs as a multiplier."""
    return len(word) - word.count(FALSE)


def _integer(expr: Expr) -> int:
    if not isinstance(expr, Const) or not isinstance(expr.value, int):
        raise ValueError("a specification's constants, divisors and shift counts are integers")
    return int(expr.value)


class _Words:
    def __init__(self, graph: Graph, bits: Bits, effort: Effort) -> None:
        self.graph = graph
        self.bits = bits
        self.effort = effort

    def word(self, expr: Expr, needed: int | None = None) -> Word:
        """An expression's value. With `needed`, only that many low bits are right."""
        if isinstance(expr, Bit):
            return [self.bits[expr.index], FALSE]
        if not isinstance(expr, Apply):
            return _constant(_integer(expr))
        first, last = expr.operands[0], expr.operands[-1]
        match expr.operator:
            case "bits":
                return [*(self.word(bit)[0] for bit in expr.operands), FALSE]
            case "int":
                return self.word(first)
            case "+" | "-" | "*" | "&" | "|" | "^":
                words = [self.word(operand, needed)[:needed] for operand in expr.operands]
                combine = self._combiner(expr.operator, needed)
                return reduce(lambda a, b: combine(a, b)[:needed], words)
            case "neg":
                return self._subtract([FALSE], self.word(first, needed))
            case "<<":
                count = _integer(last) if needed is None else min(_integer(last), needed)
                self.effort.spend(count)
                return [FALSE] * count + self.word(first, needed)
            case ">>":
                word = self.word(first)
                return word[min(_integer(last), len(word) - 1) :]
            case "%":
                return self._remainder(self.word(first), abs(_integer(last)))
            case "popcount":
                return self._popcount(self._magnitude(self.word(first)))
        return [self._truth(expr.operator, [self.word(part) for part in expr.operands]), FALSE]

    def _combiner(self, operator: str, needed: int | None) -> Callable[[Word, Word], Word]:
        combiners: dict[str, Callable[[Word, Word], Word]] = {
            "+": self._add,
            "-": self._subtract,
            "*": partial(self._multiply, needed),
            "&": partial(self._bitwise, self.graph.and_),
            "|": partial(self._bitwise, self.graph.or_),
            "^": partial(self._bitwise, self.graph.xor),
        }
        return combiners[operator]

    def _truth(self, operator: str, words: list[Word]) -> int:
        graph, a, b = self.graph, words[0], words[-1]
        match operator:
            case "&&":
                return graph.all(map(graph.any, words))
            case "||":
                return graph.any(map(graph.any, words))
            case "!":
                return graph.any(a) ^ 1
            case "==" | "!=":
                return graph.any(self._bitwise(graph.xor, a, b)) ^ (operator == "==")
            case "<" | ">=":
                return self._subtract(a, b)[-1] ^ (operator == ">=")
            case ">" | "<=":
                return self._subtract(b, a)[-1] ^ (operator == "<=")
        raise ValueError(f"a specification cannot use `{operator}`")

    def _pairs(self, a: Word, b: Word, extra: int = 0) -> "zip[tuple[int, int]]":
        width = max(len(a), len(b)) + extra
        self.effort.spend(width * _STEPS_PER_BIT)
        return zip(_extended(a, width), _extended(b, width), strict=True)

    def _bitwise(self, combine: Callable[[int, int], int], a: Word, b: Word) -> Word:
        return _trimmed([combine(x, y) for x, y in self._pairs(a, b)])

    def _add(self, a: Word, b: Word, carry: int = FALSE) -> Word:
        total = []
        for x, y in self._pairs(a, b, extra=1):
            total.append(self.graph.xor(self.graph.xor(x, y), carry))
            carry = self.graph.majority(x, y, carry)
        return _trimmed(total)

    def _subtract(self, a: Word, b: Word) -> Word:
        return self._add(a, [bit ^ 1 for bit in b], TRUE)

    def _multiply(self, needed: int | None, a: Word, b: Word) -> Word:
        if _rows(b) < _rows(a):
            a, b = b, a
        product = [FALSE]
        for place, bit in enumerate(a):
            if bit != FALSE:
                row = [FALSE] * place + [self.graph.and_(bit, other) for other in b]
                combine = self._subtract if place == len(a) - 1 else self._add
                product = combine(product, row[:needed])[:needed]
        return product

    def _negated_if(self, condition: int, word: Word) -> Word:
        return self._add([self.graph.xor(bit, condition) for bit in word], [FALSE], condition)

    def _magnitude(self, word: Word) -> Word:
        return [*_extended(self._negated_if(word[-1], word), len(word)), FALSE]

    def _remainder(self, dividend: Word, divisor: int) -> Word:
        magnitude, width = _trimmed(self._magnitude(dividend)), (divisor - 1).bit_length()
        rest = [*magnitude[:width], FALSE]
        if divisor & (divisor - 1):
            rest = [FALSE]
            for bit in reversed(magnitude):
                rest = [bit, *rest]
                if len(rest) > width:
                    less = self._subtract(rest, _constant(divisor))
                    kept = self._bitwise(partial(self.graph.select, less[-1]), rest, less)
                    rest = [*_extended(kept, width), FALSE]
        return self._negated_if(dividend[-1], rest)

    def _popcount(self, word: Word) -> Word:
        """Full adders, column by column: about one AND node for each bit."""
        graph, column, total = self.graph, [bit for bit in word if bit != FALSE], []
        self.effort.spend(2 * len(column) * _STEPS_PER_BIT)
        while column:
            running, carries = column[0], []
            for a, b in zip(column[1::2], [*column[2::2], FALSE], strict=False):
                carries.append(graph.majority(running, a, b))
                running = graph.xor(running, graph.xor(a, b))
            total.append(running)
            column = carries
        return [*total, FALSE]
