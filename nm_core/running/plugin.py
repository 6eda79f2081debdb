"""Offers the `reference` backend."""

from nm_core import Backend, hookimpl
from nm_core.diagnostics import phrase
from nm_core.plugins.backend import Estimate, Job, Refusal
from nm_core.running.limits import dense_refusal
from nm_core.running.survey import expected_branches

NM_API = 1

_COPIES = 3  # The state, and the temporaries of one gate.
_SECONDS_A_GATE = 15e-6
_SECONDS_AN_AMPLITUDE = 3e-9


def assess(job: Job) -> Estimate | Refusal:
    if refusal := dense_refusal(job, job.width, 16 * _COPIES):
        return refusal
    steps = job.entry.routine.budget.operations * expected_branches(job)
    seconds = steps * (_SECONDS_A_GATE + _SECONDS_AN_AMPLITUDE * 2**job.width)
    return Estimate(seconds, phrase("exec.suits-reference", qubits=job.width))


@hookimpl
def nm_backend() -> list[Backend]:
    start = "nm_core.running.reference:ReferenceState"
    return [Backend(name="reference", assess=assess, start=start)]
