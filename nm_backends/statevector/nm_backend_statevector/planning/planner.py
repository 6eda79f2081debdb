"""Takes a unitary body, and leaves in a layout the actions that the dense engine must do."""

from collections.abc import Callable

from nm_backend_statevector.actions import Op, Rounds
from nm_backend_statevector.matrices import (
    power,
)
from nm_backend_statevector.planning.layout import Layout
from nm_backend_statevector.planning.ops import to_ops
from nm_backend_statevector.planning.routing import Router
from nm_core.ir import Body, Gate, Repeat, budget_of
from nm_core.running.outline import outline

_MOST_ACTIONS = 1 << 17
_GATES_A_REPORT = 1 << 14
_PATIENCE = 32
_CHEAP_AXES = 16


_Part = tuple[list[Op], complex] | Repeat


class Planner:
    def __init__(
        self,
        layout: Layout,
        drain: Callable[[int], object],
        spend: Callable[[int], None] = lambda ops: None,
    ) -> None:
        """`drain` executes and clears the layout's actions, given the gates planned so far.

        `spend` hears of each list of ops before it is planned, and may raise to stop there.
        """
        self.layout = layout
        self._drain = drain
        self._spend = spend
        self._planned = self._drained = 0
        self._depth = 0
        self._router = Router(layout)

    def plan(self, body: Body) -> None:
        """Afterwards only a lone wire can have a turn that leaves the basis."""
        for part in outline(body):
            planned = self._planned + _gates_in(part)
            self._part(self._prepared(part, may_swap=True))
            self._planned = planned
            self._drain_if_due()
        layout = self.layout
        layout.tidy()
        while waiting := [wire for wire in layout.turns if _is_unreadable(layout, wire)]:
            layout.deliver(waiting[0])
            layout.tidy()

    def _prepared(self, part: list[Gate] | Repeat, may_swap: bool) -> _Part:
        return part if isinstance(part, Repeat) else to_ops(part, self.layout.slots, may_swap)

    def _part(self, part: _Part) -> None:
        if isinstance(part, Repeat):
            self._repeat(part)
        else:
            self._spend(len(part[0]))
            self.layout.phase *= part[1]
            self._router.take(list(part[0]), repeated=self._depth > 0)

    def _drain_if_due(self) -> None:
        """When the actions grow too many to keep or, if there are none, to show progress."""
        waiting, gates = len(self.layout.actions), self._planned - self._drained
        if waiting > _MOST_ACTIONS or (not waiting and gates > _GATES_A_REPORT):
            self._drained = self._planned
            self._drain(self._planned)

    def _repeat(self, repeat: Repeat) -> None:
        """Plans rounds until the layout is as it once was. All the rest go the same way."""
        layout = self.layout
        parts = [self._prepared(part, may_swap=False) for part in outline(repeat.body)]
        if len(parts) == 1 and not isinstance(parts[0], Repeat) and repeat.count > _PATIENCE:
            parts = [(self._without_bystanders(parts[0][0], repeat.count), parts[0][1])]
        if parts and not isinstance(parts[0], Repeat):
            self._router.expect_rounds(parts[0][0])
        layout.tidy()
        done, gates = 0, budget_of(repeat.body).gates
        while done < repeat.count:
            if done > _PATIENCE:
                self._stop_turning()
            # Ever longer stretches find a cycle of any length, as in Brent's method.
            most = min(max(min(done // 2, _MOST_ACTIONS // max(gates, 1)), 1), repeat.count - done)
            taken = self._rounds(parts, most, repeat.count - done)
            done += taken
            if not self._depth:
                self._planned += taken * gates
                self._drain_if_due()

    def _rounds(self, parts: list[_Part], most: int, left: int) -> int:
        """Plans up to `most` rounds, and if they make a cycle, as many cycles as are `left`."""
        layout = self.layout
        before, start, phase, layout.phase = (
            layout.signature(),
            len(layout.actions),
            layout.phase,
            1,
        )
        self._depth += 1
        for taken in range(1, most + 1):
            for part in parts:
                self._part(part)
            layout.tidy()
            if layout.signature() == before:
                cycles = left // taken
                layout.actions[start:] = [Rounds(cycles, layout.actions[start:])]
                layout.phase, most = (layout.phase / abs(layout.phase)) ** cycles, cycles * taken
                break
        self._depth -= 1
        layout.phase *= phase
        return most

    def _without_bystanders(self, ops: list[Op], count: int) -> list[Op]:
        """A wire that meets no other in a round takes all its turns at once."""
        joined = {wire for controls, target, _ in ops if controls for wire in (*controls, target)}
        for _, target, matrix in ops:
            if target not in joined:
                self.layout.turn(target, power(matrix, count))
        return [op for op in ops if op[1] in joined]

    def _stop_turning(self) -> None:
        """A lone wire that each round turns further would have every round planned."""
        layout = self.layout
        turning = [w for w in layout.turns if layout.is_lone(w) and not layout.is_sharp(w)]
        for wire in turning if layout.tables.axes + len(turning) <= _CHEAP_AXES else ():
            layout.deliver(wire)


def _gates_in(part: list[Gate] | Repeat) -> int:
    return budget_of((part,)).gates if isinstance(part, Repeat) else len(part)


def _is_unreadable(layout: Layout, wire: int) -> bool:
    return not (layout.is_lone(wire) or layout.is_sharp(wire))
