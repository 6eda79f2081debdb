"""The cost of a program, and of each of its routines."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from nm_core import Program
from nm_core.ir import Call, Operation, Repeat, Routine, Within, blocks, reachable
from nm_passes.estimating.counts import GateCounter
from nm_passes.estimating.depth import DepthGauge
from nm_passes.stack import deep_stack
from nm_passes.subject import find_routine

T_GATES_IN_A_TOFFOLI = 7


class Cost(msgspec.Struct, frozen=True, rename="camel"):
    """Of one call of a routine, with all that it calls."""

    name: str
    calls: int
    """How often the routine that was asked about runs it."""
    qubits: int
    gates: int
    toffoli_count: int
    t_count: int
    rotation_count: int
    two_qubit_count: int
    measurements: int
    depth: int


class Estimation(msgspec.Struct, frozen=True):
    total: Cost
    routines: tuple[Cost, ...]
    """Callers before callees, and then the routines that are not called."""

    def to_json(self) -> dict[str, object]:
        totals = msgspec.to_builtins(self.total)
        name, _ = totals.pop("name"), totals.pop("calls")
        return {"routine": name, **totals, "routines": msgspec.to_builtins(self.routines)}


def estimate(program: Program, routine: str | None = None) -> Estimation:
    """The cost of `main`, or of a routine or test by name. Both arms of a branch count."""
    module = program.module
    top = find_routine(module, routine)
    counter, gauge = GateCounter(), DepthGauge()
    calls = _calls(top)

    def cost(of: Routine) -> Cost:
        counts = counter.of_routine(of, spare=of in calls and of.width < top.width)
        return Cost(
            name=of.name,
            calls=calls[of],
            qubits=of.width,
            gates=of.budget.gates,
            toffoli_count=counts.toffolis,
            t_count=counts.t_gates + T_GATES_IN_A_TOFFOLI * counts.toffolis,
            rotation_count=counts.rotations,
            two_qubit_count=counts.two_qubit_gates,
            measurements=of.budget.measurements,
            depth=gauge.of_routine(of),
        )

    listed = dict.fromkeys([*calls, *(reachable(module.roots) if routine is None else ())])
    with deep_stack():
        costs = tuple(map(cost, listed))
    return Estimation(costs[0], costs)


def _calls(top: Routine) -> Counter[Routine]:
    calls = Counter(dict.fromkeys(reversed(list(reachable([top]))), 0))
    calls[top] = 1
    for routine in calls:
        pending: list[tuple[Iterable[Operation], int]] = [(routine.body, calls[routine])]
        while pending and routine.callees:
            body, times = pending.pop()
            for op in body:
                if type(op) is Call:
                    calls[op.routine] += times
                elif type(op) is Within:
                    pending += (op.compute, 2 * times), (op.body, times)
                else:
                    count = op.count if type(op) is Repeat else 1
                    pending += [(inner, times * count) for inner in blocks(op)]
    return calls
