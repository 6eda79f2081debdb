"""The state that the driver works on: a layout of the wires, over a dense array of the axes."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cache, partial

import numpy as np
from numba.core import event

from nm_backend_statevector.dense.engine import Engine, Program
from nm_backend_statevector.dense.sweep import Array
from nm_backend_statevector.dense.workers import Workers, available_cores
from nm_backend_statevector.matrices import IDENTITY, X, is_diagonal
from nm_backend_statevector.planning.layout import Layout
from nm_backend_statevector.planning.planner import Planner
from nm_backend_statevector.plugin import bytes_needed
from nm_backend_statevector.readout import Readout
from nm_core.diagnostics import error, phrase
from nm_core.ir import Body, Wires, budget_of
from nm_core.plugins.backend import Job, Monitor
from nm_core.running.limits import cannot_run, check_result_size, memory_refusal
from nm_core.running.pace import Pace
from nm_core.semantics.outcomes import Outcomes

_MOST_PLANS = 4096
_MOST_THREADS = 1024


class Statevector:
    def __init__(self, job: Job) -> None:
        threads = job.options.get("threads", available_cores())
        if type(threads) is not int or not 1 <= threads <= _MOST_THREADS:
            raise error("exec.bad-threads", value=repr(threads), limit=_MOST_THREADS)
        self._job = job
        self._engine = Engine(
            np.float32 if job.precision == "single" else np.float64, Workers(threads)
        )
        self._layout = Layout(partial(_admit, job))
        self._notice = _CompilationNotice(job.monitor)
        # Branches meet the same bodies in the same layouts. A body is kept so that its `id` is.
        self._plans: dict[Hashable, tuple[Body, Program, complex, Layout]] = {}

    @property
    def nbytes(self) -> int:
        return self._engine.data.nbytes

    @property
    def axes(self) -> int:
        """How many the dense array has needed."""
        return self._layout.tables.axes

    def apply(self, body: Body) -> None:
        layout, engine = self._layout, self._engine
        key = None if layout.functions else (id(body), engine.axes, layout.signature())
        pace = Pace(self._job)
        with self._noticing():
            if key in self._plans:
                _, program, phase, after = self._plans[key]
                self._layout = after.copy()
                self._execute(program, phase, pace.advance)
                return
            whole = self._plan(body, pace)
        if whole and key and not layout.functions and len(self._plans) < _MOST_PLANS:
            self._plans[key] = body, *whole, layout.copy()

    def _plan(self, body: Body, pace: Pace) -> tuple[Program, complex] | None:
        """Plans a body and runs it. Gives its program and phase, unless that ran in pieces."""
        layout, axes, done = self._layout, self.axes, 0.0

        def run(until: float) -> tuple[Program, complex]:
            nonlocal axes, done
            piece, first = (self._engine.compile(layout.actions, axes), layout.phase), done
            layout.actions, layout.phase, axes, done = [], 1, self.axes, until
            self._execute(*piece, lambda share: pace.advance(first + share * (until - first)))
            return piece

        total = cache(lambda: budget_of(body).gates)
        Planner(layout, lambda gates: run(gates / total())).plan(body)
        in_pieces = done > 0
        last = run(1)
        return None if in_pieces else last

    def sample(self, wires: Wires, shots: int, random: np.random.Generator) -> Outcomes:
        admit = partial(check_result_size, self._job, characters=len(wires))
        with self._noticing():
            return Readout(self._engine, self._layout, wires).sample(shots, random, admit)

    def likeliest(self, wires: Wires, most: int) -> Outcomes:
        return Readout(self._engine, self._layout, wires).likeliest(most)

    def collapse(self, wires: Wires, values: Sequence[int]) -> None:
        layout, tables = self._layout, self._layout.tables
        entangled: dict[int, int] = {}
        for wire, value in zip(wires, values, strict=True):
            slot = layout.slots.get(wire, wire)
            if layout.is_lone(slot):
                amplitude = layout.turns.pop(slot, IDENTITY)[2 * value]
                self._engine.phase *= amplitude / abs(amplitude)
                layout.turns.update({slot: X} if value else {})
            else:
                entangled[slot] = value ^ (not is_diagonal(layout.turns.get(slot, IDENTITY)))
        if not entangled:
            return
        fixed = {layout.axis_of[s]: value for s, value in entangled.items() if s in layout.axis_of}
        kept = tables.cube(sum(1 << a for a in fixed), sum(v << a for a, v in fixed.items()))
        for slot in entangled.keys() & layout.functions.keys():
            kept &= layout.functions[slot] ^ (0 if entangled[slot] else tables.full)
        with self._noticing():
            self._engine.project(kept, tables.axes)
        for slot in sorted(entangled, key=layout.axis_of.__contains__):
            layout.release(slot, entangled[slot])

    def copy(self) -> "Statevector":
        twin = copy(self)
        twin._engine, twin._layout = self._engine.copy(), self._layout.copy()
        return twin

    def amplitudes(self) -> Array:
        """The whole state, with an axis for every wire as in `reference`. It is for small jobs."""
        layout, engine, width = self._layout.copy(), self._engine.copy(), self._job.width
        slots = [layout.slots.get(wire, wire) for wire in range(width)]
        for slot in slots:
            layout.deliver(slot)
        engine.run(engine.compile(layout.actions, self.axes), lambda done: None)
        engine.grow(width)
        cube = engine.amplitudes()[: 1 << width].reshape((2,) * width) * engine.phase
        return cube.transpose(
            [width - 1 - layout.axis_of[slot] for slot in reversed(slots)]
        ).ravel()

    def _execute(self, program: Program, phase: complex, report: Callable[[float], None]) -> None:
        self._engine.phase *= phase
        self._engine.run(program, report)
        report(1)
        self._engine.grow(self.axes)

    @contextmanager
    def _noticing(self) -> Iterator[None]:
        with event.install_listener("numba:compile", self._notice):
            yield


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    """numba raises this event only for a kernel that is not in its cache."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor: Monitor | None = monitor

    def on_start(self, _: object) -> None:
        if self._monitor:
            self._monitor.note(phrase("exec.compiling"))
            self._monitor = None

    def on_end(self, _: object) -> None:
        pass


def _admit(job: Job, axes: int, tables: int) -> None:
    if refusal := memory_refusal(job, axes, bytes_needed(job, axes, tables)):
        reason = phrase("exec.at-least", reason=refusal.reason)
        raise cannot_run(job, {"statevector": reason}, phrase("exec.shrink"))
