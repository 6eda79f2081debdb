"""Offers the `stabilizer` backend. Stim is imported only when a run starts."""

from nm_backend_stabilizer.feedback import only_pauli_feedback
from nm_core import Backend, hookimpl
from nm_core.diagnostics import phrase
from nm_core.gates import spelling
from nm_core.plugins.backend import Estimate, Job, Refusal
from nm_core.running.limits import memory_refusal, width_refusal
from nm_core.running.survey import expected_branches, non_clifford

NM_API = 1

_SECONDS_A_GATE = 1e-6
_SECONDS_A_BRANCH = 2e-4
_SECONDS_A_TABLEAU_BYTE = 1e-9


def assess(job: Job) -> Estimate | Refusal:
    routine = job.entry.routine
    if kind := non_clifford(routine):
        name, angles, controls = kind
        arguments = f"({', '.join(f'{angle:g}' for angle in angles)})" if angles else ""
        return Refusal(phrase("exec.not-clifford", gate=spelling(name, controls) + arguments))
    # A tableau takes half of this, and Stim copies it.
    tableau_bytes = job.width**2
    too_wide = width_refusal(job, job.profile.stabilizer_qubits)
    if refusal := too_wide or memory_refusal(job, job.width, tableau_bytes):
        return refusal
    seconds = routine.budget.operations * _SECONDS_A_GATE + tableau_bytes * _SECONDS_A_TABLEAU_BYTE
    if only_pauli_feedback(routine):
        return Estimate(seconds, phrase("exec.suits-stabilizer"), unbeatable=True)
    branched = (seconds + _SECONDS_A_BRANCH) * expected_branches(job)
    return Estimate(branched, phrase("exec.suits-stabilizer"))


@hookimpl
def nm_backend() -> list[Backend]:
    start = "nm_backend_stabilizer.state:TableauState"
    sample = "nm_backend_stabilizer.bulk:sample_circuit"
    return [Backend(name="stabilizer", assess=assess, start=start, sample=sample)]
