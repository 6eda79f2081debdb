"""Orders rotations into as few sweeps over memory as it can, and gives each the terms it needs."""

import math

import numpy as np
from msgspec import Struct

from nm_backend_statevector.dense.fusion import CUBE, PARITY, ROTATION, Item
from nm_backend_statevector.dense.sweep import MOST_ROTATIONS, TILE_AXES, Array
from nm_backend_statevector.dense.tiling import best_tile
from nm_backend_statevector.matrices import is_one

_Term = tuple[int, int, int]
"""A mask, a value and a kind."""

_WINDOW = 4096
_CONTIGUOUS_AXES = 2
"""Every tile has these axes just above the lanes, so that memory is read in longer pieces."""
_SWEEP_COST = 12
"""Of going through memory once, in rotations."""
_SMALL = 15
"""Up to this many axes, planning costs more than it saves."""
_LARGEST_GROWTH = 1e9


class Sweep(Struct, frozen=True):
    """The arguments of the kernel `sweep`, for a state whose axes from `axes` up are still 0."""

    axes: int
    tile: int
    rotations: Array
    tangents: Array
    terms: Array
    factors: Array


def schedule(items: list[Item], live: int, lane_axes: int) -> list[Sweep]:
    """`live` axes are in use so far. The others join as late as they can, to keep sweeps short."""
    final = max(live, max(item[1] for item in items).bit_length())
    builder = _Builder(lane_axes)
    axes = min(max(live, _SMALL), final)
    waiting: list[Item] = []
    taken = 0
    while waiting or taken < len(items):
        more = items[taken : taken + _WINDOW - len(waiting)]
        waiting += more
        taken += len(more)
        axes, tile = _next_tile(waiting, axes, final, lane_axes)
        builder.begin(axes, tile)
        waiting = builder.take(waiting)
    builder.finish(final)
    return builder.sweeps


def _next_tile(waiting: list[Item], axes: int, final: int, lane_axes: int) -> tuple[int, int]:
    if final <= lane_axes + TILE_AXES:
        return final, (1 << final) - 1
    masks = np.array([item[1] for item in waiting], dtype=np.int64)
    rotates = np.array([item[0] == ROTATION for item in waiting])
    fixed = (1 << lane_axes + _CONTIGUOUS_AXES) - 1
    while True:
        spare, climbs = (1 << axes) - 1 ^ fixed, 8 * (axes > _SMALL)
        tile, count = best_tile(masks, rotates, fixed, spare, TILE_AXES - _CONTIGUOUS_AXES, climbs)
        # Put off, these rotations would cost their count at the final size.
        if axes == final or count << final > (_SWEEP_COST + count) * 3 << axes:
            break
        axes += 1
    while tile.bit_count() < lane_axes + TILE_AXES:
        tile |= tile + 1
    return axes, tile


