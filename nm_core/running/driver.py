"""Takes a backend's state through a script, once for each different history of measurements.

A measurement is put off until something depends on it. Those that nothing depends on are sampled
together at the end, and the others divide the shots among their outcomes.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import Struct

from nm_core.ir import Assert, Body, Gate, Measure, Reset, Wires, bits_read
from nm_core.plugins.backend import Job, State
from nm_core.running.gathering import Gathering
from nm_core.running.pace import Pace
from nm_core.running.script import Branch, Skip, Step, Unitary
from nm_core.running.survey import MOVING, Targets
from nm_core.semantics.operators import evaluate
from nm_core.semantics.outcomes import Outcomes

Divide = Callable[[State, Wires, float], Outcomes]
"""Shares a weight, in shots or in probability, among the outcomes on some wires."""

_COPY_ALLOWANCE = 128 << 20


class History(Struct, frozen=True):
    """All that was done to a state, latest first: a body applied, or wires collapsed."""

    earlier: "History | None"
    body: Body = ()
    wires: Wires = ()
    values: Sequence[int] = ()

    def act_on(self, state: State) -> None:
        if self.wires:
            state.collapse(self.wires, self.values)
        else:
            state.apply(self.body)


class Path(Struct):
    """The shots that have had the same outcomes so far."""

    weight: float
    bits: bytearray
    position: int = 0
    unread: set[int] = set()
    """The wires whose measurement has been put off."""
    sources: dict[int, int] = {}
    """For each bit that waits for such a measurement, its wire."""
    settled: dict[int, int] = {}
    """The wires whose value is known, since nothing has moved them after a collapse."""
    history: History | None = None
    share: float = 1
    """A guess at its part of the work on each later step."""


class Fork(Struct):
    path: Path
    wires: Wires
    remaining: list[tuple[float, list[int]]]
    state: State | None
    """The state before the measurement, unless it was too large to keep."""
    roots: float
    """The sum of the square roots of all the outcomes' weights."""


