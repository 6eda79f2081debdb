"""A quick count of the qubits that a dense simulator would have to give an axis."""

from collections.abc import Iterable

from nm_core.gates import GATES
from nm_core.ir import Gate, If, Measure, Operation, Reset
from nm_core.plugins.backend import Job
from nm_core.running.survey import SPREADING, Targets
from nm_core.semantics.flatten import flatten

_FEW = 12
_MOST_GATES = 20_000
_NEGLIGIBLE = 1e-9


def expected_axes(job: Job) -> int:
    """It errs low, since a refusal rests on it. The simulator checks again before it allocates."""
    body = job.entry.routine.body
    spread = len(Targets(SPREADING).of(body))
    if spread <= _FEW or 32 << spread <= job.memory:
        return spread
    return len(_entangled(flatten(body)))


def _entangled(leaves: Iterable[Operation]) -> set[int]:
    """The wires that steer others while they are in superposition.

    Each wire is followed alone, as if no gate on several wires ever fired. The target of a cheap
    Toffoli is then back in a basis state before anything reads it, and does not count.
    """
    alone: dict[int, tuple[complex, complex]] = {}
    varying: set[int] = set()
    steering: set[int] = set()
    phased: set[int] = set()
    measured: set[int] = set()

    def blurred(wires: Iterable[int]) -> set[int]:
        return {w for w in wires if w in alone and min(map(abs, alone[w])) > _NEGLIGIBLE}

    for count, op in enumerate(leaves):
        # A measured wire gives its axis back, once something depends on the outcome.
        reused = type(op) is Gate and not measured.isdisjoint(op.targets)
        if count == _MOST_GATES or reused or isinstance(op, Reset | If):
            return steering
        if type(op) is Measure:
            measured.update(op.wires)
        if type(op) is not Gate or not op.targets:
            continue
        wires = (*op.controls, *op.targets)
        if len(wires) == 1:
            (a, b), (c, d) = op.matrix
            zero, one = alone.get(wires[0], (1, 0))
            alone[wires[0]] = a * zero + b * one, c * zero + d * one
        elif GATES[op.name].diagonal:
            if len(blurred(wires) | varying.intersection(wires)) > 1:
                phased |= blurred(wires)
        elif op.name in ("RXX", "RYY"):
            steering.update(wires)
        elif (controls := blurred(op.controls)) or not varying.isdisjoint(op.controls):
            steering |= controls
            varying.update(wires)
    return steering | blurred(phased | varying)
