"""The exact distribution that a program without measurements leaves."""

from collections.abc import Mapping

from msgspec.structs import replace

from nm_core.diagnostics import error
from nm_core.ir import Wires
from nm_core.plugins.backend import Job, State
from nm_core.running.driver import Driver
from nm_core.running.gathering import Gathering
from nm_core.semantics.outcomes import Outcomes

MOST_LISTED = 4096

_MOST_TEXT = 1 << 24
_MOST_HISTORIES = 1024
_MOST_IN_A_MIXTURE = 1 << 14


def final_probabilities(job: Job, driver: Driver) -> tuple[Mapping[str, float], bool]:
    """The likeliest basis states, first to last, and whether there are others."""
    most = max(min(MOST_LISTED, _MOST_TEXT // max(job.width, 1)), 1)
    histories = 1

    def shares(state: State, wires: Wires, weight: float) -> Outcomes:
        found = state.likeliest(wires, _MOST_IN_A_MIXTURE + 1)
        # A list that is cut short in one history would be understated in the sum.
        if len(found) > _MOST_IN_A_MIXTURE:
            raise error("exec.too-mixed", job.entry.routine.span)
        return replace(found, weights=found.weights / found.weights.sum() * weight)

    def divide(state: State, wires: Wires, weight: float) -> Outcomes:
        nonlocal histories
        found = shares(state, wires, weight)
        histories += len(found) - 1
        if histories > _MOST_HISTORIES:
            raise error("exec.too-mixed", job.entry.routine.span)
        return found

    wires = tuple(range(job.width))
    parts = Gathering(job)
    for path, state in driver.ends(1, divide):
        pure = histories == 1
        parts.add(state.likeliest(wires, most + 1) if pure else shares(state, wires, path.weight))
        del state
    total = parts.joined().merged()
    listed = total.heaviest(most)
    return dict(zip(listed.strings(), listed.weights.tolist(), strict=True)), len(total) > most
