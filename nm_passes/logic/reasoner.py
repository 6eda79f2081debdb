"""Decides questions on the function graph, by the cheapest method that settles them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from nm_passes.logic.effort import Effort, OutOfSteps
from nm_passes.logic.graph import AND, FALSE, INPUT, Graph
from nm_passes.logic.samples import Samples
from nm_passes.logic.sat import Solver
from nm_passes.logic.simulation import Assignment, exhaustion_steps, truth_tables

_QUICK_STEPS = 10_000
_SMALL_GRAPH = 100
_MERGE_STEPS = 20_000
_MOST_RARE_NODES = 24
_MOST_EXHAUSTED = 40


class Reasoner:
    """Its methods raise `OutOfSteps` or `OutOfTime` where they cannot tell: they never guess."""

    def __init__(self, graph: Graph, effort: Effort) -> None:
        self.graph = graph
        self.effort = effort
        self.samples = Samples(graph, effort)
        self._merged = {0: FALSE}
        self._distinct = [FALSE]
        self._by_value = {0: FALSE}
        self._indexed = self.samples.count

    @cached_property
    def solver(self) -> Solver:
        return Solver(self.graph, self.effort)

    def witness(self, *literals: int) -> Assignment | None:
        """An assignment that makes one of the literals true, or `None` if all are always false."""
        goals = [literal for literal in dict.fromkeys(literals) if literal != FALSE]
        if not goals:
            return None
        self.samples.reach(goals)
        for goal in goals:
            if seen := self.samples.value(goal):
                return self.samples.assignment(seen)
        if len(goals) == 1 and len(self.graph.nodes) > _SMALL_GRAPH:
            # The solver keeps its encoding, so a question with a local answer costs little.
            with suppress(OutOfSteps), self.effort.at_most(self._allowance(_QUICK_STEPS)):
                return self._first(goals)
        cone = self.graph.cone(goals)
        self.effort.spend(len(cone))
        variables = [2 * node for node in cone if self.graph.nodes[node][0] == INPUT]
        exhaustion = exhaustion_steps(len(cone), min(len(variables), _MOST_EXHAUSTED))
        if exhaustion > _QUICK_STEPS:
            with suppress(OutOfSteps), self.effort.at_most(min(exhaustion, self.effort.left / 2)):
                return self._search(goals, len(cone))
        if len(variables) >= _MOST_EXHAUSTED or exhaustion > self.effort.left:
            return self._first(self.merged(goals))
        for first, tables in truth_tables(self.graph, goals, variables, self.effort):
            for table in filter(None, tables):
                row = first + (table & -table).bit_length() - 1
                return frozenset([v for place, v in enumerate(variables) if row >> place & 1])
        return None

    def merged(self, literals: Sequence[int]) -> list[int]:
        """Equal literals, rebuilt so that inner nodes proved equal have become one."""
        graph, merged = self.graph, self._merged
        self.rare_assignments(literals)
        for node in graph.cone(literals, merged.__contains__):
            self.effort.spend(4)
            kind, a, b = graph.nodes[node]
            rebuilt = 2 * node
            if kind != INPUT:
                combine = graph.and_ if kind == AND else graph.xor
                rebuilt = combine(merged[a >> 1] ^ a & 1, merged[b >> 1] ^ b & 1)
            if rebuilt >> 1 not in merged:
                merged[rebuilt >> 1] = self._representative(rebuilt & ~1)
            merged[node] = merged[rebuilt >> 1] ^ rebuilt & 1
        return [merged[literal >> 1] ^ literal & 1 for literal in literals]

    def rare_assignments(self, literals: Sequence[int]) -> list[Assignment]:
        """Assignments that move inner nodes which no sample has moved. They join the samples."""
        samples, found, tries = self.samples, [], _MOST_RARE_NODES
        samples.reach(literals)
        for node in reversed(self.graph.cone(literals, self._merged.__contains__)):
            value = samples.value(2 * node)
            if tries and value in (0, samples.ones) and self.graph.nodes[node][0] == AND:
                tries -= 1
                with suppress(OutOfSteps), self.effort.at_most(self._allowance(_QUICK_STEPS)):
                    if (moving := self.solver.solve(2 * node ^ value & 1)) is not None:
                        samples.learn(moving, self.graph.support([2 * node]))
                        found.append(moving)
        return found

    def _allowance(self, steps: int) -> int:
        """Some steps of search, and enough to encode and simulate the graph first."""
        return steps + 10 * len(self.graph.nodes)

    def _search(self, goals: list[int], size: int) -> Assignment | None:
        with suppress(OutOfSteps), self.effort.at_most(_QUICK_STEPS + 100 * size):
            return self._first(goals)
        return self._first(self.merged(goals))

    def _first(self, goals: list[int]) -> Assignment | None:
        for goal in sorted(goals):
            if goal != FALSE:
                if (found := self.solver.solve(goal)) is not None:
                    return found
                self.solver.require(goal ^ 1)
        return None

    def _representative(self, literal: int) -> int:
        """An earlier literal that is proved equal, or else the same one."""
        flip = self.samples.value(literal) & 1
        literal ^= flip
        while (twin := self._twin(literal)) is not None:
            try:
                with self.effort.at_most(_MERGE_STEPS):
                    apart = self.solver.solve(literal, twin ^ 1)
                    if apart is None:
                        apart = self.solver.solve(literal ^ 1, twin)
            except OutOfSteps:
                break
            if apart is None:
                self.solver.require(literal, twin ^ 1)
                self.solver.require(literal ^ 1, twin)
                return twin ^ flip
            self.samples.learn(apart, self.graph.support([literal, twin]))
            if self._indexed == self.samples.count:
                break
        self._distinct.append(literal)
        self._by_value.setdefault(self.samples.value(literal), literal)
        return literal ^ flip

    def _twin(self, literal: int) -> int | None:
        if self._indexed != self.samples.count:
            self._indexed = self.samples.count
            self._by_value = {self.samples.value(seen): seen for seen in reversed(self._distinct)}
        return self._by_value.get(self.samples.value(literal))
