"""Backward rewriting: a phase as a polynomial, with each form replaced by what it is built from.

The newest forms go first, so terms that cancel for a local reason are gone before their operands
are opened. Over the variables alone the polynomial is canonical.
"""

from heapq import heappop, heappush

from nm_passes.logic import OutOfSteps
from nm_passes.verify.symbolic.angles import HALF, MASK
from nm_passes.verify.symbolic.forms import ONE, ZERO, Form, Forms
from nm_passes.verify.symbolic.phases import Phase

Monomial = frozenset[Form]
Polynomial = list[tuple[Monomial, int]]

_Rank = tuple[int, int, int, int, Form]

_NOTHING: Monomial = frozenset()
_HIGHEST_SIGN_DEGREE = 6
_MOST_COMPARED = 16
_MOST_MONOMIALS = 300_000


class Rewriting:
    """Afterwards the phase is `constant`, plus pi where `sign` is 1, plus the `leftover` products.

    Angles within `slack` of 0 or pi count as that, and `neglected` sums what that leaves out.
    """

    def __init__(self, phase: Phase, forms: Forms, slack: int = 0) -> None:
        self.constant = phase.constant
        self.sign = ZERO
        self.leftover: Polynomial = []
        self.neglected = 0
        self._forms = forms
        self._slack = slack
        self._ranks: dict[Form, _Rank] = {}
        self._buckets: dict[Form, dict[Monomial, int]] = {}
        self._queue: list[_Rank] = []
        self._by_newest: dict[int, list[Form]] = {}
        self._held = 0
        for form, angle in phase.terms.items():
            self._add(frozenset((form,)), angle)
        while self._queue:
            self._open(heappop(self._queue)[-1])
        self.constant &= MASK

    def _rank(self, form: Form) -> _Rank:
        """The least is opened first. A variable cannot be opened, so it comes last."""
        rank = self._ranks.get(form)
        if rank is None:
            newest = max(form)
            is_variable = len(form) == 1 and self._forms.definitions[newest] is None
            self._forms.hold(len(form))
            rank = self._ranks[form] = int(is_variable), -newest, -len(form), hash(form), form
            self._by_newest.setdefault(newest, []).append(form)
        return rank

    def _add(self, monomial: Monomial, angle: int) -> None:
        if not monomial:
            self.constant += angle
            return
        rank = min(map(self._rank, monomial))
        bucket = self._buckets.get(rank[-1])
        if bucket is None:
            bucket = self._buckets[rank[-1]] = {}
            heappush(self._queue, rank)
        self._held -= len(bucket)
        if total := bucket.pop(monomial, 0) + angle & MASK:
            bucket[monomial] = total
        self._held += len(bucket)

    def _open(self, form: Form) -> None:
        bucket, expansion = self._buckets.pop(form), self._expansion(form)
        if self._held > _MOST_MONOMIALS:
            raise OutOfSteps
        self._held -= len(bucket)
        for monomial, angle in bucket.items():
            self._forms.effort.spend((3 + len(monomial) // 2) * (len(expansion) + 1))
            if self._slack:
                angle = self._tidied(angle)
            if angle == HALF and (not expansion or len(monomial) > _HIGHEST_SIGN_DEGREE):
                self.sign ^= self._forms.conjunction(sorted(monomial, key=self._rank))
            elif angle and not expansion:
                self.leftover.append((monomial, angle))
            elif angle:
                others = monomial - {form}
                for factors, weight in expansion:
                    self._add(others | factors, angle * weight)

    def _tidied(self, angle: int) -> int:
        noise = (angle + self._slack) % HALF - self._slack
        if noise > self._slack:
            return angle
        self.neglected += abs(noise)
        return angle - noise & MASK

    def _nearest(self, form: Form) -> Form:
        """Its newest atom or, better, a waiting form with that atom which differs little from it.

        Long forms that are alike then cancel whole, and not an atom at a time.
        """
        newest = max(form)
        waiting = [
            other for other in self._by_newest[newest][-_MOST_COMPARED:] if other in self._buckets
        ]
        self._forms.effort.spend(len(waiting) * (1 + len(form) // 8))
        return min([frozenset((newest,)), *waiting], key=lambda other: len(other ^ form))

    def _expansion(self, form: Form) -> Polynomial:
        if len(form) > 1:
            part = self._nearest(form)
            rest = form ^ part
            return [(frozenset((part,)), 1), (frozenset((rest,)), 1), (frozenset((part, rest)), -2)]
        parts = self._forms.definitions[max(form)]
        if parts is None:
            return []
        p, q, r = map(_as_polynomial, parts)
        pq, total = _times(p, q), dict[Monomial, int]()
        for weight, product in (1, pq), (1, _times(p, r)), (1, _times(q, r)), (-2, _times(pq, r)):
            for monomial, count in product:
                total[monomial] = total.get(monomial, 0) + weight * count
        return [(monomial, count) for monomial, count in total.items() if count]


def _as_polynomial(form: Form) -> Polynomial:
    atoms = form - ONE
    plain = [(frozenset((atoms,)), 1)] if atoms else []
    return [(_NOTHING, 1), *[(monomial, -1) for monomial, _ in plain]] if 0 in form else plain


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    return [(a | b, m * n) for a, m in left for b, n in right]
