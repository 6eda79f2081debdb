"""Takes the arbitrary angles that a transpiler brings back out of a circuit.

A rotation about Z commutes with a control, and one about X with a CNOT's target. Merging and
resynthesis move such rotations freely, so round angles turn into arbitrary ones. Pushing each
rotation as far forward as it commutes makes it meet its inverse, and leaves the round angles.
"""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from nm_core.gates import GATES
from nm_core.ir import Gate
from nm_passes.logic import Effort
from nm_passes.verify.squares import (
    IDENTITY,
    LONGEST_RUN,
    ROUNDING,
    Square,
    square_of,
    times,
)
from nm_passes.verify.symbolic.angles import is_round
from nm_passes.verify.symbolic.pairs import Pairs

_HADAMARD: Square = math.sqrt(0.5), math.sqrt(0.5), math.sqrt(0.5), -math.sqrt(0.5)
_ABOUT_X = frozenset({"X", "Rx", "SX", "SXdg", "RXX"})
_MARGIN = 512
_FIRST_ROTATIONS = tuple(
    (theta * math.pi / 8, 0.0, lam * math.pi / 8)
    for theta in (2, -2, 1, -1, 3, -3)
    for lam in range(8)
)


class Gauge:
    """`error` bounds the distance, in operator norm, between the circuit in and the circuit out."""

    def __init__(self, tolerance: float, effort: Effort) -> None:
        self.error = 0.0
        self._slack = min(tolerance / 20, 1e-7)
        self._effort = effort
        self._runs: dict[int, list[Gate]] = defaultdict(list)
        self._pushed: dict[int, Square] = {}
        self._on_x: dict[int, bool] = {}
        self._phases: list[float] = []

    def fixed(self, circuit: Iterable[Gate]) -> Iterator[Gate]:
        pairs = Pairs(self._effort)
        for gate in pairs.joined(circuit):
            if not gate.controls and len(gate.targets) == 1:
                self._effort.spend(1)
                self._runs[gate.targets[0]].append(gate)
                if len(self._runs[gate.targets[0]]) > LONGEST_RUN:
                    yield from self._flush(gate.targets[0], None)
                continue
            for wire in gate.controls:
                yield from self._flush(wire, False)
            on_x = gate.name in _ABOUT_X
            for wire in gate.targets:
                yield from self._flush(wire, on_x if on_x or GATES[gate.name].diagonal else None)
            yield gate
        for wire in sorted({*self._runs, *self._pushed}):
            yield from self._flush(wire, None)
        self._phases += pairs.phases
        turns = math.fsum(phase / math.tau for phase in self._phases)
        self.error += pairs.error + len(self._phases) * ROUNDING
        yield Gate("GPhase", (), (), (math.remainder(turns, 1) * math.tau,))

    def _flush(self, wire: int, on_x: bool | None) -> list[Gate]:
        """What must precede a gate that commutes with X or with Z here, or with neither."""
        run, was_on_x = self._runs.pop(wire, []), self._on_x.get(wire, False)
        self._on_x[wire] = bool(on_x)
        if wire not in self._pushed:
            if all(is_round(angle) for gate in run for angle in gate.angles):
                return run
        elif not run and on_x == was_on_x:
            return run
        self._effort.spend(20 + 3 * len(run))
        matrix = square_of(run, self._pushed.pop(wire, IDENTITY))
        self.error += (len(run) + 3) * ROUNDING
        natural, push = (was_on_x, bool(on_x)), on_x is not None
        for before, after in product((was_on_x, not was_on_x), (natural[1], not natural[1])):
            emitted = self._split(wire, matrix, before, after, push and after == on_x, strict=True)
            if emitted is not None:
                return emitted
        # Three round rotations in a row merge into arbitrary angles, so the first is guessed.
        frame = [Gate("H", (wire,))] * was_on_x
        for angles in _FIRST_ROTATIONS:
            self._effort.spend(10)
            first = Gate("U", (wire,), (), angles)
            undone = square_of([first.inverse()])
            rest = times(matrix, _conjugated(undone) if was_on_x else undone)
            emitted = self._split(wire, rest, *natural, push, strict=True)
            if emitted is not None:
                return [*frame, first, *frame, *emitted]
        return self._split(wire, matrix, *natural, push, strict=False) or []

    def _split(
        self, wire: int, matrix: Square, before: bool, after: bool, push: bool, strict: bool
    ) -> list[Gate] | None:
        """The matrix as `U(theta, phi, lambda)`, with a Hadamard before and after it if asked.

        With `strict`, this gives up unless every angle that stays behind is round.
        """
        matrix = times(matrix, _HADAMARD) if before else matrix
        matrix = a, b, c, _ = times(_HADAMARD, matrix) if after else matrix
        theta, theta_round = self._rounded(2 * math.atan2(abs(c), abs(a)), 1)
        lam, lam_round = 0.0, True
        if theta not in (0, math.pi):
            lam, lam_round = self._rounded(cmath.phase(-b / a if a else 1), math.sin(theta))
        cos, sin, turn = math.cos(theta / 2), math.sin(theta / 2), cmath.exp(-1j * lam)
        # What is left once U(theta, 0, lambda) is undone should be diagonal.
        low, upper, lower, high = times(matrix, (cos, sin, -turn * sin, turn * cos))
        angle = cmath.phase(high / low)
        phi, phi_round = self._rounded(angle, 1)
        if strict and not (theta_round and lam_round and (phi_round or push)):
            return None
        self.error += max(abs(upper), abs(lower)) + abs(phi - angle)
        self._phases.append(cmath.phase(low))
        if push and not phi_round:
            rotation: Square = 1, 0, 0, cmath.exp(1j * phi)
            self._pushed[wire] = _conjugated(rotation) if after else rotation
            phi = 0.0
        if not theta and not phi and before == after:
            return []
        frame = [Gate("H", (wire,))]
        return [*frame * before, Gate("U", (wire,), (), (theta, phi, lam)), *frame * after]

    def _rounded(self, angle: float, weight: float) -> tuple[float, bool]:
        """The roundest angle nearby. It looks further for one with less `weight`."""
        slack = min(self._slack / weight, 1e-3) / math.pi
        share = angle / math.pi
        fine = min(math.ldexp(_MARGIN, math.frexp(slack)[1]), 0.25)
        for grid in 0.25, max(fine, 2**-10), max(fine, 2**-26):
            if abs(noise := math.remainder(share, grid)) <= slack:
                return (share - noise) * math.pi, True
        # Past that, only a round angle plus one small power of two is too neat for chance.
        noise = math.remainder(share, 2**-10)
        power = math.copysign(2 ** round(math.log2(abs(noise))), noise) if noise else 0.0
        if abs(noise - power) <= slack:
            return (share - noise + power) * math.pi, True
        return angle, False


def _conjugated(matrix: Square) -> Square:
    return times(_HADAMARD, times(matrix, _HADAMARD))
