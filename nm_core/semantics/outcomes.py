"""Rows of measured bits, each with a count or a probability."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

Bits = NDArray[np.uint8]

NEGLIGIBLE = 1e-24
"""A probability below this is the square of a rounding error."""

_CHUNK_BYTES = 1 << 22
_FEW_OUTCOMES = 1024


class Outcomes(Struct, frozen=True, eq=False):
    """The same row may come more than once."""

    packed: Bits
    """One row for each outcome, eight columns to a byte, lowest bit first."""
    width: int
    weights: NDArray[Any]

    @classmethod
    def from_bits(cls, bits: ArrayLike, weights: ArrayLike) -> "Outcomes":
        """From a matrix of zeros and ones."""
        rows = np.asarray(bits, dtype=np.uint8)
        return cls(np.packbits(rows, axis=1, bitorder="little"), rows.shape[1], np.asarray(weights))

    @classmethod
    def from_indices(cls, indices: ArrayLike, width: int, weights: ArrayLike) -> "Outcomes":
        """From integers of up to 64 bits, whose bit i is column i."""
        words = np.ascontiguousarray(indices, dtype="<u8").reshape(-1, 1)
        return cls(words.view(np.uint8)[:, : (width + 7) // 8], width, np.asarray(weights))

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        if len(parts) == 1:
            return parts[0]
        weights = np.concatenate([part.weights for part in parts])
        return cls(np.concatenate([part.packed for part in parts]), parts[0].width, weights)

    def __len__(self) -> int:
        return len(self.weights)

    def bits(self) -> Bits:
        """As a matrix of zeros and ones."""
        return self._unpacked(self.packed)

    def chunks(self) -> Iterator[Bits]:
        """The same matrix, some rows at a time."""
        step = _CHUNK_BYTES // (self.width + 1) + 1
        for start in range(0, len(self), step):
            yield self._unpacked(self.packed[start : start + step])

    def columns(self, chosen: Sequence[int]) -> "Outcomes":
        if list(chosen) == list(range(self.width)):
            return self
        picked = np.array(chosen, dtype=np.intp)
        parts = [np.packbits(c.take(picked, axis=1), 1, bitorder="little") for c in self.chunks()]
        return Outcomes(np.concatenate(parts), len(chosen), self.weights)

    def merged(self) -> "Outcomes":
        """With each row once, in the order of their bytes."""
        if len(self) < 2:
            return self
        if not self.width:
            return Outcomes(self.packed[:1], 0, self.weights.sum(keepdims=True))
        rows = _sortable(self.packed)
        order = np.argsort(rows, kind="stable")
        rows = rows[order]
        firsts = np.flatnonzero(np.concatenate([[True], rows[1:] != rows[:-1]]))
        weights = np.add.reduceat(self.weights[order], firsts)
        return Outcomes(self.packed[order[firsts]], self.width, weights)

    def heaviest(self, most: int) -> "Outcomes":
        """The rows of the greatest weights, first to last."""
        kept = np.argsort(-self.weights, kind="stable")[:most]
        return Outcomes(self.packed[kept], self.width, self.weights[kept])

    def strings(self) -> list[str]:
        """Each row as text, with column i at index i."""
        strings: list[str] = []
        for chunk in self.chunks():
            lines = np.full((len(chunk), self.width + 1), ord("\n"), dtype=np.uint8)
            np.add(chunk, ord("0"), out=lines[:, :-1])
            strings += str(lines.data, "ascii").split("\n")[:-1]
        return strings

    def _unpacked(self, rows: Bits) -> Bits:
        return np.unpackbits(rows, axis=1, count=self.width, bitorder="little")


def _sortable(packed: Bits) -> NDArray[Any]:
    size = packed.shape[1]
    if size > 8:
        return np.ascontiguousarray(packed).view(f"V{size}").ravel()
    words = np.zeros((len(packed), 8), dtype=np.uint8)
    words[:, :size] = packed
    return words.view(">u8").ravel().astype(np.uint64)


def steadied(probabilities: NDArray[np.floating]) -> NDArray[np.float64]:
    """Without their last bits, which differ between processors and would change a seed's counts.

    Each moves by less than one part in 10^7, which 10^9 shots cannot show.
    """
    return probabilities.astype(np.float32).astype(np.float64) * (probabilities > NEGLIGIBLE)


def draw(
    probabilities: NDArray[np.floating], shots: int, random: np.random.Generator
) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """The indices that some shots hit, and how often. The work does not grow with the shots."""
    weights = steadied(probabilities)
    (possible,) = weights.nonzero()
    weights = weights[possible]
    if len(weights) > _FEW_OUTCOMES + 2 * shots:
        ends = weights.cumsum()
        points = np.sort(random.random(shots)) * ends[-1]
        return np.unique(possible[ends[:-1].searchsorted(points, "right")], return_counts=True)
    counts = random.multinomial(shots, weights / weights.sum())
    (hit,) = counts.nonzero()
    return possible[hit], counts[hit]


def largest(probabilities: NDArray[np.floating], most: int) -> NDArray[np.intp]:
    """The indices of the `most` likeliest outcomes that can happen at all."""
    possible = np.flatnonzero(probabilities > NEGLIGIBLE)
    if len(possible) <= most:
        return possible
    return possible[np.argsort(-probabilities[possible], kind="stable")[:most]]
