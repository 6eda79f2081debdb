"""The exact depth of a circuit, without expanding it.

Each wire and each bit has a clock, which a gate moves to one past the latest of its wires. Adding
a constant to all the clocks of a connected group adds it to their results too. So a routine need
run only once for each pattern of differences, and a repeat only until a pattern comes round again.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from nm_core.ir import (
    Adjoint,
    Barrier,
    Call,
    Controlled,
    Gate,
    If,
    Loop,
    Measure,
    Operation,
    Repeat,
    Reset,
    Routine,
    Wires,
    Within,
    bits_read,
)

Clocks = list[int]
_SHORT = 8
_MOST_REMEMBERED = 1 << 18
"""Clocks, for one schedule. A wide repeat may pass through many patterns before it settles."""


class _Part(Struct, frozen=True):
    """A schedule within another, `count` times over. `slots` maps its clocks, if it has its own."""

    schedule: "_Schedule"
    slots: Wires | None = None
    count: int = 1
    backwards: bool = False

    def groups(self) -> Iterable[Wires]:
        slots, groups = self.slots, self.schedule.groups
        return groups if slots is None else (tuple([slots[i] for i in group]) for group in groups)


# Some clocks, lined up and then moved on by so many layers.
_Step = tuple[Wires, int] | _Part


class _Schedule:
    def __init__(self, steps: Iterable[_Step]) -> None:
        self.steps = list(steps)
        self._is_short = len(self.steps) <= _SHORT and _Part not in map(type, self.steps)
        self._results: dict[tuple[bool, Wires], Clocks] = {}

    @cached_property
    def groups(self) -> list[Wires]:
        """The clocks that it uses, in sets that no step joins."""
        sets: dict[int, list[int]] = {}
        for step in self.steps:
            for slots in step.groups() if isinstance(step, _Part) else step[:1]:
                joined = sets.setdefault(slots[0], [slots[0]])
                for slot in slots:
                    if (other := sets.setdefault(slot, [slot])) is not joined:
                        other, joined = sorted((other, joined), key=len)
                        joined += other
                        sets.update(dict.fromkeys(other, joined))
        return [tuple(group) for group in {id(group): group for group in sets.values()}.values()]

    @cached_property
    def used(self) -> Wires:
        return tuple([slot for group in self.groups for slot in group])

    def run(self, clocks: Clocks, backwards: bool) -> None:
        for step in reversed(self.steps) if backwards else self.steps:
            if type(step) is tuple:
                slots, layers = step
                time = 0
                for slot in slots:
                    if clocks[slot] > time:
                        time = clocks[slot]
                time += layers
                for slot in slots:
                    clocks[slot] = time
            elif isinstance(step, _Part):
                inner = backwards != step.backwards
                if step.slots is not None:
                    own = [clocks[slot] for slot in step.slots]
                    step.schedule.recall(own, inner)
                    for slot, time in zip(step.slots, own, strict=True):
                        clocks[slot] = time
                else:
                    step.schedule.repeat(clocks, inner, step.count)

    def recall(self, clocks: Clocks, backwards: bool) -> None:
        """Like `run`, from memory where the pattern has been met before."""
        if self._is_short:
            self.run(clocks, backwards)
            return
        key, before = (backwards, self._pattern(clocks)), self._read(clocks)
        if key in self._results:
            self._advance(clocks, self._results[key], 1)
            return
        self.run(clocks, backwards)
        if len(self._results) < 8 + _MOST_REMEMBERED // (len(before) + 1):
            self._results[key] = self._gains(before, clocks)

    def repeat(self, clocks: Clocks, backwards: bool, count: int) -> None:
        """Finds the period by Brent's method, and jumps over the whole periods that remain."""
        marked: tuple[Wires, Clocks, int] | None = None
        done = 0
        while done < count:
            self.recall(clocks, backwards)
            done += 1
            if done == count:
                return
            pattern = self._pattern(clocks)
            if marked and marked[0] == pattern:
                periods = (count - done) // (period := done - marked[2])
                self._advance(clocks, self._gains(marked[1], clocks), periods)
                done += periods * period
            elif not done & (done - 1):
                marked = pattern, self._read(clocks), done

    def _pattern(self, clocks: Clocks) -> Wires:
        return tuple([clocks[slot] - clocks[group[0]] for group in self.groups for slot in group])

    def _read(self, clocks: Clocks) -> Clocks:
        return [clocks[slot] for slot in self.used]

    def _gains(self, before: Clocks, clocks: Clocks) -> Clocks:
        return [clocks[slot] - time for slot, time in zip(self.used, before, strict=True)]

    def _advance(self, clocks: Clocks, gains: Clocks, times: int) -> None:
        for slot, gain in zip(self.used, gains, strict=True):
            clocks[slot] += gain * times


class DepthGauge:
    """A routine's clocks are those of its wires, then of its bits, then of any outer controls."""

    def __init__(self) -> None:
        self._schedules: dict[tuple[Routine, int], _Schedule] = {}

    def of_routine(self, routine: Routine) -> int:
        clocks = [0] * (routine.width + routine.bit_count)
        self._schedule(routine, 0).run(clocks, backwards=False)
        return max(clocks, default=0)

    def _schedule(self, routine: Routine, controls: int) -> _Schedule:
        if (routine, controls) not in self._schedules:
            first = routine.width + routine.bit_count
            steps = self._steps(routine.body, tuple(range(first, first + controls)), routine.width)
            self._schedules[routine, controls] = _Schedule(steps)
        return self._schedules[routine, controls]

    def _steps(self, body: Iterable[Operation], controls: Wires, width: int) -> Iterator[_Step]:
        def inner(block: Iterable[Operation], controls: Wires = controls) -> _Schedule:
            return _Schedule(self._steps(block, controls, width))

        for op in body:
            match op:
                case Gate() if wires := controls + op.controls + op.targets:
                    yield wires, 1
                case Barrier() if op.wires:
                    yield op.wires, 0
                case Measure():
                    pairs = zip(op.wires, op.bits, strict=True)
                    yield from (((wire, width + bit), 1) for wire, bit in pairs)
                case Reset():
                    yield from (((wire,), 1) for wire in op.wires)
                case Call():
                    slots = (*op.wires, *(width + bit for bit in op.bits), *controls)
                    yield _Part(self._schedule(op.routine, len(controls)), slots)
                case Repeat() if op.count:
                    yield _Part(inner(op.body), count=op.count)
                case Loop():
                    yield from self._steps(op.body, controls, width)
                case Controlled():
                    yield from self._steps(op.body, controls + op.controls, width)
                case Adjoint():
                    yield _Part(inner(op.body), backwards=True)
                case Within():
                    yield _Part(compute := inner(op.compute, ()))
                    yield from self._steps(op.body, controls, width)
                    yield _Part(compute, backwards=True)
                case If() if (arms := inner(op.body + op.otherwise)).used:
                    yield (*arms.used, *(width + bit for bit in bits_read(op.condition))), 0
                    yield _Part(arms)
