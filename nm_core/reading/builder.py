"""The routines of a circuit that is being read, within the profile's limits."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from msgspec.structs import replace

from nm_core import ir
from nm_core.diagnostics import CompileError, Phrase, error, phrase
from nm_core.ir import Body, Routine
from nm_core.pipeline.runner import Context
from nm_core.reading import modifiers
from nm_core.reading.circuit import Circuit

_STEPS_PER_COPY = 10
"""A framework takes about so much longer to copy an operation than we take to read one."""
_MOST_PLACES_SHOWN = 8


class Builder:
    """Definitions that come out the same share one routine."""

    def __init__(self, context: Context) -> None:
        self._profile = context.options.profile
        self._routines: dict[tuple[str, int, int, Body], Routine] = {}
        self._names = Counter(["main"])
        self._depth = 0
        self._steps = 0
        self._rounds = 1

    def step(self, count: int = 1) -> None:
        self._steps += count
        if self._steps > self._profile.steps:
            raise error("reader.too-long", limit=self._profile.steps)

    @contextmanager
    def nested(self, name: str) -> Iterator[None]:
        self._depth += 1
        try:
            if self._depth > self._profile.depth:
                raise RecursionError
            yield
        except RecursionError:
            raise error("reader.too-deep", name=name, limit=self._profile.depth) from None
        finally:
            self._depth -= 1

    @contextmanager
    def unrolling(self, rounds: int, length: int) -> Iterator[None]:
        """Refuses a loop before it is read, if it and those around it must pass the limit."""
        outer, self._rounds = self._rounds, self._rounds * rounds
        try:
            if self._rounds * length * _STEPS_PER_COPY > self._profile.steps:
                raise error("reader.too-long", limit=self._profile.steps)
            yield
        finally:
            self._rounds = outer

    def routine(self, name: str, width: int, body: Body, bit_count: int = 0) -> Routine:
        key = name, width, bit_count, body
        if key not in self._routines:
            if len(self._routines) >= self._profile.instantiations:
                raise error("reader.too-many-routines", limit=self._profile.instantiations)
            stem = name.replace("#", "_")
            self._names[stem] += 1
            unique = stem if self._names[stem] == 1 else f"{stem}#{self._names[stem]}"
            origin = ir.Origin(name, "gate")
            self._routines[key] = Routine(unique, width, body, (), bit_count, origin=origin)
        return self._routines[key]

    def main(self, width: int, body: Body, registers: Iterable[ir.Register], bits: int) -> Routine:
        self._check_width(width)
        routine = Routine("main", width, body, tuple(registers), bits)
        if routine.budget.operations > self._profile.gates:
            raise error("reader.too-many-gates", limit=self._profile.gates)
        return routine

    def numbering(self, qubits: Iterable[Hashable]) -> Circuit:
        """Wires for qubits that are numbers or labels: each number's own, then the labels'."""
        distinct = dict.fromkeys(qubits)
        numbered = 1 + max((qubit for qubit in distinct if isinstance(qubit, int)), default=-1)
        labels = tuple(qubit for qubit in distinct if not isinstance(qubit, int))
        self._check_width(numbered + len(labels))
        registers = Circuit.registers_for(numbered, labels)
        return Circuit(Routine("main", numbered + len(labels), (), registers), labels)

    def _check_width(self, width: int) -> None:
        if width > self._profile.register_width:
            raise error("reader.too-wide", limit=self._profile.register_width)


def located(refusal: CompileError, index: int, name: str) -> CompileError:
    """The same refusal, as that of one instruction of a circuit, a definition or a block."""
    found = refusal.diagnostics[0]
    words, inner = found.words, cast(list[dict[str, object]], found.data.get("instructions", []))
    if inner and isinstance(words, Phrase):
        words = cast(Phrase, words.arguments["what"])
    trail = [{"index": index, "name": name}, *inner]
    *outer, place = (phrase("reader.instruction", **step) for step in trail[:_MOST_PLACES_SHOWN])
    for step in reversed(outer):
        place = phrase("reader.inside", outer=step, inner=place)
    found = replace(found, words=phrase("reader.located", what=words, place=place))
    return CompileError(found.with_data(instructions=trail))


def real(value: Any, name: str) -> float:
    """A gate's parameter as a number."""
    try:
        number = complex(value)
    except (TypeError, ValueError, RuntimeError):
        raise error("reader.unbound", name=name, value=value) from None
    if number.imag or not math.isfinite(number.real):
        raise error("reader.not-real", name=name, value=value)
    return number.real


def power_of(body: Body, power: object, name: str) -> Body:
    raised = modifiers.powered(body, real(power, name))
    if raised is None:
        raise error("reader.root", name=name)
    return raised
