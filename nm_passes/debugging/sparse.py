"""A state that can be looked at and measured. Any width will do, if little is entangled."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from random import Random
from typing import TypeVar

from nm_core.ir import Gate, Register, Routine
from nm_passes.debugging.factors import CERTAIN, MOST_TERMS, Factor, Term, size_of
from nm_passes.logic import Effort
from nm_passes.verify.product_state import ProductState

_NOISE = 1e-13
_MOST_DENSE_QUBITS = 22

_STEPS_TO_LIST_A_QUBIT, _STEPS_TO_LIST_A_REGISTER = 8, 30

_Key = TypeVar("_Key")


class SparseState(ProductState):
    def __init__(self, routine: Routine, basis_state: int, effort: Effort) -> None:
        super().__init__(routine.width, basis_state, _NOISE, effort)
        self.registers = routine.registers or (Register("q", 0, routine.width),)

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
        return next((bit for bit in (0, 1) if self.norm_where(wire, bit ^ 1) < CERTAIN), None)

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
        bit = int(random.random() < self.norm_where(wire, 1) ** 2)
        norm, place = self.norm_where(wire, bit), group.places[wire]
        kept = ((key, a) for key, a in group.amplitudes.items() if bool(key & place) == bit)
        group.amplitudes = {key: amplitude / norm for key, amplitude in kept}
        for member in [wire, *(other for other in group.places if other != wire)]:
            self.separate(member)
        return bit

    def factors(self) -> list[Factor]:
        """The state is their product. The first in superposition, or the first, has the phase."""
        listing = _STEPS_TO_LIST_A_QUBIT * len(self.bits)
        self._effort.spend(listing + _STEPS_TO_LIST_A_REGISTER * len(self.registers))
        clusters = list(self._clusters())
        spread = (c for c in clusters if any(w in self.groups for r in c for w in r.indices))
        leader = next(spread, clusters[0])
        return [self._factor(c, self.factor if c is leader else 1) for c in clusters]

    def _clusters(self) -> Iterator[list[Register]]:
        """The registers, in the sets that groups join."""
        owners = {wire: register for register in self.registers for wire in register.indices}
        seen: set[object] = set()
        for first in self.registers:
            cluster, pending = [], [first]
            while pending:
                if (register := pending.pop()) not in seen:
                    cluster.append(register)
                    groups = {self.groups[w] for w in register.indices if w in self.groups} - seen
                    pending += {owners[wire] for group in groups for wire in group.places}
                    seen |= {register, *groups}
            if cluster:
                yield sorted(cluster, key=lambda register: register.start)

    def _factor(self, registers: list[Register], scale: complex) -> Factor:
        """The likeliest term has each group's likeliest key, and the next ones depart from it."""
        wires = [wire for register in registers for wire in register.indices]
        groups = list(dict.fromkeys(self.groups[wire] for wire in wires if wire in self.groups))
        likeliest = {wire: "01"[self.bits[wire]] for wire in wires}
        departures = []
        for number, group in enumerate(groups):
            (key, top), *others = _largest(group.amplitudes.items())
            likeliest |= _bits_of(key, group.places)
            departures += [((number, other), amplitude / top) for other, amplitude in others]
            scale *= top
            self._effort.spend(len(group.amplitudes))
        # Each term says, for each group where it departs, which key it has.
        terms: list[tuple[dict[int, int], complex]] = [({}, 1)]
        for (number, key), ratio in _largest(departures):
            further = [(keys | {number: key}, a * ratio) for keys, a in terms if number not in keys]
            terms = _largest(terms + further)

        def values(keys: dict[int, int]) -> tuple[str, ...]:
            bits = likeliest.copy()
            for number, key in keys.items():
                bits |= _bits_of(key, groups[number].places)
            text = iter(bits.values())
            return tuple("".join(islice(text, register.size)) for register in registers)

        sizes = Counter(len(group.amplitudes) for group in groups)
        count = math.prod(size**times for size, times in sizes.items())
        return Factor.of(registers, (Term(values(keys), a) for keys, a in terms), count, scale)


def _bits_of(key: int, places: Mapping[int, int]) -> dict[int, str]:
    return {wire: "1" if key & place else "0" for wire, place in places.items()}


def _largest(terms: Iterable[tuple[_Key, complex]]) -> list[tuple[_Key, complex]]:
    return heapq.nlargest(MOST_TERMS, terms, key=lambda term: size_of(term[1]))
