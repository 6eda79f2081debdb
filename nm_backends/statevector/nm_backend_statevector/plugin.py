"""Offers the `statevector` backend. numba is imported only when a run starts."""

from nm_core import Backend, hookimpl
from nm_core.diagnostics import phrase
from nm_core.plugins.backend import Estimate, Job, Refusal
from nm_core.running.entanglement import expected_axes
from nm_core.running.limits import memory_refusal, width_refusal
from nm_core.running.survey import expected_branches

NM_API = 1

# Loading the kernels takes longer than this, but only once in a process.
_SECONDS_TO_START = 0.02
_SECONDS_A_GATE = 7e-6
_SECONDS_A_MEASUREMENT = 5e-5
_SECONDS_AN_AMPLITUDE = 1e-10
_SECONDS_A_NUMPY_STEP = 3e-5
_SECONDS_A_NUMPY_AMPLITUDE = 2e-9

_WIDEST_BATCH = 14
_FEWEST_BATCHED = 8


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
    if batching_pays(job):
        return Estimate(_batched_seconds(job), phrase("exec.suits-batching", qubits=job.width))
    reason = phrase("exec.suits-statevector", axes=axes, qubits=job.width)
    return Estimate(_driven_seconds(job, axes), reason)


def batching_pays(job: Job) -> bool:
    """Whether to take all the histories of measurements together, and not one by one."""
    if job.width > _WIDEST_BATCH or expected_branches(job) < _FEWEST_BATCHED:
        return False
    return _batched_seconds(job) < _driven_seconds(job, job.width)


def _driven_seconds(job: Job, axes: int) -> float:
    budget = job.entry.routine.budget
    branch = (budget.measurements + budget.resets) * _SECONDS_A_MEASUREMENT
    branch += budget.gates * _SECONDS_AN_AMPLITUDE * (1 << axes)
    return _SECONDS_TO_START + budget.gates * _SECONDS_A_GATE + branch * expected_branches(job)


def _batched_seconds(job: Job) -> float:
    step = _SECONDS_A_NUMPY_AMPLITUDE * (expected_branches(job) << job.width)
    return job.entry.routine.budget.operations * (_SECONDS_A_NUMPY_STEP + step)


@hookimpl
def nm_backend() -> list[Backend]:
    statevector = Backend(
        name="statevector",
        assess=assess,
        start="nm_backend_statevector.state:Statevector",
        sample="nm_backend_statevector.batched:sample_histories",
        options=("threads",),
    )
    return [statevector]
