"""From amplitudes on axes to outcomes on wires."""

from collections.abc import Callable, Iterator

import numpy as np

from nm_backend_statevector.dense import kernels
from nm_backend_statevector.dense.engine import Engine
from nm_backend_statevector.dense.sweep import Array
from nm_backend_statevector.lone import LoneColumns
from nm_backend_statevector.matrices import IDENTITY
from nm_backend_statevector.planning.layout import Layout
from nm_core.ir import Wires
from nm_core.semantics.outcomes import NEGLIGIBLE, Outcomes, draw, largest

_FEW_SHOTS = 1 << 17
_GROUP_VECTORS = 1 << 13
_BITS_AT_ONCE = 1 << 28
_NEGLIGIBLE_IN_SINGLE = 1e-12


class Readout:
    def __init__(self, engine: Engine, layout: Layout, wires: Wires) -> None:
        self._engine = engine
        self._width = len(wires)
        self._on_axes: dict[int, int] = {}
        self._tables: dict[int, Array] = {}
        self._ones: list[int] = []
        chances: dict[int, float] = {}
        for column, wire in enumerate(wires):
            slot = layout.slots.get(wire, wire)
            chance = abs(layout.turns.get(slot, IDENTITY)[2]) ** 2
            if slot in layout.axis_of:
                self._on_axes[column] = layout.axis_of[slot]
            elif slot in layout.functions:
                text = layout.functions[slot].to_bytes((1 << layout.tables.axes) // 8 + 1, "little")
                self._tables[column] = np.frombuffer(text, dtype=np.uint8)
            if not layout.is_sharp(slot):
                chances[column] = min(chance, 1)
            elif chance > 0.5:
                self._ones.append(column)
        self._lone = LoneColumns(chances)
        hidden = len(layout.functions) - len(self._tables) if layout.is_adrift else 0
        self._covers_axes = len(self._on_axes) == len(layout.axis_of) and not hidden

    def sample(
        self, shots: int, random: np.random.Generator, admit: Callable[[int], None]
    ) -> Outcomes:
        """`admit` raises if so many different rows are too many."""
        parts, distinct = [], 0
        for indices, counts in self._draw(shots, random):
            distinct += len(indices) if self._covers_axes else 0
            admit(distinct)
            parts.append(self._rows(indices, counts))
        return self._lone.sample(Outcomes.joined(parts), random, admit)

    def likeliest(self, most: int) -> Outcomes:
        engine = self._engine
        floor = NEGLIGIBLE if engine.data.itemsize == 8 else _NEGLIGIBLE_IN_SINGLE
        parts: list[Outcomes] = []
        for first in range(0, engine.vectors, _GROUP_VECTORS):
            weights = self._probabilities(first)
            indices = np.flatnonzero(weights > floor)
            if self._covers_axes:
                indices = indices[largest(weights[indices], most)]
            if len(indices):
                part = self._rows(indices + first * engine.lanes, weights[indices])
                parts = [Outcomes.joined([*parts, part]).merged()]
            if self._covers_axes and parts and len(parts[0]) >= most:
                parts = [parts[0].heaviest(most)]
                floor = parts[0].weights.min() * (1 + 1e-9)
        return self._lone.likeliest(parts[0].heaviest(most), most)

    def _draw(self, shots: int, random: np.random.Generator) -> Iterator[tuple[Array, Array]]:
        engine = self._engine
        if not (self._on_axes or self._tables):
            yield np.zeros(1, dtype=np.int64), np.array([shots])
            return
        weights, size = engine.block_weights()
        if shots <= min(_FEW_SHOTS, engine.vectors * engine.lanes // 8):
            ends = np.cumsum(weights)
            points = np.sort(random.random(shots)) * ends[-1]
            blocks = np.minimum(ends.searchsorted(points, "right"), ends.searchsorted(ends[-1]))
            found = np.empty(shots, dtype=np.int64)
            kernels.locate(
                engine.data, size, blocks, points - ends[blocks] + weights[blocks], found
            )
            yield found, np.ones(shots, dtype=np.int64)
            return
        groups = weights.reshape(-1, min(_GROUP_VECTORS // size, len(weights))).sum(axis=1)
        for group, count in zip(*draw(groups, shots, random), strict=True):
            first = group * _GROUP_VECTORS
            indices, counts = draw(self._probabilities(first) / groups[group], count, random)
            yield indices + first * engine.lanes, counts

    def _probabilities(self, first: int) -> Array:
        parts = self._engine.data.reshape(-1, 2, self._engine.lanes)[first : first + _GROUP_VECTORS]
        squares = np.square(parts, dtype=np.float64)
        return (squares[:, 0] + squares[:, 1]).ravel()

    def _rows(self, indices: Array, weights: Array) -> Outcomes:
        step = _BITS_AT_ONCE // (self._width + 1) + 1
        pieces = (slice(start, start + step) for start in range(0, len(indices), step))
        found = Outcomes.joined([self._some_rows(indices[at], weights[at]) for at in pieces])
        return found if self._covers_axes else found.merged()

    def _some_rows(self, indices: Array, weights: Array) -> Outcomes:
        bits = np.zeros((len(indices), self._width), dtype=np.uint8)
        on_axes = Outcomes.from_indices(indices, 64, weights).bits()
        bits[:, list(self._on_axes)] = on_axes[:, list(self._on_axes.values())]
        for column, table in self._tables.items():
            bits[:, column] = table[indices >> 3] >> (indices & 7) & 1
        bits[:, self._ones] ^= 1
        return Outcomes.from_bits(bits, weights)
