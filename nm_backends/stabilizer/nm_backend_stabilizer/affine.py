"""The outcomes of a Clifford circuit, which are evenly spread over an affine space."""

from collections.abc import Iterable

import numpy as np

from nm_core.semantics.gf2 import RowSpace
from nm_core.semantics.outcomes import Bits, Outcomes


class AffineSpace:
    """`offset` plus any sum of `directions`. All are packed rows of `width` bits."""

    def __init__(self, offset: Bits, directions: Iterable[Bits], width: int) -> None:
        self._offset = offset
        self._width = width
        self._basis: list[Bits] = []
        span = RowSpace()
        for row in directions:
            if span.rank == width:
                break
            span.add(int.from_bytes(row.tobytes(), "little"))
            if span.rank > len(self._basis):
                self._basis.append(row)

    @property
    def rank(self) -> int:
        return len(self._basis)

    def sample(self, shots: int, random: np.random.Generator) -> Outcomes:
        if 1 << self.rank <= shots:
            counts = random.multinomial(shots, np.full(1 << self.rank, 0.5**self.rank))
            rows = self._sums(self._basis) ^ self._offset
            return Outcomes(rows[counts > 0], self._width, counts[counts > 0])
        rows = np.tile(self._offset, (shots, 1))
        for start in range(0, self.rank, 8):
            sums = self._sums(self._basis[start : start + 8])
            rows ^= sums[random.integers(len(sums), size=shots)]
        return Outcomes(rows, self._width, np.ones(shots, dtype=np.int64))

    def first(self, most: int) -> Outcomes:
        rows = (self._sums(self._basis[: (most - 1).bit_length()]) ^ self._offset)[:most]
        return Outcomes(rows, self._width, np.full(len(rows), 0.5**self.rank))

    def _sums(self, basis: list[Bits]) -> Bits:
        sums = np.zeros((1, len(self._offset)), dtype=np.uint8)
        for row in basis:
            sums = np.concatenate([sums, sums ^ row])
        return sums
