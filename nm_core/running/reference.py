"""The `reference` backend: one plain NumPy array, with an axis for every wire."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from numpy.typing import NDArray

from nm_core.ir import Body, Wires
from nm_core.plugins.backend import Job
from nm_core.running import costs
from nm_core.running.batched import sample_together
from nm_core.running.blocks import Evolution
from nm_core.semantics.dense import basis_state
from nm_core.semantics.outcomes import Outcomes, draw, largest


def sample_histories(job: Job, random: np.random.Generator) -> Outcomes | None:
    return sample_together(job, random) if costs.batched(job) < costs.one_by_one(job) else None


class ReferenceState:
    """Always in double precision."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._evolution = Evolution(job)
        self.amplitudes = basis_state(job.width)

    @property
    def nbytes(self) -> int:
        return self.amplitudes.nbytes

    def apply(self, body: Body) -> None:
        self._evolution.apply(self.amplitudes, body)

    def sample(self, wires: Wires, shots: int, random: np.random.Generator) -> Outcomes:
        indices, counts = draw(self._marginal(wires), shots, random)
        return Outcomes.from_indices(indices, len(wires), counts)

    def likeliest(self, wires: Wires, most: int) -> Outcomes:
        probabilities = self._marginal(wires)
        indices = largest(probabilities, most)
        return Outcomes.from_indices(indices, len(wires), probabilities[indices])

    def collapse(self, wires: Wires, values: Sequence[int]) -> None:
        for wire, value in zip(wires, values, strict=True):
            self.amplitudes.reshape(-1, 2, 1 << wire)[:, 1 - value] = 0
        self.amplitudes /= np.linalg.norm(self.amplitudes)

    def copy(self) -> "ReferenceState":
        twin = copy(self)
        twin.amplitudes = self.amplitudes.copy()
        return twin

    def _marginal(self, wires: Wires) -> NDArray[np.float64]:
        """Bit i of an index is the value of `wires[i]`."""
        width = self._job.width
        probabilities = (np.abs(self.amplitudes) ** 2).reshape((2,) * width)
        kept = [width - 1 - wire for wire in reversed(wires)]
        moved = probabilities.transpose(*kept, *[a for a in range(width) if a not in kept])
        marginal: NDArray[np.float64] = moved.reshape(1 << len(wires), -1).sum(axis=1)
        return marginal
