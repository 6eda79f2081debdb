"""Reads two CZs or CNOTs around a rotation as the one rotation about ZZ that they make.

A transpiler moves arbitrary angles through such a pair, though through neither gate alone.
"""

import cmath
import math
from collections.abc import Iterable, Iterator

from nm_core.ir import Gate
from nm_passes.logic import Effort
from nm_passes.verify.squares import LONGEST_RUN, ROUNDING, square_of
from nm_passes.verify.symbolic.angles import is_round

_FAINT = 1e-14


class Pairs:
    """The circuit in is the circuit out times `phases`, to within `error` in operator norm."""

    def __init__(self, effort: Effort) -> None:
        self.error = 0.0
        self.phases: list[float] = []
        self._effort = effort
        self._open: dict[int, list[Gate]] = {}
        """By each of its wires: a CZ or a CNOT, and the one-qubit gates that have followed it."""

    def joined(self, circuit: Iterable[Gate]) -> Iterator[Gate]:
        for gate in circuit:
            is_link = len(gate.controls) == 1 and gate.name in ("X", "Z")
            if not is_link and not self._open:
                yield gate
                continue
            wires = gate.targets + gate.controls
            held = self._open.get(wires[0]) if wires else None
            if held and len(wires) == len(gate.targets) == 1 and len(held) < LONGEST_RUN:
                held.append(gate)
                continue
            is_second = is_link and held is self._open.get(wires[1])
            if held and is_second and (rotation := self._pair(held[0], held[1:], gate)):
                self._close(wires[0])
                yield from rotation
                continue
            for wire in wires:
                yield from self._close(wire)
            if is_link:
                self._open[wires[0]] = self._open[wires[1]] = [gate]
            else:
                yield gate
        for wire in list(self._open):
            yield from self._close(wire)

    def _close(self, wire: int) -> list[Gate]:
        held = self._open.pop(wire, [])
        if held:
            del self._open[held[0].targets[0] + held[0].controls[0] - wire]
        return held

    def _pair(self, first: Gate, between: list[Gate], second: Gate) -> list[Gate] | None:
        """A CNOT is a CZ between Hadamards. Two with round angles between are best left alone."""
        before, after = ([Gate("H", g.targets)] * (g.name == "X") for g in (first, second))
        if before and all(is_round(angle) for gate in between for angle in gate.angles):
            return None
        rotation = self._rotation([*before, *between, *after], *second.targets, *second.controls)
        return rotation and [*before, *rotation, *after]

    def _rotation(self, between: list[Gate], first: int, second: int) -> list[Gate] | None:
        """Some gates between two CZs, with those, if just one of the wires leaves the basis."""
        self._effort.spend(20 + 3 * len(between))
        runs = {wire: [g for g in between if g.targets == (wire,)] for wire in (first, second)}
        squares = {wire: square_of(run) for wire, run in runs.items()}
        mixing = {wire: min(abs(a), abs(c)) for wire, (a, _, c, _) in squares.items()}
        still, turned = sorted(runs, key=mixing.__getitem__)
        if not mixing[still] <= _FAINT < mixing[turned]:
            return None
        a, b, c, d = squares[turned]
        theta, phi = 2 * math.atan2(abs(c), abs(a)), cmath.phase(c / a)
        lam = cmath.phase(-b / a)
        rebuilt = square_of([Gate("U", (turned,), (), (theta, phi, lam))])
        unit = a / abs(a)
        misfit = math.hypot(
            *[abs(x - unit * y) for x, y in zip((a, b, c, d), rebuilt, strict=True)]
        )
        if not misfit <= _FAINT:
            return None
        self.error += misfit + 2 * mixing[still] + (len(between) + 3) * ROUNDING
        self.phases.append(cmath.phase(a))
        # An X that passes the second CZ leaves a Z on the other wire.
        flips = abs(squares[still][0]) < 0.5
        return [
            Gate("P", (turned,), (), (lam,)),
            Gate("SX", (turned,)),
            Gate("RZZ", (turned, still), (), (theta,)),
            Gate("SXdg", (turned,)),
            Gate("P", (turned,), (), (phi,)),
            *[Gate("Z", (turned,))] * flips,
            *runs[still],
        ]
