"""Offers the `statevector` backend. numba is imported only when a run starts."""

from nm_core import Backend, hookimpl
from nm_core.diagnostics import phrase
from nm_core.plugins.backend import Estimate, Job, Refusal
from nm_core.running.entanglement import expected_axes
from nm_core.running.limits import memory_refusal, width_refusal
from nm_core.running.survey import expected_branches

# Loading the kernels takes longer than this, but only once in a process.
_SECONDS_TO_START = 0.02
_SECONDS_A_GATE = 5e-6
_SECONDS_A_BRANCH = 3e-4
_SECONDS_AN_AMPLITUDE = 1e-10


def bytes_needed(job: Job, axes: int, tables: int = 0) -> int:
    """The amplitudes, and a bit for each in every table, of which Python fills 30 in 32."""
    amplitudes = (8 if job.precision == "single" else 16) << axes
    return amplitudes + (tables << axes) // 7


def assess(job: Job) -> Estimate | Refusal:
    if refusal := width_refusal(job, job.profile.statevector_qubits):
        return refusal
    axes = expected_axes(job)
    if refusal := memory_refusal(job, axes, bytes_needed(job, axes)):
        return refusal
    gates = job.entry.routine.budget.operations
    branch = _SECONDS_A_BRANCH + gates * (_SECONDS_A_GATE + _SECONDS_AN_AMPLITUDE * 2**axes)
    reason = phrase("exec.suits-statevector", axes=axes, qubits=job.width)
    return Estimate(_SECONDS_TO_START + branch * expected_branches(job), reason)


@hookimpl
def nm_backend() -> list[Backend]:
    start = "nm_backend_statevector.state:Statevector"
    return [Backend(name="statevector", assess=assess, start=start, options=("threads",))]
