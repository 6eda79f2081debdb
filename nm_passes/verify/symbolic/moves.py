"""Steps on wires, less each pair of Hadamards that has only CZs and quarter turns between.

A CNOT that a transpiler wrote with other gates then costs the path sum no variable.
"""

from typing import Any

from nm_core.ir import Gate
from nm_passes.verify.symbolic.angles import EIGHTH, HALF, QUARTER
from nm_passes.verify.symbolic.steps import (
    COPY,
    FLIP,
    FRAME,
    GLOBAL,
    HADAMARD,
    PHASE,
    SIGN,
    SWAP,
    Step,
)

CONTROLLED = SIGN + 1

Move = tuple[int, int, Any]
"""A kind, its target wire, and its angle, its other wire, or the whole of a controlled step."""


class Moves:
    """The gates so far are `made`, times the phase `constant`."""

    def __init__(self, as_written: bool) -> None:
        self._as_written = as_written
        self.made: list[Move | None] = []
        self.constant = 0
        self._open: dict[int, list[int]] = {}
        """By wire: where its last Hadamard is in `made`, and each move on it since."""
        self._superposed: set[int] = set()
        """The wires with an odd number of Hadamards that are sure to stay."""

    def add(self, gate: Gate, steps: list[Step]) -> None:
        controls, targets = gate.controls, gate.targets
        for kind, index, angle in steps:
            if controls and kind <= SWAP:
                for wire in controls + targets if self._open else ():
                    self._close(wire)
                self.made.append((CONTROLLED, controls[0], (kind, angle, controls, targets)))
            elif kind in (PHASE, FRAME):
                self._turn(targets[index], angle)
            elif kind == GLOBAL:
                self.constant += angle
            elif kind == HADAMARD:
                self._hadamard(targets[index])
            elif kind == FLIP:
                self._flip(targets[0])
            elif kind == SIGN:
                self.cz(*targets)
            else:
                self.cnot(targets[1 - index], targets[index])

    def cnot(self, control: int, target: int) -> None:
        if self._open:
            self._close(control)
            self._close(target)
        self.made.append((COPY, target, control))

    def cz(self, first: int, second: int) -> None:
        if first in self._open and second in self._open:
            # Only one can become a target. The other's Hadamard more likely ends a superposition.
            ends = second in self._superposed and first not in self._superposed
            self._close(second if ends else first)
        self._note((SIGN, first, second) if first in self._open else (SIGN, second, first))

    def _turn(self, wire: int, angle: int) -> None:
        if angle & (QUARTER - 1):
            self._close(wire)
        self._note((PHASE, wire, angle))

    def _flip(self, wire: int) -> None:
        self._note((FLIP, wire, 0))

    def _note(self, move: Move) -> None:
        if move[1] in self._open:
            self._open[move[1]].append(len(self.made))
        self.made.append(move)

    def _close(self, wire: int) -> None:
        if self._open.pop(wire, None):
            self._superposed ^= {wire}

    def _hadamard(self, wire: int) -> None:
        if wire not in self._open:
            if not self._as_written:
                self._open[wire] = [len(self.made)]
            self.made.append((HADAMARD, wire, 0))
            return
        quarters = self._conjugate(self._open.pop(wire))
        if quarters & 2:
            self._flip(wire)
        if quarters & 1:
            # HSH is S† H S†, times exp(i pi / 4).
            self._turn(wire, -QUARTER)
            self._hadamard(wire)
            self._turn(wire, -QUARTER)
            self.constant += EIGHTH

    def _conjugate(self, places: list[int]) -> int:
        """Takes a Hadamard, and then the quarter turns, past the moves after it. Counts those."""
        made, quarters = self.made, 0
        for place in places:
            move, made[place] = made[place], None
            assert move is not None
            kind, wire, value = move
            if kind == PHASE:
                quarters += value // QUARTER
            elif kind == SIGN:
                made[place] = COPY, wire, value
            elif kind == FLIP:
                made[place] = PHASE, wire, HALF
                self.constant += quarters * QUARTER
                quarters = -quarters
        return quarters & 3
