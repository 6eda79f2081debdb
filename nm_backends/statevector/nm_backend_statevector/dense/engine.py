"""The array of amplitudes, and the programs that run on it."""

from collections.abc import Callable
from copy import copy
from functools import cache

import numpy as np
from msgspec import Struct

from nm_backend_statevector.actions import Action, Relocation, TableFlip, TablePhase
from nm_backend_statevector.dense import kernels
from nm_backend_statevector.dense.fusion import Repeated, Search, Stage, fuse
from nm_backend_statevector.dense.schedule import Sweep, schedule
from nm_backend_statevector.dense.simd import VECTOR_BYTES
from nm_backend_statevector.dense.sweep import (
    MOST_ROTATIONS,
    NOTE_COLUMNS,
    TILE_AXES,
    Array,
    sweep,
)
from nm_backend_statevector.dense.workers import Workers
from nm_backend_statevector.tables import widened

_TILE_VECTORS = 1 << TILE_AXES
_PASS_COST = 8
_PAGE_BYTES = 4096
_MOVED_AT_ONCE = 1 << 16
_WIDEST_POWER = 8


class Program(Struct, frozen=True):
    steps: "list[_Step]"
    axes: int
    """How many are in use once it has run."""
    cost: int
    phase: complex = 1


_Step = Sweep | TablePhase | TableFlip | Relocation | Search | tuple[int, Program]


