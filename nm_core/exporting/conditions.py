"""Any condition on measured bits, as tests of single bits, which every framework can load."""

import math

from msgspec import Struct

from nm_core.diagnostics import error
from nm_core.ir import Apply, Bit, Const, Expr, bits_read, rename_bits, subexpressions
from nm_core.semantics.operators import evaluate
from nm_core.source import Span

MOST_TESTS = 2048
_MOST_WORK = 60_000_000
_OPERATOR_WORK = 20
"""Each test looks at the whole condition, where a bit is one unit of work."""
_FEW_BITS = 8
_DIGITS = bytes.maketrans(b"\0\1\2", b"01?")

Case = dict[int, int]
"""The values of some bits, in the order in which they are tested."""


class Decision(Struct, frozen=True):
    """Disjoint cases that cover every outcome: the leaves of a decision tree."""

    holds: list[Case]
    fails: list[Case]


def decide(condition: Expr, span: Span | None = None, given: Case | None = None) -> Decision:
    """The cases in which a condition holds and fails. Each starts with the bits `given`."""
    decision = Decision([], [])
    work = sum(1 if type(node) is Bit else _OPERATOR_WORK for node in subexpressions(condition))
    pending: list[Case] = [given or {}]
    estimator, tests = _Estimator(), 0
    while pending:
        case = estimator.known = pending.pop()
        found = estimator.truth(condition)
        if found.low == found.high:
            (decision.holds if found.low else decision.fails).append(case)
            continue
        tests += 1
        if tests > MOST_TESTS or tests * work > _MOST_WORK:
            raise error("export.condition", span, bits=len(bits_read(condition)))
        pending += {**case, found.bit: 0}, {**case, found.bit: 1}
    return decision


def patterns(cases: list[Case]) -> tuple[list[int], list[str]]:
    """The bits that some cases test, and each case as a string of 0, 1 and - over those."""
    bits = sorted({bit for case in cases for bit in case})
    return bits, ["".join(str(case.get(bit, "-")) for bit in bits) for case in cases]


class _Range(Struct, frozen=True):
    """Bounds on a value, and the unknown bit that would narrow them most."""

    low: float
    high: float
    bit: int = -1

    @property
    def is_exact(self) -> bool:
        return self.low == self.high


def _either(surely: bool, surely_not: bool, bit: int) -> _Range:
    return _Range(int(surely), int(not surely_not), bit)


class _Estimator:
    """Interval arithmetic, so that a comparison of n bits needs n tests and not 2^n."""

    def __init__(self) -> None:
        self.known: Case = {}
        self._reads: dict[int, list[int]] = {}
        self._truths: dict[tuple[int | None, ...], _Range] = {}

    def truth(self, expr: Expr) -> _Range:
        value = self._range(expr)
        return _either(value.low > 0 or value.high < 0, value.low == value.high == 0, value.bit)

    def _remembered_truth(self, term: Expr) -> _Range:
        """One test changes few of the terms of a long `&&` or `||`."""
        if (bits := self._reads.get(id(term))) is None:
            bits = self._reads[id(term)] = bits_read(term)
        if len(bits) > _FEW_BITS:
            return self.truth(term)
        key = id(term), *map(self.known.get, bits)
        return self._truths.get(key) or self._truths.setdefault(key, self.truth(term))

    def _range(self, expr: Expr) -> _Range:
        match expr:
            case Bit(index):
                value = self.known.get(index)
                return _Range(0, 1, index) if value is None else _Range(value, value)
            case Const(str() as text):
                return self._range(Const(int(text[::-1] or "0", 2)))
            case Const(int() as number):
                return _Range(number, number)
            case Apply("int", (operand,)):
                return self._range(operand)
            case Apply("bits", operands):
                digits, bit = self._digits(operands)
                low, high = (int("0" + digits.replace("?", value), 2) for value in "01")
                return _Range(low, high, bit)
            case Apply("popcount", (Apply("int", (Apply("bits", operands),)),)):
                digits, bit = self._digits(operands)
                return _Range(digits.count("1"), len(digits) - digits.count("0"), bit)
            case Apply("+", operands):
                return _sum([self._range(operand) for operand in operands])
            case Apply("!", (operand,)):
                inner = self.truth(operand)
                return _Range(1 - inner.high, 1 - inner.low, inner.bit)
            case Apply("&&" | "||" as operator, operands):
                parts = list(map(self._remembered_truth, operands))
                join = min if operator == "&&" else max
                bit = next((part.bit for part in parts if not part.is_exact), -1)
                return _Range(join(p.low for p in parts), join(p.high for p in parts), bit)
            case Apply("select", (condition, then, otherwise)):
                choice = self.truth(condition)
                if choice.is_exact:
                    return self._range(then if choice.low else otherwise)
                return _Range(-math.inf, math.inf, choice.bit)
            case Apply("==" | "!=" | "<" | "<=" | ">" | ">=" as operator, (left, right)):
                return _compared(operator, self._range(left), self._range(right))
        return self._exactly(expr)

    def _digits(self, operands: tuple[Expr, ...]) -> tuple[str, int]:
        """A bit string, last bit first, with `?` where it is open, and what the first `?` needs."""
        known = self.known.get
        values = [known(op.index, 2) if type(op) is Bit else self._digit(op) for op in operands]
        digits = bytes(values).translate(_DIGITS).decode()
        return digits[::-1], self.truth(operands[digits.rindex("?")]).bit if "?" in digits else -1

    def _digit(self, expr: Expr) -> int:
        found = self.truth(expr)
        return int(found.low) if found.is_exact else 2

    def _exactly(self, expr: Expr) -> _Range:
        read = bits_read(expr)
        if unknown := [bit for bit in read if bit not in self.known]:
            return _Range(-math.inf, math.inf, unknown[0])
        # Bits 0 and 1 of this evaluation hold the values 0 and 1.
        return self._range(Const(evaluate(rename_bits(expr, self.known), (0, 1))))


def _sum(parts: list[_Range]) -> _Range:
    bit = next((part.bit for part in reversed(parts) if not part.is_exact), -1)
    if any(part.high == math.inf for part in parts):
        return _Range(-math.inf, math.inf, bit)
    return _Range(sum(part.low for part in parts), sum(part.high for part in parts), bit)


def _compared(operator: str, left: _Range, right: _Range) -> _Range:
    bit = _wider(left, right).bit
    if operator in (">", ">="):
        left, right = right, left
    if operator in ("<", ">"):
        return _either(left.high < right.low, left.low >= right.high, bit)
    if operator in ("<=", ">="):
        return _either(left.high <= right.low, left.low > right.high, bit)
    apart = left.high < right.low or right.high < left.low
    same = left.is_exact and right.is_exact and not apart
    return _either(same, apart, bit) if operator == "==" else _either(apart, same, bit)


def _wider(left: _Range, right: _Range) -> _Range:
    return max(left, right, key=lambda side: side.high - side.low)
