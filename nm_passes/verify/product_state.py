"""A state as a product of sparse factors, which fits at any width while little is entangled."""

import math

from nm_core.gates import GATES, Matrix
from nm_core.ir import Gate, Wires
from nm_core.semantics.gf2 import to_bits
from nm_passes.logic import Effort, OutOfSteps

_MOST_AMPLITUDES = 1 << 16


class _Group:
    """Wires that may be entangled with each other, and with nothing else."""

    __slots__ = ("amplitudes", "places")

    def __init__(self, wire: int, bit: int) -> None:
        self.places = {wire: 1}
        """The bit of each key of `amplitudes` that stands for a wire."""
        self.amplitudes: dict[int, complex] = {bit: 1}


class ProductState:
    """`factor`, times each group's state, times `bits` on the wires that are in no group."""

    def __init__(self, width: int, state: int, noise: float, effort: Effort) -> None:
        self.bits = [int(bit) for bit in to_bits(state, width)]
        self.groups: dict[int, _Group] = {}
        self.factor = 1 + 0j
        self.dropped = 0.0
        """The summed norm of all that was taken for rounding noise."""
        self._noise = noise
        self._least_misfit = 1.0
        self._effort = effort
        self._matrices: dict[tuple[str, tuple[float, ...]], Matrix] = {}

    @property
    def faintest(self) -> float:
        """The least that a higher noise level would have dropped."""
        groups = set(self.groups.values())
        return min([self._least_misfit, *(abs(a) for g in groups for a in g.amplitudes.values())])

    def norm_where(self, wire: int, bit: int) -> float:
        group = self.groups[wire]
        self._effort.spend(len(group.amplitudes) // 4)
        place = group.places[wire]
        return math.hypot(
            *[abs(a) for key, a in group.amplitudes.items() if bool(key & place) == bit]
        )

    def apply(self, gate: Gate) -> None:
        """Raises `OutOfSteps` where too much would be entangled."""
        key = gate.name, gate.angles
        matrix = self._matrices.get(key) or self._matrices.setdefault(key, gate.matrix)
        self.transform(matrix, GATES[gate.name].monomial, gate.controls, gate.targets)

    def transform(self, matrix: Matrix, is_monomial: bool, under: Wires, targets: Wires) -> None:
        self._effort.spend(2)
        bits, groups, controls = self.bits, self.groups, []
        for wire in under:
            if wire in groups:
                controls.append(wire)
            elif not bits[wire]:
                return
        if not controls and is_monomial and groups.keys().isdisjoint(targets):
            column = sum([bits[wire] << place for place, wire in enumerate(targets)])
            for row, entries in enumerate(matrix):
                if entries[column]:
                    self.factor *= entries[column]
                    for place, wire in enumerate(targets):
                        bits[wire] = row >> place & 1
            return
        wires = [*controls, *targets]
        group = self._joined(wires)
        self._multiply(group, matrix, controls, targets)
        if len(wires) > 1 or not is_monomial:
            for wire in wires:
                self.separate(wire)

    def _joined(self, wires: list[int]) -> _Group:
        first, *others = dict.fromkeys(
            self.groups.get(wire) or self.groups.setdefault(wire, _Group(wire, self.bits[wire]))
            for wire in wires
        )
        for other in others:
            if len(first.amplitudes) * len(other.amplitudes) > _MOST_AMPLITUDES:
                raise OutOfSteps
            self._effort.spend(len(other.places) + len(first.places) // 16)
            shift = max(first.places.values()).bit_length()
            first.amplitudes = {
                key | high << shift: a * b
                for key, a in first.amplitudes.items()
                for high, b in other.amplitudes.items()
            }
            for wire, place in other.places.items():
                first.places[wire], self.groups[wire] = place << shift, first
        return first

    def _multiply(
        self, group: _Group, matrix: Matrix, controls: list[int], targets: tuple[int, ...]
    ) -> None:
        if len(group.amplitudes) > _MOST_AMPLITUDES:
            raise OutOfSteps
        self._effort.spend(4 + 2 * len(group.amplitudes))
        needed = sum([group.places[wire] for wire in controls])
        keys = [0]
        for wire in targets:
            keys += [key | group.places[wire] for key in keys]
        updated: dict[int, complex] = {}
        for key, amplitude in group.amplitudes.items():
            if key & needed != needed:
                updated[key] = amplitude
                continue
            column, rest = keys.index(key & keys[-1]), key & ~keys[-1]
            for row, entries in zip(keys, matrix, strict=True):
                if entry := entries[column]:
                    updated[rest | row] = updated.get(rest | row, 0) + entry * amplitude
        if noise := [key for key, amplitude in updated.items() if abs(amplitude) < self._noise]:
            self.dropped += math.hypot(*[abs(updated.pop(key)) for key in noise])
        group.amplitudes = updated

    def separate(self, wire: int) -> None:
        """Takes a wire out of its group, if the group's state is a product with it."""
        group = self.groups[wire]
        place, amplitudes = group.places[wire], group.amplitudes
        low = {key: a for key, a in amplitudes.items() if not key & place}
        if len(low) in (0, len(amplitudes)):
            self.bits[wire] = int(not low)
            del self.groups[wire]
            rest = low or {key ^ place: a for key, a in amplitudes.items()}
        elif len(group.places) > 1 and 2 * len(low) == len(amplitudes):
            pivot = max(low, key=lambda key: abs(low[key]))
            ratio = amplitudes.get(pivot | place, 0) / low[pivot]
            misfit = math.hypot(
                *[abs(amplitudes.get(k | place, 9) - ratio * a) for k, a in low.items()]
            )
            if not misfit < self._noise:
                self._least_misfit = min(self._least_misfit, misfit)
                return
            self.dropped += misfit
            scale = math.hypot(1, abs(ratio))
            self.groups[wire] = _Group(wire, 0)
            self.groups[wire].amplitudes = {0: 1 / scale, 1: ratio / scale}
            rest = {key: a * scale for key, a in low.items()}
        else:
            return
        del group.places[wire]
        group.amplitudes = rest
        if not group.places:
            self.factor *= rest[0]
