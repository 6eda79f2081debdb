"""Plans the start of a job without running it, to learn of a state that cannot fit."""

from contextlib import suppress

from nm_backend_statevector.planning.layout import Layout
from nm_backend_statevector.planning.planner import Planner
from nm_core.ir import Measure, Reset
from nm_core.plugins.backend import Job
from nm_core.running.script import Branch, Unitary, script_of
from nm_core.running.survey import SPREADING, Targets, gates_with_few_rounds

_ROUNDS = 4
_FEW_GATES = 5000
_MOST_GATES = 200_000
_FEW_SPREAD = 12
_TABLE_AXES = 10
"""Tables over more axes than this would be the work of the run itself."""


class _Enough(Exception):
    pass


def least_axes(job: Job) -> int:
    """The axes that a run is sure to reach. It errs low where finding out would take long."""
    routine = job.entry.routine
    gates = gates_with_few_rounds(routine, _ROUNDS)
    if gates > _MOST_GATES or routine.budget.conditions + routine.budget.resets > _FEW_GATES:
        return 0
    if gates > _FEW_GATES and len(Targets(SPREADING).of(routine.body)) <= _FEW_SPREAD:
        return 0
    most, left = 0, 2 * gates + _FEW_GATES

    def admit(axes: int, tables: int) -> None:
        nonlocal most
        most = max(most, axes)
        if tables and axes > _TABLE_AXES:
            raise _Enough

    def spend(ops: int) -> None:
        nonlocal left
        if (left := left - ops) < 0:
            raise _Enough

    layout = Layout(admit)
    with suppress(_Enough):
        for step in script_of(routine):
            if isinstance(step, Measure | Reset | Branch):
                break
            if isinstance(step, Unitary):
                Planner(layout, lambda _: layout.actions.clear(), spend).plan(step.body)
    return most
