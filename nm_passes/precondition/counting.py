"""Counts exactly the inputs on which a function is 1. Each method counts, or gives up."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from nm_passes.logic import AND, INPUT, TRUE, XOR, Effort, Function, Graph, OutOfSteps, Solver
from nm_passes.logic.simulation import exhaustion_steps, truth_tables
from nm_passes.precondition.diagrams import Diagram, deepest_first, interleaved
from nm_passes.precondition.linear import in_own_basis
from nm_passes.precondition.polynomials import Expansion, summands
from nm_passes.precondition.quadratic import quadratic_bias

HALF = Fraction(1, 2)
_QUICK_STEPS = 5_000
_MOST_SPLITS = 6
_MOST_EXHAUSTED = 48


def count_ones(function: Function, effort: Effort) -> int:
    """For a function with one output. Raises `OutOfSteps` if no method counts it in time."""
    (output,) = function.outputs
    return int(Counting(function.graph, effort).density(output) * (1 << len(function.inputs)))


class Counting:
    """A literal's density is the share of all inputs on which it is true."""

    def __init__(self, graph: Graph, effort: Effort) -> None:
        self.graph = graph
        self.effort = effort

    def density(self, literal: int, splits: int = _MOST_SPLITS) -> Fraction:
        if literal <= TRUE:
            return Fraction(literal)
        if self.graph.nodes[literal >> 1][0] == INPUT:
            return HALF
        size = len(self.graph.cone([literal]))
        self.effort.spend(2 * size)
        variables = self.graph.support([literal])
        # Half as much again allows for the table's being made in blocks.
        exhaustion = exhaustion_steps(size, min(len(variables), _MOST_EXHAUSTED)) * 1.5
        if exhaustion <= min(_QUICK_STEPS, 20 * size):
            return self.by_table(literal, variables)
        if splits and (found := self._by_simplifying(literal, splits - 1)) is not None:
            return found
        if len(variables) >= _MOST_EXHAUSTED or exhaustion > self.effort.left:
            return self._by_trying(literal, variables)
        spare = min(exhaustion, (self.effort.left - exhaustion) / 2)
        with suppress(OutOfSteps), self.effort.at_most(spare):
            return self._by_trying(literal, variables)
        return self.by_table(literal, variables)

    def _by_simplifying(self, literal: int, splits: int) -> Fraction | None:
        if (found := self.by_parts(literal, splits)) is not None:
            return found
        rebased = None
        with suppress(OutOfSteps), self.effort.at_most(self.effort.left / 8):
            rebased = in_own_basis(self.graph, literal, self.effort)
        return rebased and Counting(rebased[0], self.effort).density(rebased[1], splits)

    def _by_trying(self, literal: int, variables: list[int]) -> Fraction:
        steps = self.effort.left
        for share, method in self._attempts(literal, variables):
            with suppress(OutOfSteps), self.effort.at_most(steps * share):
                return method()
        raise OutOfSteps

    def _attempts(
        self, literal: int, variables: list[int]
    ) -> Iterator[tuple[float, Callable[[], Fraction]]]:
        """A short try of each method comes first, so that one which cannot work delays none."""
        graph, diagrams = self.graph, []
        by_polynomial = partial(self.by_polynomial, literal)
        by_enumeration = partial(self.by_enumeration, literal, variables)
        yield 0.002, by_polynomial
        orders = interleaved(graph, literal), deepest_first(graph, literal), variables
        for order in dict.fromkeys(map(tuple, orders)):
            diagrams.append(Diagram(graph, literal, order, self.effort))
            yield 0.015, diagrams[-1].density
        yield 0.015, by_enumeration
        yield 0.2, by_polynomial
        furthest = max(diagrams, key=lambda diagram: diagram.progress)
        yield 0.55, furthest.density
        yield 0.18, by_enumeration

    def by_table(self, literal: int, variables: Sequence[int]) -> Fraction:
        blocks = truth_tables(self.graph, [literal], variables, self.effort)
        return Fraction(sum(table.bit_count() for _, (table,) in blocks), 1 << len(variables))

    def by_parts(self, literal: int, splits: int) -> Fraction | None:
        """Over parts that share no variable, an AND's densities and an XOR's biases multiply."""
        graph, is_sum = self.graph, self.graph.nodes[literal >> 1][0] == XOR
        terms = summands(graph, literal, self.effort) if is_sum else self._factors(literal & ~1)
        groups = self._independent(terms)
        if len(groups) == 1:
            return None
        product, counted = Fraction(1), True
        for group in sorted(groups, key=len):
            try:
                part = self.density(graph.parity(group) if is_sum else graph.all(group), splits)
            except OutOfSteps:
                counted = False
                continue
            self.effort.spend(4 + product.denominator.bit_length() // 2000)
            product *= 1 - 2 * part if is_sum else part
            if not product:
                break
        if product and not counted:
            raise OutOfSteps
        density = (1 - product) / 2 if is_sum else product
        return 1 - density if literal & 1 else density

    def by_polynomial(self, literal: int) -> Fraction:
        polynomial = Expansion(self.graph, self.effort).of(literal)
        multiplied = frozenset().union(*(m for m in polynomial if len(m) > 1))
        if any(len(monomial) == 1 and not monomial <= multiplied for monomial in polynomial):
            return HALF
        if any(len(monomial) > 2 for monomial in polynomial):
            raise OutOfSteps
        return (1 - quadratic_bias(polynomial, self.effort)) / 2

    def by_enumeration(self, literal: int, variables: Sequence[int]) -> Fraction:
        """Lists the inputs with each value in turn, until those with one value run out."""
        self.effort.spend(_QUICK_STEPS)
        solver, listed = Solver(self.graph, self.effort), 0
        while True:
            for value in 1, 0:
                if (found := solver.solve(literal ^ value ^ 1)) is None:
                    share = Fraction(listed, 1 << len(variables))
                    return share if value else 1 - share
                self.effort.spend(len(variables))
                solver.require(*[variable ^ (variable in found) for variable in variables])
            listed += 1

    def _factors(self, literal: int) -> list[int]:
        factors, seen, pending = [], set(), [literal]
        while pending:
            if (part := pending.pop()) not in seen:
                seen.add(part)
                kind, a, b = self.graph.nodes[part >> 1]
                if kind == AND and not part & 1:
                    pending += b, a
                else:
                    factors.append(part)
        return factors

    def _independent(self, terms: list[int]) -> list[list[int]]:
        """The terms in groups, no two of which share a variable."""
        leaders: dict[int, int] = {}

        def leader(node: int) -> int:
            while leaders[node] != node:
                leaders[node] = node = leaders[leaders[node]]
            return node

        for node in self.graph.cone(terms):
            leaders[node] = node
            kind, a, b = self.graph.nodes[node]
            if kind != INPUT:
                leaders[leader(b >> 1)] = leaders[node] = leader(a >> 1)
        groups: dict[int, list[int]] = {}
        for term in terms:
            groups.setdefault(leader(term >> 1), []).append(term)
        return list(groups.values())