class _Builder:
    """Keeps each term back until a rotation on one of its axes needs it."""

    def __init__(self, lane_axes: int) -> None:
        self.sweeps: list[Sweep] = []
        self._lanes = (1 << lane_axes) - 1
        self._axes = self._tile = 0
        self._singles: dict[int, complex] = {}
        """The factor where one axis is 1, by its bit."""
        self._held: dict[_Term, complex] = {}
        self._scale: complex = 1
        """What the whole state has yet to be multiplied by."""
        self._rotations: list[tuple[int, int, int]] = []
        self._tangents: list[float] = []
        self._terms: list[_Term] = []
        self._factors: list[complex] = []

    def begin(self, axes: int, tile: int) -> None:
        if (axes, tile) != (self._axes, self._tile):
            self._end_sweep()
            self._axes, self._tile = axes, tile

    def take(self, items: list[Item]) -> list[Item]:
        """Takes what the tile allows, and returns the rest."""
        left, blocked, tile = [], 0, self._tile
        for position, item in enumerate(items):
            kind, mask, value, number = item
            if mask & blocked or (kind == ROTATION and not mask & tile):
                blocked |= mask
                left.append(item)
                if not tile & ~blocked:
                    return left + items[position + 1 :]
            elif kind == ROTATION:
                self._rotate(mask, number.real)
            else:
                self._hold(mask, value, kind, number)
        return left

    def finish(self, axes: int) -> None:
        if axes > self._axes:
            self.begin(axes, self._tile)
        terms = {(bit, bit, CUBE): factor for bit, factor in self._singles.items()}
        self._add(0, 0, {**terms, **self._held, (0, 0, CUBE): self._scale})
        self._end_sweep()

    def _hold(self, mask: int, value: int, kind: int, factor: complex) -> None:
        if mask & (mask - 1):
            self._held[mask, value, kind] = self._held.get((mask, value, kind), 1) * factor
        elif mask and (value or kind == PARITY):
            self._singles[mask] = self._singles.get(mask, 1) * factor
        elif mask:
            self._scale *= factor
            self._singles[mask] = self._singles.get(mask, 1) / factor
        elif kind == CUBE:
            self._scale *= factor

    def _rotate(self, bit: int, tangent: float) -> None:
        """Splits each term on the axis into a part for the upper amplitudes, and one for both."""
        own = self._singles.pop(bit, 1)
        upper: dict[_Term, complex] = {}
        for term in [term for term in self._held if term[0] & bit]:
            (mask, value, kind), factor = term, self._held.pop(term)
            rest = mask ^ bit, value & ~bit, kind
            if kind == PARITY or not value & bit:
                self._hold(*rest, factor)
                own *= factor if kind == PARITY else 1
                factor = factor**-2 if kind == PARITY else 1 / factor
            upper[rest] = upper.get(rest, 1) * factor
        upper[0, 0, CUBE] = own
        self._add(bit, tangent, self._in_upper_lanes(upper, bit) if bit & self._lanes else upper)
        self._scale /= math.hypot(1, tangent)
        if abs(self._scale) * _LARGEST_GROWTH < 1:
            self._add(0, 0, {(0, 0, CUBE): self._scale})
            self._scale = 1

    def _in_upper_lanes(self, terms: dict[_Term, complex], bit: int) -> dict[_Term, complex]:
        """A lane's rotation multiplies whole vectors, so its terms must name their own half."""
        whole: dict[_Term, complex] = {}
        own = terms.pop((0, 0, CUBE))
        for (mask, value, kind), factor in terms.items():
            if kind == PARITY and mask & (mask - 1):
                # bit * odd = (bit + odd - (bit XOR odd)) / 2
                root = factor**0.5
                own *= root
                whole[mask, 0, PARITY], whole[mask | bit, 0, PARITY] = root, 1 / root
            else:
                term = mask | bit, (mask if kind == PARITY else value) | bit, CUBE
                whole[term] = whole.get(term, 1) * factor
        return {**whole, (bit, bit, CUBE): own}

    def _add(self, bit: int, tangent: float, terms: dict[_Term, complex]) -> None:
        if len(self._rotations) == MOST_ROTATIONS:
            self._end_sweep()
        first = len(self._terms)
        for term, factor in terms.items():
            if not is_one(factor):
                self._terms.append(term)
                self._factors.append(factor)
        if bit or len(self._terms) > first:
            self._rotations.append((bit, first, len(self._terms)))
            self._tangents.append(tangent)

    def _end_sweep(self) -> None:
        if self._rotations:
            sweep = Sweep(
                self._axes,
                self._tile & ~self._lanes,
                np.array(self._rotations, dtype=np.int64),
                np.array(self._tangents, dtype=np.float64),
                np.array(self._terms, dtype=np.int64).reshape(-1, 3),
                np.array(self._factors, dtype=np.complex128),
            )
            self.sweeps.append(sweep)
            self._rotations, self._tangents, self._terms, self._factors = [], [], [], []
