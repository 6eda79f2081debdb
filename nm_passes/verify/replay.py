"""Plain simulation of one basis input, at any width while little is entangled.

It shares nothing with the symbolic methods but the gate table, so it can check their findings.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from nm_core.gates import GATES
from nm_core.ir import Contract, Gate, Routine
from nm_core.semantics.flatten import gates
from nm_passes.logic import Effort, OutOfSteps
from nm_passes.verify.examiner import Outcome, mask_of
from nm_passes.verify.product_state import ProductState
from nm_passes.verify.results import MOST_GATES, Finding

_NOISE_LEVELS = 2e-15, 1e-11, 1e-8, 1e-4
_SPARE_STEPS = 50_000
_STEPS_PER_GATE = 50
_PATIENT_STEPS = 3_000_000
_MOST_DROPPED = 0.05
_FAINTEST_GLIMPSE = 1e-8


class _Replay(ProductState):
    def __init__(self, width: int, state: int, noise: float, effort: Effort) -> None:
        super().__init__(width, state, noise, effort)
        self.glimpse = Outcome(state, None)
        """The worst superposition so far on a wire that nothing later can mend."""
        self._start = state

    def run(self, circuit: Iterable[Gate], finishing: Mapping[int, list[int]]) -> Outcome:
        """`finishing` lists, by a gate's position, the wires that no later gate can flip."""
        for position, gate in enumerate(circuit):
            self.apply(gate)
            for wire in finishing.get(position, ()):
                self._note_finished(wire)
        amplitude, stray = self.factor, {}
        for group in dict.fromkeys(self.groups.values()):
            likeliest, part = max(group.amplitudes.items(), key=lambda item: abs(item[1]))
            amplitude *= part
            for wire, place in group.places.items():
                self.bits[wire] = int(bool(likeliest & place))
                stray[wire] = self.norm_where(wire, self.bits[wire] ^ 1)
        return Outcome(mask_of(w for w, bit in enumerate(self.bits) if bit), amplitude, stray)

    def _note_finished(self, wire: int) -> None:
        if wire in self.groups:
            stray, unlikely = min((self.norm_where(wire, bit), bit) for bit in (0, 1))
            if stray > 4 * self.dropped and stray > max(self.glimpse.stray.values(), default=0):
                state = self._start & ~(1 << wire) | (unlikely ^ 1) << wire
                self.glimpse = Outcome(state, None, {wire: stray}, self.dropped)


class Replayer:
    """Runs one routine on basis inputs."""

    def __init__(self, routine: Routine, effort: Effort) -> None:
        self._routine = routine
        self._effort = effort

    def __call__(self, state: int) -> Outcome:
        """Raises `OutOfSteps` if too much gets entangled before anything shows."""
        routine, count = self._routine, self._routine.budget.gates
        if count > MOST_GATES:
            raise OutOfSteps
        allowance, rounding = _SPARE_STEPS + _STEPS_PER_GATE * count, 2 * count * math.ulp(1.0)
        # Faint amplitudes can entangle everything, so later tries drop more of them.
        tries = [
            *((noise, allowance) for noise in _NOISE_LEVELS),
            (_NOISE_LEVELS[0], _PATIENT_STEPS),
        ]
        for noise, steps in tries:
            self._effort.spend(routine.width // 4)
            simulation = _Replay(routine.width, state, noise, self._effort)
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
