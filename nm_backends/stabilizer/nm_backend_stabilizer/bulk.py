"""Hands a whole circuit to Stim, which samples all its shots in one call."""

from collections.abc import Sequence

import numpy as np
import stim
from numpy.typing import NDArray

from nm_backend_stabilizer.affine import AffineSpace
from nm_backend_stabilizer.feedback import only_pauli_feedback
from nm_backend_stabilizer.translate import script_lines
from nm_core.ir import Assert, Entry, bits_read
from nm_core.plugins.backend import Job
from nm_core.running.gathering import Gathering
from nm_core.running.limits import check_result_size
from nm_core.running.pace import Pace
from nm_core.running.script import Step, script_of
from nm_core.semantics.outcomes import Outcomes

_FEW_SHOTS = 1 << 14
_BATCH_BYTES = 1 << 25
_BATCH_WORK = 1 << 36
"""Operations times shots: about a second."""
_LONG_TABLEAU_WORK = 10**11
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
    sampler = circuit.compile_sampler(
        seed=int(random.integers(1 << 63)), reference_sample=_paced_reference(job, steps, circuit)
    )

    def batch(shots: int) -> Outcomes:
        rows = sampler.sample(shots, bit_packed=True)
        return Outcomes(rows, width, np.ones(shots, dtype=np.int64)).columns(columns)

    if job.shots > _FEW_SHOTS:
        probes = batch(_PROBES).packed
        space = AffineSpace(probes[0], probes ^ probes[0], len(columns))
        check_result_size(job, min(job.shots, 1 << space.rank), len(wanted))
        if 1 << space.rank <= job.shots:
            return space.sample(job.shots, random)
    by_memory = _BATCH_BYTES * 8 // max(width, job.width, 1)
    size = max(min(by_memory, _BATCH_WORK // max(routine.budget.operations, 1)), _PROBES)
    found, pace = Gathering(job), Pace(job)
    for done in range(0, job.shots, size):
        pace.advance(done / job.shots)
        found.add(batch(min(size, job.shots - done)))
    return found.joined()


def _paced_reference(
    job: Job, steps: Sequence[Step], circuit: stim.Circuit
) -> NDArray[np.bool_] | None:
    """The one shot that Stim takes on a tableau, where that could take too long for one call.

    Each step that measures may have to transpose the tableau.
    """
    if len(steps) * job.width**2 < _LONG_TABLEAU_WORK:
        return None
    simulator, pace = stim.TableauSimulator(seed=0), Pace(job)
    size = len(circuit) // len(steps) + 1
    for start in range(0, len(circuit), size):
        pace.advance(start / len(circuit))
        simulator.do_circuit(circuit[start : start + size])
    return np.array(simulator.current_measurement_record(), dtype=np.bool_)


def _bits(entry: Entry) -> range:
    return range(entry.routine.bit_count)


def _wanted_bits(entry: Entry, steps: Sequence[Step]) -> set[int]:
    if entry.result is None or any(type(step) is Assert for step in steps):
        return set(_bits(entry))
    return set(bits_read(entry.collect.row if entry.collect else entry.result))
