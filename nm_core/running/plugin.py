"""Offers the `reference` backend."""

from nm_core import Backend, hookimpl
from nm_core.diagnostics import phrase
from nm_core.plugins.backend import Estimate, Job, Refusal
from nm_core.running import costs
from nm_core.running.deferral import without_branches
from nm_core.running.limits import memory_refusal, width_refusal

NM_API = 1

_COPIES = 4  # The state, a spare one, and the temporaries of one gate.


def assess(job: Job) -> Estimate | Refusal:
    too_wide = width_refusal(job, job.profile.statevector_qubits)
    if refusal := too_wide or memory_refusal(job, job.width, 16 * _COPIES << job.width):
        return refusal
    job = without_branches(job)
    seconds = min(costs.one_by_one(job), costs.batched(job))
    reason = phrase("exec.suits-reference", qubits=job.width)
    return Estimate(seconds, reason, unbeatable=seconds < costs.LOADING_KERNELS, instead=job)


@hookimpl
def nm_backend() -> list[Backend]:
    start = "nm_core.running.reference:ReferenceState"
    sample = "nm_core.running.reference:sample_histories"
    return [Backend(name="reference", assess=assess, start=start, sample=sample)]
