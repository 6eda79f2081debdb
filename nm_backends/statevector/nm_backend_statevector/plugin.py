"""Offers the `statevector` backend. numba is imported only when a run starts."""

import math
from typing import TYPE_CHECKING

from nm_backend_statevector.discarding import with_outputs_discarded
from nm_core import Backend, hookimpl
from nm_core.diagnostics import phrase
from nm_core.plugins.backend import Estimate, Job, Refusal
from nm_core.running import costs
from nm_core.running.deferral import without_branches
from nm_core.running.limits import memory_refusal, width_refusal
from nm_core.running.survey import expected_branches, gates_with_few_rounds

if TYPE_CHECKING:
    from numpy.random import Generator

    from nm_core.semantics.outcomes import Outcomes

NM_API = 1

_SECONDS_A_GATE = 7e-6
_SECONDS_AN_AMPLITUDE = 1e-10
_ROUNDS_PLANNED = 32
_WIDEST_DEFERRED = 22
"""Past this width, the axes that a measurement frees are worth more than one shared history."""


def bytes_needed(job: Job, axes: int, tables: int = 0) -> int:
    """The amplitudes, and a bit for each in every table, of which Python fills 30 in 32."""
    amplitudes = (8 if job.precision == "single" else 16) << axes
    return amplitudes + (tables << axes) // 7


def assess(job: Job) -> Estimate | Refusal:
    if refusal := width_refusal(job, job.profile.statevector_qubits):
        return refusal
    job = with_outputs_discarded(job)
    if bytes_needed(job, job.width) > job.memory:
        from nm_backend_statevector.rehearsal import least_axes

        axes = least_axes(job)
        if refusal := memory_refusal(job, axes, bytes_needed(job, axes)):
            return refusal
    elif job.width <= _WIDEST_DEFERRED:
        job = without_branches(job)
    return Estimate(_seconds(job), phrase("exec.suits-statevector", qubits=job.width), instead=job)


def sample_histories(job: Job, random: "Generator") -> "Outcomes | None":
    """Few qubits with many histories have no use for the kernels."""
    from nm_core.running.batched import sample_together

    batched = costs.batched(job)
    pays = batched < math.inf and batched < _seconds(job)
    return sample_together(job, random) if pays else None


def _seconds(job: Job) -> float:
    """As if every qubit took an axis, so that a backend that is sure to manage goes first."""
    budget = job.entry.routine.budget
    history = (budget.measurements + budget.resets) * costs.A_FORK
    history += budget.gates * _SECONDS_AN_AMPLITUDE * (1 << min(job.width, 64))
    planning = gates_with_few_rounds(job.entry.routine, _ROUNDS_PLANNED) * _SECONDS_A_GATE
    return costs.LOADING_KERNELS + planning + history * expected_branches(job)


@hookimpl
def nm_backend() -> list[Backend]:
    statevector = Backend(
        name="statevector",
        assess=assess,
        start="nm_backend_statevector.state:Statevector",
        sample=sample_histories,
        options=("threads",),
    )
    return [statevector]
