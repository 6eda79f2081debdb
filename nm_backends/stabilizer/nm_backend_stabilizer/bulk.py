"""Hands a whole circuit to Stim, which samples all its shots in one call."""

from collections.abc import Sequence

import numpy as np
import stim

from nm_backend_stabilizer.affine import AffineSpace
from nm_backend_stabilizer.feedback import only_pauli_feedback
from nm_backend_stabilizer.translate import script_lines
from nm_core.ir import Assert, Entry, bits_read
from nm_core.plugins.backend import Job
from nm_core.running.limits import check_result_size
from nm_core.running.script import Step, script_of
from nm_core.semantics.outcomes import Outcomes

_FEW_SHOTS = 1 << 14
_BATCH_BYTES = 1 << 25
# This many shots span a space of up to 30 dimensions, but for a chance below 2^-220.
_PROBES = 256


def sample_circuit(job: Job, random: np.random.Generator) -> Outcomes | None:
    routine = job.entry.routine
    if not only_pauli_feedback(routine):
        return None
    steps = script_of(routine)
    lines, records = script_lines(steps)
    circuit = stim.Circuit("\n".join(lines))
    wanted, blank = _wanted_bits(job.entry, steps), circuit.num_measurements
    columns = [records.get(bit, blank) if bit in wanted else blank for bit in _bits(job.entry)]
    if blank in columns:
        # A last record, which is always 0, stands for every bit that is unmeasured or unwanted.
        circuit.append("MPAD", [0])
    width = blank + (blank in columns)
    sampler = circuit.compile_sampler(seed=int(random.integers(1 << 63)))

    def batch(shots: int) -> Outcomes:
        rows = sampler.sample(shots, bit_packed=True)
        return Outcomes(rows, width, np.ones(shots, dtype=np.int64)).columns(columns)

    if job.shots > _FEW_SHOTS:
        probes = batch(_PROBES).packed
        space = AffineSpace(probes[0], probes ^ probes[0], len(columns))
        check_result_size(job, min(job.shots, 1 << space.rank), len(wanted))
        if 1 << space.rank <= job.shots:
            return space.sample(job.shots, random)
    size = max(_BATCH_BYTES * 8 // max(width, job.width, 1), _PROBES)
    parts = []
    for done in range(0, job.shots, size):
        job.monitor.advance(done / job.shots)
        parts.append(batch(min(size, job.shots - done)))
    return Outcomes.joined(parts)


def _bits(entry: Entry) -> range:
    return range(entry.routine.bit_count)


def _wanted_bits(entry: Entry, steps: Sequence[Step]) -> set[int]:
    if entry.result is None or any(type(step) is Assert for step in steps):
        return set(_bits(entry))
    return set(bits_read(entry.collect.row if entry.collect else entry.result))
