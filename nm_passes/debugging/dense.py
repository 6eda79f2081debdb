"""The debugger's state as one array, for a narrow circuit that has entangled much."""

import math
from random import Random

import numpy as np

from nm_core.ir import Gate, Register
from nm_core.semantics.dense import Amplitudes, apply_gate
from nm_core.semantics.gf2 import to_bits
from nm_core.semantics.outcomes import largest
from nm_passes.debugging.factors import CERTAIN, MOST_TERMS, Factor, Term
from nm_passes.debugging.sparse import SparseState
from nm_passes.logic import Effort

_AMPLITUDES_IN_A_STEP = 100


class DenseState:
    def __init__(self, sparse: SparseState, effort: Effort) -> None:
        self._effort = effort
        self._registers = sparse.registers
        settled = sum(
            bit << wire for wire, bit in enumerate(sparse.bits) if wire not in sparse.groups
        )
        indices, values = np.array([settled]), np.array([sparse.factor])
        for group in dict.fromkeys(sparse.groups.values()):
            places = group.places.items()
            own = [sum(1 << wire for wire, bit in places if key & bit) for key in group.amplitudes]
            indices = np.add.outer(indices, own).ravel()
            values = np.multiply.outer(values, list(group.amplitudes.values())).ravel()
        self._amplitudes: Amplitudes = np.zeros(1 << len(sparse.bits), dtype=np.complex128)
        self._amplitudes[indices] = values

    def apply(self, gate: Gate) -> None:
        self._spend(passes=1)
        apply_gate(self._amplitudes, gate)

    def value(self, wire: int) -> int | None:
        return next((bit for bit in (0, 1) if self._norm_where(wire, bit ^ 1) < CERTAIN), None)

    def phase(self) -> complex | None:
        self._spend(passes=1)
        large = self._amplitudes[np.abs(self._amplitudes) > CERTAIN]
        return complex(large[0]) if len(large) == 1 else None

    def measure(self, wire: int, random: Random) -> int:
        bit = int(random.random() < self._norm_where(wire, 1) ** 2)
        self._amplitudes /= self._norm_where(wire, bit)
        self._amplitudes.reshape(-1, 2, 1 << wire)[:, bit ^ 1] = 0
        return bit

    def factors(self) -> list[Factor]:
        """Splits off each register that is entangled with no other. The rest keep the phase."""
        self._spend(passes=4 * len(self._registers) + 4)
        rest, joined, apart = self._amplitudes, list(self._registers), {}
        for register in self._registers:
            below = sum(other.size for other in joined if other.start < register.start)
            split = _split(rest.reshape(-1, 1 << register.size, 1 << below))
            if split and len(joined) > 1:
                apart[register.start], rest = _factor([register], split[0]), split[1]
                joined.remove(register)
        apart[joined[0].start] = _factor(joined, rest)
        return [apart[start] for start in sorted(apart)]

    def _spend(self, passes: int) -> None:
        self._effort.spend(passes * (10 + len(self._amplitudes) // _AMPLITUDES_IN_A_STEP))

    def _norm_where(self, wire: int, bit: int) -> float:
        self._spend(passes=1)
        return float(np.linalg.norm(self._amplitudes.reshape(-1, 2, 1 << wire)[:, bit]))


def _split(tensor: Amplitudes) -> tuple[Amplitudes, Amplitudes] | None:
    """The state of the middle axis and that of the others, if the whole is their product."""
    high, middle, low = np.unravel_index(np.abs(tensor).argmax(), tensor.shape)
    own = tensor[high, :, low] / tensor[high, middle, low]
    others = tensor[:, middle, :]
    if np.abs(tensor - others[:, None, :] * own[:, None]).max() > CERTAIN:
        return None
    norm = np.linalg.norm(own)
    return own / norm, others.ravel() * norm


def _factor(registers: list[Register], amplitudes: Amplitudes) -> Factor:
    sizes = np.abs(amplitudes).astype(np.float64)
    sizes[sizes < CERTAIN] = 0
    terms = []
    for index in largest(sizes.round(12), MOST_TERMS).tolist():
        bits = iter(to_bits(index, round(math.log2(len(amplitudes)))))
        values = tuple("".join(next(bits) for _ in register.indices) for register in registers)
        terms.append(Term(values, complex(amplitudes[index])))
    return Factor.of(registers, terms, int(np.count_nonzero(sizes)))
