"""Plain simulation of one basis input, at any width while little is entangled.

It shares nothing with the symbolic methods but the gate table, so it can check their findings.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from nm_core.gates import GATES, Matrix
from nm_core.ir import Contract, Gate, Routine
from nm_core.semantics.flatten import gates
from nm_core.semantics.gf2 import to_bits
from nm_passes.logic import Effort, OutOfSteps
from nm_passes.verify.examiner import Outcome, mask_of
from nm_passes.verify.results import Finding

_NOISE_LEVELS = 2e-15, 1e-11, 1e-8, 1e-4
_MOST_AMPLITUDES = 1 << 16
_SPARE_STEPS = 50_000
_STEPS_PER_GATE = 50
_PATIENT_STEPS = 3_000_000
_MOST_DROPPED = 0.05
_FAINTEST_GLIMPSE = 1e-8


class _Group:
    """Wires that may be entangled with each other, and with nothing else."""

    __slots__ = ("amplitudes", "places")

    def __init__(self, wire: int, bit: int) -> None:
        self.places = {wire: 1}
        """The bit of each key of `amplitudes` that stands for a wire."""
        self.amplitudes: dict[int, complex] = {bit: 1}


class Replay:
    def __init__(self, width: int, state: int, noise: float, effort: Effort) -> None:
        self.bits = [int(bit) for bit in to_bits(state, width)]
        self.groups: dict[int, _Group] = {}
        self.factor = 1 + 0j
        self.dropped = 0.0
        """The summed norm of all that was taken for rounding noise."""
        self.glimpse = Outcome(state, None)
        """The worst superposition so far on a wire that nothing later can mend."""
        self._start = state
        self._noise = noise
        self._effort = effort
        self._matrices: dict[tuple[str, tuple[float, ...]], Matrix] = {}

    def run(self, circuit: Iterable[Gate], finishing: Mapping[int, list[int]]) -> Outcome:
        """`finishing` lists, by a gate's position, the wires that no later gate can flip."""
        for position, gate in enumerate(circuit):
            self._apply(gate)
            for wire in finishing.get(position, ()):
                self._note_finished(wire)
        amplitude, stray = self.factor, {}
        for group in dict.fromkeys(self.groups.values()):
            likeliest, part = max(group.amplitudes.items(), key=lambda item: abs(item[1]))
            amplitude *= part
            for wire, place in group.places.items():
                self.bits[wire] = int(bool(likeliest & place))
                stray[wire] = self._norm_where(wire, self.bits[wire] ^ 1)
        return Outcome(mask_of(w for w, bit in enumerate(self.bits) if bit), amplitude, stray)

    def _norm_where(self, wire: int, bit: int) -> float:
        group = self.groups[wire]
        self._effort.spend(len(group.amplitudes) // 4)
        place = group.places[wire]
        return math.hypot(
            *[abs(a) for key, a in group.amplitudes.items() if bool(key & place) == bit]
        )

    def _note_finished(self, wire: int) -> None:
        if wire in self.groups:
            stray, unlikely = min((self._norm_where(wire, bit), bit) for bit in (0, 1))
            if stray > 4 * self.dropped and stray > max(self.glimpse.stray.values(), default=0):
                state = self._start & ~(1 << wire) | (unlikely ^ 1) << wire
                self.glimpse = Outcome(state, None, {wire: stray}, self.dropped)

    def _apply(self, gate: Gate) -> None:
        self._effort.spend(2)
        bits, groups, controls = self.bits, self.groups, []
        for wire in gate.controls:
            if wire in groups:
                controls.append(wire)
            elif not bits[wire]:
                return
        matrix = self._matrices.get((gate.name, gate.angles))
        if matrix is None:
            matrix = self._matrices[gate.name, gate.angles] = gate.matrix
        targets = gate.targets
        if not controls and GATES[gate.name].monomial and groups.keys().isdisjoint(targets):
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
        if len(wires) > 1 or not GATES[gate.name].monomial:
            for wire in wires:
                self._separate(wire)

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

    def _separate(self, wire: int) -> None:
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


class Replayer:
    """Runs one routine on basis inputs."""

    def __init__(self, routine: Routine, effort: Effort) -> None:
        self._routine = routine
        self._effort = effort

    def __call__(self, state: int) -> Outcome:
        """Raises `OutOfSteps` if too much gets entangled before anything shows."""
        routine, count = self._routine, self._routine.budget.gates
        allowance, rounding = _SPARE_STEPS + _STEPS_PER_GATE * count, 2 * count * math.ulp(1.0)
        # Faint amplitudes can entangle everything, so later tries drop more of them.
        tries = [
            *((noise, allowance) for noise in _NOISE_LEVELS),
            (_NOISE_LEVELS[0], _PATIENT_STEPS),
        ]
        for noise, steps in tries:
            self._effort.spend(routine.width // 4)
            simulation = Replay(routine.width, state, noise, self._effort)
            with suppress(OutOfSteps), self._effort.at_most(steps):
                outcome = simulation.run(gates(routine.body), self._finishing)
                if simulation.dropped < _MOST_DROPPED:
                    return replace(outcome, noise=simulation.dropped + rounding)
            glimpse = simulation.glimpse
            if max(glimpse.stray.values(), default=0) > _FAINTEST_GLIMPSE:
                return replace(glimpse, noise=glimpse.noise + rounding)
        raise OutOfSteps

    @cached_property
    def _finishing(self) -> dict[int, list[int]]:
        last, finishing = {}, defaultdict(list)
        for position, gate in enumerate(gates(self._routine.body)):
            self._effort.spend(1)
            if not GATES[gate.name].diagonal:
                for wire in gate.targets:
                    last[wire] = position
        for wire, position in last.items():
            finishing[position].append(wire)
        return finishing


def confirm_value(
    oracle: Routine, contract: Contract, finding: Finding, up_to_global_phase: bool, effort: Effort
) -> Finding:
    """The same wrong value, marked as replayed if plain simulation fits and gives it too."""
    try:
        outcome = Replayer(oracle, effort)(finding.input)
    except OutOfSteps:
        return finding
    if outcome.amplitude is None:
        return finding
    if contract.kind == "xor":
        value = mask_of(i for i, wire in enumerate(contract.outputs) if outcome.state >> wire & 1)
    elif up_to_global_phase:
        return finding
    else:
        value = int(outcome.amplitude.real < 0)
    if value != finding.actual:
        raise AssertionError("the proved function and plain simulation disagree")
    return replace(finding, replayed=True)
