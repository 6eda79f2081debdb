"""The backend `aer`. Qiskit is imported only when a run starts."""

import nm_core as nm
from nm_core import ir

NM_API = 1

MOST_CONDITION_BITS = 8


def assess(job: nm.Job) -> nm.Estimate | nm.Refusal:
    routine, options = job.entry.routine, job.options
    is_dense = options.get("method", "automatic") in ("automatic", "statevector")
    is_local = options.get("device", "CPU") == "CPU" and not options.get("blocking_enable")
    needed = (8 if job.precision == "single" else 16) << job.width
    if is_dense and is_local and "executor" not in options and needed > job.memory:
        return nm.Refusal(f"{job.width} qubits do not fit: try method=matrix_product_state")
    for op in (op for part in ir.reachable([routine]) for op in ir.walk(part.body)):
        if isinstance(op, ir.If) and len(ir.bits_read(op.condition)) > MOST_CONDITION_BITS:
            return nm.Refusal(f"a condition reads more than {MOST_CONDITION_BITS} bits")
    return nm.Estimate(seconds=routine.budget.gates * 2.0 ** min(job.width, 50) * 1e-9)


@nm.hookimpl
def nm_backend() -> list[nm.Backend]:
    # `options=None` lets every option through, for Aer to judge.
    return [nm.Backend(name="aer", assess=assess, sample="nm_aer.sampling:sample", options=None)]
