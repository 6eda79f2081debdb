"""A few qubits with many histories of measurements: each history is a column of one matrix.

The driver would spend its time in Python, once for each history. This needs NumPy alone.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from nm_core.ir import Expr, Measure, Reset, bits_read
from nm_core.plugins.backend import Job
from nm_core.running.blocks import Evolution
from nm_core.running.gathering import Gathering
from nm_core.running.pace import Pace
from nm_core.running.script import Branch, Skip, Step, Unitary, script_of
from nm_core.semantics.dense import Amplitudes, basis_state
from nm_core.semantics.operators import evaluate
from nm_core.semantics.outcomes import Bits, Outcomes, steadied

_MOST_AMPLITUDES = 1 << 17
_MOST_BITS = 1 << 25


class _Batch(Struct):
    states: Amplitudes
    bits: Bits
    shots: NDArray[np.int64]
    resumes: NDArray[np.int64]
    """For each history, the step at which it is next due. It sits out the arms it did not take."""
    position: int = 0
    measured: int = 0
    """How many wires of the present step are done."""
    share: float = 1
    """Of the work on each later step."""

    @property
    def is_full(self) -> bool:
        too_large = self.states.size > _MOST_AMPLITUDES or self.bits.size > _MOST_BITS
        return too_large and len(self.shots) > 1

    def pick(self, chosen: NDArray[np.intp], share: float = 1) -> "_Batch":
        columns = self.states.take(chosen, axis=1)
        rows = self.bits[chosen], self.shots[chosen], self.resumes[chosen]
        return _Batch(columns, *rows, self.position, self.measured, self.share * share)


def sample_together(job: Job, random: np.random.Generator) -> Outcomes:
    steps = script_of(job.entry.routine)
    last = max((i + _reach(s) for i, s in enumerate(steps) if type(s) is not Measure), default=0)
    bits = np.zeros((1, job.entry.routine.bit_count), dtype=np.uint8)
    pending = [_Batch(basis_state(job.width)[:, None], bits, np.array([job.shots]), np.array([0]))]
    evolution, found, pace, done = Evolution(job), Gathering(job), Pace(job), 0.0
    while pending:
        batch = pending.pop()
        if batch.is_full:
            halves = np.array_split(np.arange(len(batch.shots)), 2)
            pending += [batch.pick(half, 0.5) for half in halves]
        elif (position := batch.position) < last:
            pending.append(batch := _take(steps[position], batch, evolution, random))
            done += batch.share * (batch.position - position) / last
            pace.advance(min(done, 1))
        else:
            found.add(_final_bits(steps[last:], batch, random))
    return found.joined()


def _reach(step: Step) -> int:
    return 1 + (step.length if isinstance(step, Branch | Skip) else 0)


def _take(step: Step, batch: _Batch, evolution: Evolution, random: np.random.Generator) -> _Batch:
    (due,) = (batch.resumes <= batch.position).nonzero()
    match step if len(due) else None:
        case Unitary(body):
            everyone = len(due) == len(batch.shots)
            states = batch.states if everyone else batch.states.take(due, axis=1)
            evolution.apply(states, body)
            if not everyone:
                batch.states[:, due] = states
        case Skip(length):
            batch.resumes[due] = batch.position + 1 + length
        case Branch(condition, length):
            batch.resumes[due[~_holds(condition, batch.bits, due)]] = batch.position + 1 + length
        case Measure(wires) | Reset(wires) if wires:
            # One wire at a time, so that a batch never more than doubles.
            bit = step.bits[batch.measured] if isinstance(step, Measure) else None
            batch = _measured(wires[batch.measured], bit, batch, due, random)
            if batch.measured + 1 < len(wires):
                batch.measured += 1
                return batch
    batch.position, batch.measured = batch.position + 1, 0
    return batch


def _holds(condition: Expr, bits: Bits, due: NDArray[np.intp]) -> NDArray[np.bool_]:
    """It is evaluated once for each different value of the bits that it reads."""
    if not (read := bits_read(condition)):
        return np.full(len(due), bool(evaluate(condition, ())))
    packed = np.ascontiguousarray(np.packbits(bits[due[:, None], read], axis=1))
    keys = packed.view(f"V{packed.shape[1]}" if len(read) > 8 else np.uint8).ravel()
    _, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return np.array([bool(evaluate(condition, bits[row].data)) for row in due[examples]])[kinds]


def _measured(
    wire: int, bit: int | None, batch: _Batch, due: NDArray[np.intp], random: np.random.Generator
) -> _Batch:
    """Without a bit, the wire is reset. A history that has both outcomes gets a second column."""

    def halves(states: Amplitudes) -> Amplitudes:
        return states.reshape(-1, 2, 1 << wire, states.shape[1])

    parts = halves(batch.states.view(np.float64))
    squares = np.einsum("abcd,abcd->bd", parts, parts)
    weights = (squares[:, ::2] + squares[:, 1::2])[:, due]
    shots, chances = batch.shots[due], steadied(weights)
    ones = random.binomial(shots, chances[1] / (chances[0] + chances[1]))
    values = (ones == shots).astype(np.intp)
    norms = np.where(values, weights[1], weights[0])
    (split,) = ((ones > 0) & (ones < shots)).nonzero()
    if len(split):
        count = len(batch.shots)
        batch = batch.pick(np.concatenate([np.arange(count), due[split]]))
        batch.shots[due[split]] -= ones[split]
        batch.shots[count:] = ones[split]
        due = np.concatenate([due, np.arange(count, len(batch.shots))])
        values = np.concatenate([values, np.ones_like(split)])
        norms = np.concatenate([norms, weights[1, split]])
    scales = np.ones((2, len(batch.shots)))
    scales[values, due], scales[1 - values, due] = norms**-0.5, 0
    states = halves(batch.states)
    states *= scales[:, None]
    if bit is not None:
        batch.bits[due, bit] = values
    else:
        flipped = due[values == 1]
        states[..., flipped] = states[:, ::-1][..., flipped]
    return batch


def _final_bits(steps: Sequence[Step], batch: _Batch, random: np.random.Generator) -> Outcomes:
    weights = steadied(np.abs(batch.states.T) ** 2)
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
    return Outcomes.from_bits(bits, counts[histories, places])
