"""A few qubits with many histories of measurements: each history is a column of one matrix.

The driver would spend its time in Python, once for each history. This needs NumPy alone.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from nm_backend_statevector.plugin import batching_pays
from nm_core.ir import Expr, Measure, Reset, bits_read
from nm_core.plugins.backend import Job
from nm_core.running.limits import check_result_size
from nm_core.running.script import Branch, Skip, Step, Unitary, script_of
from nm_core.semantics.dense import Amplitudes, basis_state, evolve
from nm_core.semantics.operators import evaluate
from nm_core.semantics.outcomes import NEGLIGIBLE, Bits, Outcomes

_MOST_AMPLITUDES = 1 << 19


class _Batch(Struct):
    position: int
    states: Amplitudes
    bits: Bits
    shots: NDArray[np.int64]
    resumes: NDArray[np.int64]
    """For each history, the step at which it is next due. It sits out the arms it did not take."""
    measured: int = 0
    """How many wires of the present step are done."""

    def pick(self, chosen: NDArray[np.intp]) -> "_Batch":
        rest = self.bits[chosen], self.shots[chosen], self.resumes[chosen]
        return _Batch(self.position, self.states.take(chosen, axis=1), *rest, self.measured)


def sample_histories(job: Job, random: np.random.Generator) -> Outcomes | None:
    if not batching_pays(job):
        return None
    steps = script_of(job.entry.routine)
    last = max((i + _reach(s) for i, s in enumerate(steps) if type(s) is not Measure), default=0)
    bits = np.zeros((1, job.entry.routine.bit_count), dtype=np.uint8)
    pending = [
        _Batch(0, basis_state(job.width)[:, None], bits, np.array([job.shots]), np.array([0]))
    ]
    parts: list[Outcomes] = []
    rows = finished = 0
    while pending:
        batch = pending.pop()
        if batch.states.size > _MOST_AMPLITUDES:
            pending += map(batch.pick, np.array_split(np.arange(len(batch.shots)), 2))
        elif batch.position < last:
            pending.append(_take(steps[batch.position], batch, random))
        else:
            parts.append(_final_bits(steps[last:], batch, random))
            rows, finished = rows + len(parts[-1]), finished + batch.shots.sum()
            check_result_size(job, rows // 8, bits.size)
            job.monitor.advance(finished / job.shots)
    return Outcomes.joined(parts)


def _reach(step: Step) -> int:
    return 1 + (step.length if isinstance(step, Branch | Skip) else 0)


def _take(step: Step, batch: _Batch, random: np.random.Generator) -> _Batch:
    due = np.flatnonzero(batch.resumes <= batch.position)
    batch.position += 1
    if not len(due):
        batch.measured = 0
        return batch
    match step:
        case Unitary():
            batch.states[:, due] = evolve(batch.states.take(due, axis=1), step.body)
        case Skip():
            batch.resumes[due] = batch.position + step.length
        case Branch():
            failing = due[~_holds(step.condition, batch.bits[due])]
            batch.resumes[failing] = batch.position + step.length
        case Measure() | Reset():
            bits = step.bits if isinstance(step, Measure) else [None] * len(step.wires)
            if batch.measured < len(bits):
                batch = _measured(step.wires[batch.measured], bits[batch.measured], batch, random)
            # One wire at a time, so that a batch never more than doubles.
            batch.measured = (batch.measured + 1) % max(len(bits), 1)
            batch.position -= batch.measured > 0
    return batch


def _holds(condition: Expr, bits: Bits) -> NDArray[np.bool_]:
    # The column of zeros is for a condition that reads nothing.
    read = np.packbits(np.pad(bits[:, bits_read(condition)], [(0, 0), (0, 1)]), axis=1)
    keys = np.ascontiguousarray(read).view(f"V{read.shape[1]}").ravel()
    _, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return np.array([bool(evaluate(condition, bits[row].tobytes())) for row in examples])[kinds]


def _measured(wire: int, bit: int | None, batch: _Batch, random: np.random.Generator) -> _Batch:
    """Without a bit, the wire is reset."""

    def halves(states: Amplitudes) -> Amplitudes:
        return states.reshape(-1, 2, 1 << wire, states.shape[1])

    due = np.flatnonzero(batch.resumes < batch.position)
    weights = (np.abs(halves(batch.states)) ** 2).sum(axis=(0, 2))[:, due]
    weights[weights < NEGLIGIBLE] = 0
    ones = random.binomial(batch.shots[due], weights[1] / weights.sum(axis=0))
    shots = np.stack([batch.shots[due] - ones, ones])
    values, among = np.nonzero(shots)
    idle = np.flatnonzero(batch.resumes >= batch.position)
    after, count = batch.pick(np.concatenate([due[among], idle])), len(among)
    after.shots[:count] = shots[values, among]
    kept = (np.arange(2)[:, None] == values) / np.sqrt(weights[values, among])
    changed = halves(after.states)[..., :count]
    changed *= kept[:, None, :]
    if bit is not None:
        after.bits[:count, bit] = values
    else:
        changed[:, 0] += changed[:, 1]
        changed[:, 1] = 0
    return after


def _final_bits(steps: Sequence[Step], batch: _Batch, random: np.random.Generator) -> Outcomes:
    weights = np.abs(batch.states.T) ** 2
    # In rising order, so that what rounding leaves over falls to an outcome that can happen.
    order = weights.argsort(axis=1, kind="stable")
    weights = np.take_along_axis(weights, order, axis=1)
    counts = random.multinomial(batch.shots, weights / weights.sum(axis=1, keepdims=True))
    histories, places = np.nonzero(counts)
    bits, indices = batch.bits[histories], order[histories, places]
    for step in steps:
        assert type(step) is Measure
        for wire, bit in zip(step.wires, step.bits, strict=True):
            bits[:, bit] = indices >> wire & 1
    return Outcomes.from_bits(bits, counts[histories, places]).merged()