class Driver:
    def __init__(
        self,
        job: Job,
        steps: Sequence[Step],
        start: Callable[[Job], State],
        on_assertion: Callable[[Assert, Sequence[int]], None] | None = None,
    ) -> None:
        """Without `on_assertion`, assertions are left to be checked on the final bits."""
        self._job = job
        self._steps = steps
        self._start = start
        self._on_assertion = on_assertion
        self._targets = Targets(MOVING)
        self._moved: dict[Unitary, set[int]] = {}

    def ends(self, weight: float, divide: Divide) -> Iterator[tuple[Path, State]]:
        """Each path at the end of the script. Its state lasts until the next is asked for."""
        path = Path(weight, bytearray(self._job.entry.routine.bit_count))
        state = self._start(self._job)
        forks: list[Fork] = []
        pace, done = Pace(self._job), 0.0
        while True:
            first, wires = path.position, self._advance(path, state)
            done += path.share * (path.position - first) / max(len(self._steps), 1)
            pace.check(done)
            if wires:
                outcomes = divide(state, wires, path.weight).merged()
                # The heaviest goes last and takes the state over, so few forks are ever open.
                pairs = zip(outcomes.weights.tolist(), outcomes.bits().tolist(), strict=True)
                roots = float(np.sqrt(outcomes.weights).sum())
                forks.append(Fork(path, wires, sorted(pairs, reverse=True), state, roots))
            else:
                yield path, state
            if not forks:
                return
            del state
            path, state = self._next_path(forks)

    def sample(self, random: np.random.Generator) -> Outcomes:
        """The final bits of all the job's shots."""

        def divide(state: State, wires: Wires, shots: float) -> Outcomes:
            return state.sample(wires, int(shots), random)

        found, finished = Gathering(self._job), 0.0
        for path, state in self.ends(self._job.shots, divide):
            found.add(_final_bits(path, state, divide))
            del state
            finished += path.weight
            self._job.monitor.advance(finished / self._job.shots)
        return found.joined()

    def _advance(self, path: Path, state: State) -> Wires:
        """Takes steps until one needs the outcome on some wires, and returns those."""
        while path.position < len(self._steps):
            step = self._steps[path.position]
            if wires := self._needed(step, path):
                return wires
            path.position += 1
            self._take(step, path, state)
        return ()

    def _needed(self, step: Step, path: Path) -> Wires:
        if type(step) is Reset:
            return tuple({wire: None for wire in step.wires if wire not in path.settled})
        if type(step) is Unitary and path.unread:
            return tuple(sorted(path.unread & self._moved_by(step)))
        if isinstance(step, Branch | Assert) and self._decides(step):
            waiting = (bit for bit in bits_read(step.condition) if bit in path.sources)
            return tuple(sorted({path.sources[bit] for bit in waiting}))
        return ()

    def _moved_by(self, step: Unitary) -> set[int]:
        if step not in self._moved:
            self._moved[step] = self._targets.of(step.body)
        return self._moved[step]

    def _decides(self, step: Branch | Assert) -> bool:
        return self._on_assertion is not None or (type(step) is Branch and step.quantum)

    def _take(self, step: Step, path: Path, state: State) -> None:
        match step:
            case Unitary():
                _record(path, state, History(path.history, step.body))
                for wire in self._moved_by(step) & path.settled.keys() if path.settled else ():
                    del path.settled[wire]
            case Reset():
                if flips := [Gate("X", (wire,)) for wire in {*step.wires} if path.settled[wire]]:
                    _record(path, state, History(path.history, tuple(flips)))
                path.settled.update(dict.fromkeys(step.wires, 0))
            case Measure():
                for wire, bit in zip(step.wires, step.bits, strict=True):
                    if wire in path.settled:
                        path.bits[bit] = path.settled[wire]
                        path.sources.pop(bit, None)
                    else:
                        path.unread.add(wire)
                        path.sources[bit] = wire
            case Skip():
                path.position += step.length
            case Branch() if self._decides(step) and not evaluate(step.condition, path.bits):
                path.position += step.length
            case Assert() if self._on_assertion:
                self._on_assertion(step, path.bits)

    def _next_path(self, forks: list[Fork]) -> tuple[Path, State]:
        fork = forks[-1]
        weight, values = fork.remaining.pop()
        state = fork.state or self._rebuilt(fork.path.history)
        if not fork.remaining:
            forks.pop()
        elif len(forks) * state.nbytes <= min(_COPY_ALLOWANCE, self._job.memory // 8):
            fork.state, state = state, state.copy()
        else:
            fork.state = None
        path = _after(fork, weight, dict(zip(fork.wires, values, strict=True)))
        _record(path, state, History(path.history, (), fork.wires, values))
        return path, state

    def _rebuilt(self, history: History | None) -> State:
        events = []
        while history:
            events.append(history)
            history = history.earlier
        state = self._start(self._job)
        for event in reversed(events):
            event.act_on(state)
        return state


def _record(path: Path, state: State, event: History) -> None:
    event.act_on(state)
    path.history = event


def _after(fork: Fork, weight: float, values: dict[int, int]) -> Path:
    path = fork.path
    if fork.remaining:
        own = path.bits.copy(), path.position, {*path.unread}, {**path.sources}, {**path.settled}
        path = Path(weight, *own, path.history, path.share)
    # A rare outcome has fewer histories ahead of it than a common one, but not in proportion.
    path.share *= weight**0.5 / fork.roots if weight else 0
    path.weight = weight
    for bit in [bit for bit, wire in path.sources.items() if wire in values]:
        path.bits[bit] = values[path.sources.pop(bit)]
    path.unread.difference_update(values)
    path.settled.update(values)
    return path


def _final_bits(path: Path, state: State, divide: Divide) -> Outcomes:
    known = np.frombuffer(path.bits, dtype=np.uint8)
    if not path.sources:
        return Outcomes.from_bits(known[None], [path.weight])
    columns = {wire: i for i, wire in enumerate(dict.fromkeys(path.sources.values()))}
    drawn = divide(state, tuple(columns), path.weight)
    if list(path.sources) == list(range(len(known))):
        return drawn.columns([columns[wire] for wire in path.sources.values()])
    rows = np.tile(known, (len(drawn), 1))
    rows[:, list(path.sources)] = drawn.bits()[:, [columns[w] for w in path.sources.values()]]
    return Outcomes.from_bits(rows, drawn.weights)