class Engine:
    """Amplitude i is lane `i % lanes` of vector `i // lanes`, real parts before imaginary ones."""

    def __init__(self, real: type[np.floating], workers: Workers) -> None:
        self.lanes = VECTOR_BYTES // np.dtype(real).itemsize
        self.workers = workers
        self.axes = self._lane_axes = self.lanes.bit_length() - 1
        self.phase: complex = 1
        """A factor of every amplitude, kept apart."""
        self.data = _zeros(2 * self.lanes, real)
        self.data[0] = 1
        self._rooms: dict[int, list[Array]] = {}
        self._report: Callable[[float], None] = lambda done: None
        self._done = 0

    @property
    def vectors(self) -> int:
        return 1 << self.axes - self._lane_axes

    def copy(self) -> "Engine":
        twin = copy(self)
        twin.data = _zeros(len(self.data), self.data.dtype.type)
        twin.data[:] = self.data
        return twin

    def amplitudes(self, vectors: int | None = None) -> Array:
        """Those of the first vectors, as complex numbers and without `phase`."""
        parts = self.data.reshape(-1, 2, self.lanes)[:vectors].astype(np.float64, copy=False)
        return (parts[:, 0] + 1j * parts[:, 1]).ravel()

    def compile(self, actions: list[Action], axes: int) -> Program:
        """`axes` is how many the planner had given out before these actions."""
        stages, phase = fuse(actions, axes)
        program = self._program(stages, self.axes)
        return Program(program.steps, program.axes, program.cost, phase)

    def run(self, program: Program, report: Callable[[float], None]) -> None:
        self.grow(program.axes)
        self.phase *= program.phase
        self._done = 0
        self._report = lambda extra: report((self._done + extra) / max(program.cost, 1))
        try:
            self._run(program)
        finally:
            self._report = lambda done: None

    def grow(self, axes: int) -> None:
        if axes > self.axes:
            # Fresh zeros take no memory until they are written, by when the old array has gone.
            grown = _zeros(2 << axes, self.data.dtype.type)
            grown[: len(self.data)] = self.data
            kept, self.data, self.axes = len(self.data), grown, axes
            # A page that is first read and then written is mapped twice, so write to each now.
            pages = grown[kept :: _PAGE_BYTES // grown.itemsize]
            self.workers.share(lambda _, a, b: pages[a:b].fill(0), len(pages), self.vectors * 2)

    def block_weights(self) -> tuple[Array, int]:
        """The squared norms of blocks of vectors, and the number of vectors in each."""
        size = min(kernels.BLOCK_VECTORS, self.vectors)
        weights = np.empty(self.vectors // size)
        self._share(kernels.weigh_blocks, (weights, size), len(weights), self.vectors * _PASS_COST)
        return weights, size

    def project(self, table: int, axes: int) -> None:
        """Keeps the amplitudes that a table marks, and normalises."""
        marks = self._marks(table, axes)
        self._map(marks, self.axes, [[0, 0], [1, 0]])
        scale = self.block_weights()[0].sum() ** -0.5
        self._map(marks, self.axes, [[0, 0], [scale, 0]])

    def _program(self, stages: list[Stage], live: int) -> Program:
        steps: list[_Step] = []
        cost = 0
        for stage in stages:
            if isinstance(stage, list):
                sweeps = schedule(stage, live, self._lane_axes)
                live = max([live, *(each.axes for each in sweeps)])
                cost += sum(map(self._cost, sweeps))
                steps += sweeps
            elif isinstance(stage, Repeated):
                live = max(live, _axes_of(stage))
                inner = self._program(stage.stages, live)
                cost += inner.cost * (1 << live if _power_pays(stage.count, live) else stage.count)
                steps.append((stage.count, inner))
            else:
                live = max(live, _axes_of(stage))
                cost += _PASS_COST << live - self._lane_axes
                steps.append(stage)
        return Program(steps, live, cost)

    def _cost(self, step: Sweep) -> int:
        return (len(step.rotations) + _PASS_COST) << step.axes - self._lane_axes

    def _run(self, program: Program) -> None:
        for step in program.steps:
            match step:
                case Sweep():
                    self._sweep(step)
                case TablePhase():
                    marks = self._marks(step.table, step.axes)
                    self._map(marks, program.axes, [[1, 0], [step.factor, 0]])
                case TableFlip():
                    arguments = self._marks(step.table, step.axes), 1 << step.target
                    self._pass(kernels.flip_marked, arguments, program.axes)
                case Relocation():
                    self._relocate(step)
                case Search():
                    self._search(step)
                case (count, inner) if _power_pays(count, inner.axes):
                    self._power(count, inner)
                case (count, inner):
                    for _ in range(count):
                        self._run(inner)
            self._report(0)

    def _sweep(self, step: Sweep) -> None:
        fixed = _extraction(), step.tile, step.rotations, step.tangents, step.terms, step.factors

        def work(worker: int, first: int, end: int) -> None:
            buffer, tables, notes, offsets = self._room(worker, len(step.terms))
            sweep(self.data, buffer, tables, notes, offsets, *fixed, first, end)

        tiles, cost = 1 << step.axes - self._lane_axes - step.tile.bit_count(), self._cost(step)
        self.workers.share(work, tiles, cost, lambda share: self._report(share * cost))
        self._done += cost

    def _room(self, worker: int, terms: int) -> tuple[Array, Array, Array, Array]:
        """A tile, phase tables, notes and offsets, for one thread."""
        if worker not in self._rooms:
            size, real = 2 * self.lanes * _TILE_VECTORS, self.data.dtype.type
            both = _zeros(size * (MOST_ROTATIONS + 2), real, np.empty)
            offsets = np.empty(_TILE_VECTORS, dtype=np.int64)
            self._rooms[worker] = [both[:size], both[size:], offsets[:0], offsets]
        room = self._rooms[worker]
        if len(room[2]) <= MOST_ROTATIONS + terms:
            room[2] = np.empty((2 * (MOST_ROTATIONS + terms), NOTE_COLUMNS), dtype=np.int64)
        return room[0], room[1], room[2], room[3]

    def _power(self, count: int, program: Program) -> None:
        """Finds the matrix of one round, by running it on each basis state."""
        size = 1 << program.axes
        state, columns = self._read(size), []
        for basis in np.eye(size):
            self._write(basis)
            self._run(program)
            columns.append(self._read(size))
        # The nearest unitary, since a power would magnify any drift in length.
        left, _, right = np.linalg.svd(np.transpose(columns))
        self._write(np.linalg.matrix_power(left @ right, count) @ state)

    def _read(self, size: int) -> Array:
        return self.amplitudes(size // self.lanes)

    def _write(self, amplitudes: Array) -> None:
        vectors = amplitudes.reshape(-1, self.lanes)
        self.data[: 2 * len(amplitudes)] = np.stack([vectors.real, vectors.imag], axis=1).ravel()

    def _relocate(self, step: Relocation) -> None:
        moved = _zeros(len(self.data), self.data.dtype.type)
        for start in range(0, len(step.sources), _MOVED_AT_ONCE):
            pair = (each[start : start + _MOVED_AT_ONCE] for each in (step.sources, step.targets))
            source, target = (2 * index - index % self.lanes for index in pair)
            for part in (0, self.lanes):
                moved[target + part] = self.data[source + part]
        self.data = moved

    def _search(self, step: Search) -> None:
        """A round mixes only the mean marked and unmarked amplitudes, and turns what is left."""
        mark, size = step.mark, 1 << step.mark.axes
        marks = self._marks(mark.table, mark.axes)
        sums = np.sum(self._pass(kernels.marked_sum, (marks,), mark.axes), axis=0)
        counts = np.array([size - mark.table.bit_count(), mark.table.bit_count()])
        means = sums / np.maximum(counts, 1)
        turns = np.array([1, mark.factor / abs(mark.factor)], dtype=complex)
        one_round = (np.eye(2) + (step.factor - 1) * counts / size) * turns
        mixed = np.linalg.matrix_power(one_round, step.count) @ means
        turned = turns**step.count
        self._map(marks, mark.axes, np.stack([turned, mixed - turned * means], axis=1).tolist())

    def _map(self, marks: Array, axes: int, lines: list[list[complex]]) -> None:
        self._pass(kernels.map_by_mark, (marks, np.array(lines, dtype=complex)), axes)

    def _pass(
        self, kernel: Callable[..., object], arguments: tuple[object, ...], axes: int
    ) -> Array:
        vectors = 1 << axes - self._lane_axes
        self._done += vectors * _PASS_COST
        return np.array(self._share(kernel, arguments, vectors, vectors * _PASS_COST))

    def _share(
        self, kernel: Callable[..., object], arguments: tuple[object, ...], size: int, cost: int
    ) -> list[object]:
        return self.workers.share(lambda _, a, b: kernel(self.data, *arguments, a, b), size, cost)

    def _marks(self, table: int, axes: int) -> Array:
        wide = max(axes, self._lane_axes)
        packed = widened(table, axes, wide).to_bytes(1 << wide - 3, "little")
        return np.frombuffer(packed, dtype=f"<u{self.lanes // 8}")


def _power_pays(count: int, axes: int) -> bool:
    return axes <= _WIDEST_POWER and count > (4 << axes) + (1 << 3 * axes) // 4096


def _axes_of(stage: Stage) -> int:
    match stage:
        case TableFlip():
            return max(stage.axes, stage.target + 1)
        case TablePhase() | Relocation():
            return stage.axes
        case Search():
            return stage.mark.axes
        case Repeated():
            return max(map(_axes_of, stage.stages))
    return max(item[1] for item in stage).bit_length()


def _zeros(size: int, real: type[np.floating], make: Callable[..., Array] = np.zeros) -> Array:
    """An array that starts on a cache line."""
    padded = make(size + VECTOR_BYTES, dtype=real)
    start = -padded.ctypes.data % VECTOR_BYTES // padded.itemsize
    return padded[start : start + size]


@cache
def _extraction() -> Array:
    """At [mask, v], the bits of v that the mask has, pushed together."""
    masks, vectors = np.ogrid[:_TILE_VECTORS, :_TILE_VECTORS]
    packed = np.zeros((_TILE_VECTORS, _TILE_VECTORS), dtype=np.int64)
    for axis in reversed(range(TILE_AXES)):
        packed = np.where(masks >> axis & 1, packed << 1 | vectors >> axis & 1, packed)
    return packed.astype(np.uint16)
