"""The exact distribution that a program without measurements leaves."""

from collections.abc import Mapping

from msgspec.structs import replace

from nm_core.diagnostics import error
from nm_core.ir import Wires
from nm_core.plugins.backend import Job, State
from nm_core.running.driver import Driver
from nm_core.semantics.outcomes import Outcomes

MOST_LISTED = 4096

_MOST_TEXT = 1 << 24
_MOST_HISTORIES = 1024
_MOST_IN_A_MIXTURE = 1 << 14


def final_probabilities(job: Job, driver: Driver) -> tuple[Mapping[str, float], bool]:
    """The likeliest basis states, first to last, and whether there are others."""
    most = max(min(MOST_LISTED, _MOST_TEXT // max(job.width, 1)), 1)

    def divide(state: State, wires: Wires, weight: float) -> Outcomes:
        found = state.likeliest(wires, _MOST_IN_A_MIXTURE + 1)
        # A list that is cut short in one history would be understated in the sum.
        if len(found) > _MOST_IN_A_MIXTURE:
            raise error("exec.too-mixed", job.entry.routine.span)
        return replace(found, weights=found.weights / found.weights.sum() * weight)

    wires = tuple(range(job.width))
    parts: list[Outcomes] = []
    for path, state in driver.ends(1, divide):
        pure = path.weight == 1
        parts.append(
            state.likeliest(wires, most + 1) if pure else divide(state, wires, path.weight)
        )
        del state
        if len(parts) > _MOST_HISTORIES:
            raise error("exec.too-mixed", job.entry.routine.span)
    total = Outcomes.joined(parts).merged()
    order = (-total.weights).argsort(kind="stable")[:most]
    listed = Outcomes(total.packed[order], total.width, total.weights[order])
    return dict(zip(listed.strings(), listed.weights.tolist(), strict=True)), len(total) > most
