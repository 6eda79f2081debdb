"""Plain simulation of one basis input, at any width while little is entangled.

It shares only the gate table and matrix products with the symbolic methods, so it can check them.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import groupby, islice
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from nm_core.gates import GATES, Matrix
from nm_core.ir import Contract, Gate, Routine, Wires
from nm_core.semantics.flatten import gates
from nm_passes.logic import Effort, OutOfSteps
from nm_passes.verify.examiner import Outcome, mask_of
from nm_passes.verify.product_state import ProductState
from nm_passes.verify.results import MOST_GATES, Finding
from nm_passes.verify.squares import square_of

_NOISE_LEVELS = 2e-15, 1e-11, 1e-8, 1e-4
_SPARE_STEPS = 50_000
_STEPS_PER_GATE = 50
_PATIENT_STEPS = 3_000_000
_MOST_DROPPED = 0.05
_FAINTEST_GLIMPSE = 1e-8
_LONGEST_RUN = 16
_WIRES, _KIND = attrgetter("controls", "targets"), attrgetter("name", "angles")


class _Step(Struct, frozen=True, gc=False):
    """A gate, or several in a row on one qubit, as a matrix on its targets."""

    matrix: Matrix
    is_monomial: bool
    is_diagonal: bool

    @classmethod
    def of(cls, run: list[Gate]) -> "_Step":
        if len(run) == 1:
            return cls(run[0].matrix, GATES[run[0].name].monomial, GATES[run[0].name].diagonal)
        a, b, c, d = (x if abs(x) > math.ulp(len(run)) else 0 for x in square_of(run))
        return cls(((a, b), (c, d)), not (b or c) or not (a or d), not (b or c))


_Placed = tuple[_Step, Wires, Wires]
"""With its controls and its targets."""


class _Replay(ProductState):
    def __init__(self, width: int, state: int, noise: float, effort: Effort) -> None:
        super().__init__(width, state, noise, effort)
        self.glimpse = Outcome(state, None)
        """The worst superposition so far on a wire that nothing later can mend."""
        self._start = state

    def run(self, circuit: Iterable[_Placed], finishing: Mapping[int, list[int]]) -> Outcome:
        """`finishing` lists, by a step's position, the wires that no later step can flip."""
        for position, (step, controls, targets) in enumerate(circuit):
            self.transform(step.matrix, step.is_monomial, controls, targets)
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
        self._known: dict[tuple[object, ...], _Step] = {}

    def __call__(self, state: int) -> Outcome:
        """Raises `OutOfSteps` if too much gets entangled before anything shows."""
        routine, count = self._routine, self._routine.budget.gates
        if count > MOST_GATES:
            raise OutOfSteps
        allowance, rounding = _SPARE_STEPS + _STEPS_PER_GATE * count, 2 * count * math.ulp(1.0)
        # Faint amplitudes can entangle everything, so later tries drop more of them.
        tries = [(noise, allowance) for noise in _NOISE_LEVELS]
        tries.append((_NOISE_LEVELS[0], int(min(_PATIENT_STEPS, self._effort.left / 2))))
        faintest = 0.0
        for noise, steps in tries:
            if _NOISE_LEVELS[0] < noise < faintest:
                continue
            self._effort.spend(routine.width // 4)
            simulation = _Replay(routine.width, state, noise, self._effort)
            with suppress(OutOfSteps), self._effort.at_most(steps):
                outcome = simulation.run(self._steps(), self._finishing)
                if simulation.dropped < _MOST_DROPPED:
                    return replace(outcome, noise=simulation.dropped + rounding)
            glimpse, faintest = simulation.glimpse, simulation.faintest
            if max(glimpse.stray.values(), default=0) > _FAINTEST_GLIMPSE:
                return replace(glimpse, noise=glimpse.noise + rounding)
        raise OutOfSteps

    def _steps(self) -> Iterator[_Placed]:
        for (controls, targets), alike in groupby(gates(self._routine.body), _WIRES):
            longest = _LONGEST_RUN if len(targets) == 1 else 1
            while run := list(islice(alike, longest)):
                self._effort.spend(len(run))
                key = tuple(map(_KIND, run))
                step = self._known.get(key) or self._known.setdefault(key, _Step.of(run))
                yield step, controls, targets

    @cached_property
    def _finishing(self) -> dict[int, list[int]]:
        last, finishing = {}, defaultdict(list)
        for position, (step, _, targets) in enumerate(self._steps()):
            if not step.is_diagonal:
                for wire in targets:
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
