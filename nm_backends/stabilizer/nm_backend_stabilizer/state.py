"""The slower route: one tableau for each history of measurements, for any feedback at all."""

from collections.abc import Sequence
from copy import copy

import numpy as np
import stim

from nm_backend_stabilizer.affine import AffineSpace
from nm_backend_stabilizer.translate import unitary_lines
from nm_core.ir import Body, Wires
from nm_core.plugins.backend import Job
from nm_core.running.limits import check_result_size
from nm_core.semantics.outcomes import Outcomes

_MOST_KEPT = 1 << 14


class TableauState:
    def __init__(self, job: Job) -> None:
        self._job = job
        # Each body is kept beside its circuit, so that its `id` stays its own.
        self._circuits: dict[int, tuple[Body, stim.Circuit]] = {}
        self._simulator = stim.TableauSimulator(seed=0)
        self._simulator.set_num_qubits(job.width)

    @property
    def nbytes(self) -> int:
        return self._job.width**2 // 2

    def apply(self, body: Body) -> None:
        if id(body) not in self._circuits:
            if len(self._circuits) >= _MOST_KEPT:
                self._circuits.clear()
            self._circuits[id(body)] = body, stim.Circuit("\n".join(unitary_lines(body)))
        self._simulator.do_circuit(self._circuits[id(body)][1])

    def sample(self, wires: Wires, shots: int, random: np.random.Generator) -> Outcomes:
        space = self._outcomes(wires)
        check_result_size(self._job, min(shots, 1 << space.rank), len(wires))
        return space.sample(shots, random)

    def likeliest(self, wires: Wires, most: int) -> Outcomes:
        return self._outcomes(wires).first(most)

    def collapse(self, wires: Wires, values: Sequence[int]) -> None:
        for wire, value in zip(wires, values, strict=True):
            self._simulator.postselect_z(wire, desired_value=bool(value))

    def copy(self) -> "TableauState":
        twin = copy(self)
        twin._simulator = self._simulator.copy(seed=0)
        return twin

    def _outcomes(self, wires: Wires) -> AffineSpace:
        if len(wires) == 1:
            expectation = self._simulator.peek_z(wires[0])
            offset = np.array([expectation < 0], dtype=np.uint8)
            return AffineSpace(offset, np.ones((int(expectation == 0), 1), dtype=np.uint8), 1)
        # A stabiliser flips the wires whose Z it anticommutes with, which the inverse lists.
        z_to_x = self._simulator.current_inverse_tableau().to_numpy(bit_packed=True)[2]
        flips = np.unpackbits(z_to_x[list(wires)], axis=1, bitorder="little").T
        one_outcome = np.array(self._simulator.copy(seed=0).measure_many(*wires), dtype=np.uint8)
        offset = np.packbits(one_outcome, bitorder="little")
        return AffineSpace(offset, np.packbits(flips, axis=1, bitorder="little"), len(wires))
