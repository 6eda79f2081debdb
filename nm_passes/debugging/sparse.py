"""A state that can be looked at and measured. Any width will do, if little is entangled."""

import heapq
import math
from random import Random
from typing import Any

from nm_core.ir import Gate, Register, Routine
from nm_passes.debugging.factors import CERTAIN, MOST_TERMS, Factor, Term, size_of
from nm_passes.logic import Effort
from nm_passes.verify.replay import Replay

_NOISE = 1e-13
_MOST_DENSE_QUBITS = 22

_Product = tuple[complex, tuple[Any, ...]]
"""An amplitude, and its keys as a chain of pairs, last first, which grows without copying."""


class SparseState(Replay):
    def __init__(self, routine: Routine, basis_state: int) -> None:
        super().__init__(routine.width, basis_state, _NOISE, Effort())
        self.registers = routine.registers or (Register("q", 0, routine.width),)

    def apply(self, gate: Gate) -> None:
        """Raises `OutOfSteps` where too much would be entangled."""
        self._apply(gate)

    def outgrows(self, gate: Gate) -> bool:
        """Whether a gate would cost more here than on one dense array, and that would fit."""
        if (width := len(self.bits)) > _MOST_DENSE_QUBITS:
            return False
        groups = {self.groups[w] for w in gate.targets + gate.controls if w in self.groups}
        return math.prod(len(group.amplitudes) for group in groups) > 32 + (1 << width >> 8)

    def value(self, wire: int) -> int | None:
        """`None` for a wire in superposition."""
        if wire not in self.groups:
            return self.bits[wire]
        return next((bit for bit in (0, 1) if self._norm_where(wire, bit ^ 1) < CERTAIN), None)

    def phase(self) -> complex | None:
        """The one amplitude of a basis state, and otherwise `None`."""
        phase = self.factor
        for group in dict.fromkeys(self.groups.values()):
            large = [
                amplitude for amplitude in group.amplitudes.values() if abs(amplitude) > CERTAIN
            ]
            if len(large) > 1:
                return None
            phase *= large[0]
        return phase

    def measure(self, wire: int, random: Random) -> int:
        if (group := self.groups.get(wire)) is None:
            return self.bits[wire]
        bit = int(random.random() < self._norm_where(wire, 1) ** 2)
        norm, place = self._norm_where(wire, bit), group.places[wire]
        kept = ((key, a) for key, a in group.amplitudes.items() if bool(key & place) == bit)
        group.amplitudes = {key: amplitude / norm for key, amplitude in kept}
        for member in [wire, *(other for other in group.places if other != wire)]:
            self._separate(member)
        return bit

    def factors(self) -> list[Factor]:
        """The state is their product. The first in superposition, or the first, has the phase."""
        clusters = self._clusters()
        spread = (c for c in clusters if any(w in self.groups for r in c for w in r.indices))
        leader = next(spread, clusters[0])
        return [self._factor(c, self.factor if c is leader else 1) for c in clusters]

    def _clusters(self) -> list[list[Register]]:
        by_group: dict[object, list[Register]] = {}
        home: dict[Register, list[Register]] = {}
        for register in self.registers:
            home[register] = [register]
            for group in {self.groups[wire] for wire in register.indices if wire in self.groups}:
                other = home[by_group.setdefault(group, [register])[0]]
                if other is not home[register]:
                    other += home[register]
                    home |= dict.fromkeys(other, other)
        distinct = {id(cluster): cluster for cluster in home.values()}.values()
        return [sorted(cluster, key=lambda register: register.start) for cluster in distinct]

    def _factor(self, registers: list[Register], phase: complex) -> Factor:
        wires = [wire for register in registers for wire in register.indices]
        groups = list(dict.fromkeys(self.groups[wire] for wire in wires if wire in self.groups))
        # Each term is an amplitude and a key for each group. The largest of a product come from
        # the largest of its parts.
        terms: list[_Product] = [(phase, ())]
        for group in groups:
            own = _largest([(amplitude, (key,)) for key, amplitude in group.amplitudes.items()])
            terms = _largest([(a * b, (*key, keys)) for b, key in own for a, keys in terms])
        numbers = {group: number for number, group in enumerate(reversed(groups))}

        def bit(wire: int, keys: list[int]) -> str:
            group = self.groups.get(wire)
            return "01"[
                bool(keys[numbers[group]] & group.places[wire] if group else self.bits[wire])
            ]

        listed = [
            Term(tuple("".join(bit(w, keys) for w in r.indices) for r in registers), complex(a))
            for a, keys in ((a, _unchained(chain)) for a, chain in terms)
        ]
        count = math.prod(len(group.amplitudes) for group in groups)
        return Factor.of(registers, listed, count)


def _unchained(chain: tuple[Any, ...]) -> list[int]:
    keys = []
    while chain:
        key, chain = chain
        keys.append(key)
    return keys


def _largest(terms: list[_Product]) -> list[_Product]:
    return heapq.nlargest(MOST_TERMS, terms, key=lambda term: size_of(term[0]))
