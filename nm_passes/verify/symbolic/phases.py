"""Sums of angles, each counted where a form is 1, and their reduction to a single sign."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from itertools import accumulate

from nm_passes.verify.symbolic.angles import BITS, HALF, MASK, QUARTER, TURN
from nm_passes.verify.symbolic.forms import ONE, ZERO, Form, Forms

Settle = Callable[[Form], Form | None]
"""Gives `ZERO` or `ONE` for a form that is to be taken as that constant, else `None`."""

_FEW_SUBSETS, _MOST_SUBSETS = 64, 1 << 16
_HELD_PER_PRODUCT = 8


class Phase:
    """No key of `terms` is empty or holds the constant, and no angle there is zero."""

    __slots__ = ("constant", "terms")

    def __init__(self, terms: Iterable[tuple[Form, int]] = (), constant: int = 0) -> None:
        self.terms: dict[Form, int] = {}
        self.constant = constant
        for form, angle in terms:
            self.add(form, angle)

    def add(self, form: Form, angle: int) -> None:
        if 0 in form:
            self.constant += angle
            form, angle = form - ONE, -angle
        if form:
            if total := self.terms.get(form, 0) + angle & MASK:
                self.terms[form] = total
            else:
                self.terms.pop(form, None)


def simplicity(form: Form) -> tuple[int, int, int]:
    """A sort key that is the same for a circuit and its mirror image."""
    return len(form), max(form, default=0), hash(form)


def as_sign(phase: Phase, forms: Forms, settle: Settle) -> tuple[int, Form] | None:
    """A multiple c of pi / 2 and a form g such that the phase is c + pi g, if there are any."""
    fine = [angle for angle in phase.terms.values() if angle != HALF]
    if len(fine) > 3 or any(angle & (QUARTER - 1) for angle in fine):
        ones = forms.sample()
        sampled = sum([angle for form, angle in phase.terms.items() if len(form & ones) & 1])
        if (phase.constant + sampled) & (QUARTER - 1) or not _finest_may_cancel(phase, settle):
            return None
        # Few terms of each weight are the digits of numbers. Many are parities of a few forms.
        if len(fine) > 3 * len({angle & -angle for angle in fine}):
            phase = as_products(phase, forms, _FEW_SUBSETS + 2 * len(fine))
    found = by_columns(phase, forms, settle)
    return found if found and not found[0] & (QUARTER - 1) else None


def _finest_may_cancel(phase: Phase, settle: Settle) -> bool:
    weight = min([angle & -angle for angle in phase.terms.values()])
    total: set[int] = set()
    for form, angle in phase.terms.items():
        if angle & weight:
            total ^= form
    return not total or settle(frozenset(total)) is not None


def by_columns(phase: Phase, forms: Forms, settle: Settle) -> tuple[int, Form] | None:
    """Adds the terms as binary numbers, from the finest digit up.

    Each digit of the total below pi must be constant, and `settle` is asked about each in turn.
    """
    columns = _Columns(phase)
    constant = phase.constant
    while columns.levels:
        weight, digits, borrowed = columns.lowest()
        constant += borrowed
        if not digits:
            continue
        total = ZERO
        for digit in digits:
            total ^= digit
        forms.effort.spend(3 * len(digits) + len(total) * len(digits) // 16)
        value = total if total <= ONE else settle(total)
        if value is None:
            return None
        # The last digit is the others' parity, or its negation: together they make 1 or carry it.
        *others, last = digits
        if value:
            constant += weight
        else:
            constant += columns.add(last, 2 * weight)
        running = others[0] if others else ZERO
        for a, b in zip(others[1::2], [*others[2::2], ZERO], strict=False):
            forms.effort.spend(6 + len(running) // 4)
            if weight == QUARTER:
                columns.sign = forms.majority(running, a, b, columns.sign)
            else:
                constant += columns.add(forms.majority(running, a, b), 2 * weight)
            running ^= a ^ b
    return constant & MASK, columns.sign


class _Columns:
    """Terms filed by the lowest binary digit of their angle."""

    def __init__(self, phase: Phase) -> None:
        self.levels: list[int] = []
        self._angles: dict[Form, int] = {}
        self._filed: dict[int, list[Form]] = {}
        signs: set[int] = set()
        for form, angle in phase.terms.items():
            if angle == HALF:
                signs ^= form
            else:
                self._file(form, angle)
        self.sign = frozenset(signs)

    def add(self, form: Form, angle: int) -> int:
        """Returns the constant part, which it does not keep."""
        constant = 0
        if 0 in form:
            constant, form, angle = angle, form - ONE, -angle
        angle = self._angles.pop(form, 0) + angle & MASK
        if angle == HALF:
            self.sign ^= form
        elif angle and form:
            self._file(form, angle)
        return constant

    def _file(self, form: Form, angle: int) -> None:
        self._angles[form] = angle
        level = (angle & -angle).bit_length() - 1
        if level not in self._filed:
            self._filed[level] = []
            heappush(self.levels, level)
        self._filed[level].append(form)

    def lowest(self) -> tuple[int, list[Form], int]:
        """Takes out a column: its weight, its digits, and the constant that negations leave."""
        level = heappop(self.levels)
        weight, digits, constant = 1 << level, [], 0
        # By age, so that digits which cancel for a local reason are added one after another.
        for form in sorted(self._filed.pop(level), key=lambda f: (max(f), len(f), hash(f))):
            angle = self._angles.get(form, 0)
            if angle & weight:
                # A run of ones is cheaper as one negative digit and a carry.
                digit = -weight if angle & weight << 1 else weight
                digits.append(form | ONE if digit < 0 else form)
                constant += min(digit, 0)
                if angle == digit & MASK:
                    del self._angles[form]
                else:
                    self.add(form, -digit)
        return weight, digits, constant


def as_products(phase: Phase, forms: Forms, most: int = _MOST_SUBSETS) -> Phase:
    """The same phase with each XOR of other terms multiplied out, so that equal sums look alike.

    One that would give more than `most` products stays whole.
    """
    basis, combinations = spanning(sorted(phase.terms, key=simplicity), forms)
    result = Phase(constant=phase.constant)
    parities = []
    for form, combination in combinations.items():
        angle = phase.terms[form]
        depth = BITS + 1 - (angle & -angle).bit_length()
        if _has_more_subsets(len(combination), depth, most):
            result.add(form, angle)
        else:
            parities.append((combination, angle))
    for monomial, angle in multiplied_out(parities, forms).items():
        result.add(forms.conjunction([basis[index] for index in monomial]), angle)
    return result


def _has_more_subsets(size: int, largest: int, count: int) -> bool:
    totals = accumulate(math.comb(size, k) for k in range(1, min(size, largest) + 1))
    return size >= count.bit_length() and any(total > count for total in totals)


def spanning(
    candidates: Iterable[Form], forms: Forms
) -> tuple[list[Form], dict[Form, tuple[int, ...]]]:
    """The first of some forms that span them all, and each as an XOR of those, by index."""
    basis: list[Form] = []
    pivots: dict[int, tuple[Form, frozenset[int]]] = {}
    combinations = {}
    for form in candidates:
        rest, used = form, ZERO
        while rest and (row := pivots.get(max(rest))):
            forms.effort.spend(1 + len(rest) // 8)
            rest, used = rest ^ row[0], used ^ row[1]
        if rest:
            pivots[max(rest)] = rest, used | {len(basis)}
            used = frozenset((len(basis),))
            basis.append(form)
        combinations[form] = tuple(sorted(used))
    return basis, combinations


def multiplied_out(
    parities: Iterable[tuple[tuple[int, ...], int]], forms: Forms
) -> dict[tuple[int, ...], int]:
    """Angles on parities of variables as angles on products, by x ^ y = x + y - 2xy."""
    products: dict[tuple[int, ...], int] = defaultdict(int)
    waiting: dict[int, dict[tuple[tuple[int, ...], tuple[int, ...]], int]] = {}
    firsts: list[int] = []

    def put(monomial: tuple[int, ...], parity: tuple[int, ...], angle: int) -> None:
        if len(parity) == 1:
            products[monomial + parity] += angle
            return
        if parity[0] not in waiting:
            waiting[parity[0]] = defaultdict(int)
            heappush(firsts, parity[0])
        waiting[parity[0]][monomial, parity] += angle

    for parity, angle in parities:
        put((), parity, angle)
    while firsts:
        batch = waiting.pop(heappop(firsts))
        forms.effort.spend(3 * len(batch))
        forms.hold(0, passing=_HELD_PER_PRODUCT * (len(products) + 3 * len(batch)))
        for (monomial, parity), angle in batch.items():
            if angle & MASK:
                put(monomial, parity[:1], angle)
                put(monomial, parity[1:], angle)
                put(monomial + parity[:1], parity[1:], -2 * angle % TURN)
    return {monomial: angle & MASK for monomial, angle in products.items() if angle & MASK}
