"""Incremental SAT on the function graph, within an allowance."""

import signal
import sys
import time
import weakref

from nm_passes.logic.effort import Effort, OutOfSteps
from nm_passes.logic.graph import AND, INPUT, Graph
from nm_passes.logic.simulation import Assignment

_STEPS_PER_CONFLICT = 40
_STEPS_PER_NODE = 6
_FIRST_SLICE = 100
_LONGEST_SLICE = 20_000
_LONGEST_SLICE_SECONDS = 0.1
_MOST_NODES = 1_000_000


class Solver:
    """Encodes each node when a question first reaches it, and keeps what it has learnt."""

    def __init__(self, graph: Graph, effort: Effort) -> None:
        from pysat.solvers import Cadical195, pysolvers

        self._interruption: type[Exception] = pysolvers.error
        self._graph = graph
        self._effort = effort
        self._solver = Cadical195(bootstrap_with=[[-1]])
        # Left to the interpreter's shutdown, PySAT's destructor prints a traceback.
        weakref.finalize(self, self._solver.delete)
        self._variables = {0: 1}
        self._inputs: list[tuple[int, int]] = []

    def solve(self, *literals: int) -> Assignment | None:
        """An assignment that makes all the literals true, or `None` if there is none."""
        self._encode(literals)
        assumptions = [self._signed(literal) for literal in literals]
        solver, conflicts = self._solver, _FIRST_SLICE
        self._effort.spend(_STEPS_PER_CONFLICT)
        # CaDiCaL cannot be interrupted, so it works in slices, with the clock read between them.
        while True:
            started, before = time.monotonic(), solver.accum_stats()["conflicts"]
            solver.conf_budget(conflicts)
            answer = self._solve_slice(assumptions)
            used = solver.accum_stats()["conflicts"] - before
            if answer is not None:
                self._effort.spent += used * _STEPS_PER_CONFLICT
                return self._model() if answer else None
            self._effort.spend(conflicts * (_STEPS_PER_CONFLICT + len(self._variables) // 50))
            slow = time.monotonic() - started > _LONGEST_SLICE_SECONDS
            if self._effort.deadline is not None and slow:
                conflicts = max(conflicts // 2, _FIRST_SLICE)
            else:
                conflicts = min(conflicts * 2, _LONGEST_SLICE)

    def require(self, *literals: int) -> None:
        """From now on, at least one of these literals is true."""
        self._encode(literals)
        self._solver.add_clause([self._signed(literal) for literal in literals])

    def _solve_slice(self, assumptions: list[int]) -> bool | None:
        try:
            answer: bool | None = self._solver.solve_limited(assumptions)
        except self._interruption:
            # PySAT jumps out of its own handler for Ctrl-C, and leaves the signal blocked.
            signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
            if sys.platform != "win32":
                signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
            raise KeyboardInterrupt from None
        return answer

    def _model(self) -> Assignment:
        self._effort.spent += len(self._variables) // 8
        model = self._solver.get_model()
        known = len(model)
        return frozenset([lit for lit, var in self._inputs if var <= known and model[var - 1] > 0])

    def _signed(self, literal: int) -> int:
        variable = self._variables[literal >> 1]
        return -variable if literal & 1 else variable

    def _encode(self, literals: tuple[int, ...]) -> None:
        variables, add = self._variables, self._solver.add_clause
        fresh = self._graph.cone(literals, variables.__contains__)
        if len(variables) + len(fresh) > _MOST_NODES:
            raise OutOfSteps
        for node in fresh:
            self._effort.spend(_STEPS_PER_NODE)
            kind, left, right = self._graph.nodes[node]
            out = variables[node] = len(variables) + 1
            if kind == INPUT:
                self._inputs.append((2 * node, out))
                continue
            a, b = self._signed(left), self._signed(right)
            if kind == AND:
                add((-out, a)), add((-out, b)), add((out, -a, -b))
            else:
                add((-out, a, b)), add((-out, -a, -b)), add((out, -a, b)), add((out, a, -b))
