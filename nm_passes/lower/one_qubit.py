"""Writes a one-qubit gate in a target's gates, by the shortest chain of exact identities."""

import math
from collections.abc import Iterator

from nm_core import Target
from nm_core.ir import Gate
from nm_passes.lower.angles import EIGHTH, PHASE_GATES, eighths

_Part = str | float | tuple[str, *tuple[float, ...]]
"""A gate's name, a global phase, or a gate's name and angles."""

_LONGEST_CHAIN = 8
_QUARTER = math.pi / 2
_PHASE_WORDS = ("", "T", "S", "S T", "Z", "Z T", "Sdg", "Tdg")


class OneQubitRoutes:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._routes: dict[tuple[object, ...], tuple[float, int]] = {}
        self._followed: dict[tuple[Gate, int], list[Gate]] = {}

    def reaches(self, gate: Gate) -> bool:
        return self._route(gate, _LONGEST_CHAIN)[0] < math.inf

    def follow(self, gate: Gate, steps: int = _LONGEST_CHAIN) -> list[Gate]:
        """The target's gates for a gate that it `reaches`."""
        if self._target.allows(gate.name, 0):
            return [gate]
        if (gates := self._followed.get((gate, steps))) is None:
            parts = _spelled(gate, self._identities(gate)[self._route(gate, steps)[1]])
            gates = [native for part in parts for native in self.follow(part, steps - 1)]
            if not gate.angles:
                self._followed[gate, steps] = gates
        return gates

    def _route(self, gate: Gate, steps: int) -> tuple[float, int]:
        """The fewest gates within some steps, and the identity to start with."""
        if self._target.allows(gate.name, 0):
            return len(gate.targets), 0
        if not steps:
            return math.inf, 0
        # Angles matter only where they are whole eighths, so one route serves all the others.
        key = steps, gate.name, *map(eighths, gate.angles)
        if key not in self._routes:
            self._routes[key] = min(
                (sum(self._route(part, steps - 1)[0] for part in _spelled(gate, word)), index)
                for index, word in enumerate(self._identities(gate))
            )
        return self._routes[key]

    def _identities(self, gate: Gate) -> list[list[_Part]]:
        if self._target.allows("U", 0) and (angles := _as_general(gate)):
            return [[("U", *angles)], *_words(gate)]
        return _words(gate)


def _spelled(gate: Gate, word: list[_Part]) -> Iterator[Gate]:
    for part in word:
        if isinstance(part, float):
            yield Gate("GPhase", (), (), (part,))
        elif isinstance(part, str):
            yield Gate(part, gate.targets)
        else:
            yield Gate(part[0], gate.targets, (), part[1:])


def _as_general(gate: Gate) -> tuple[float, ...]:
    match gate.name:
        case "P":
            return 0.0, 0.0, *gate.angles
        case "Rx":
            return *gate.angles, -_QUARTER, _QUARTER
        case "Ry":
            return *gate.angles, 0.0, 0.0
        case "H":
            return _QUARTER, 0.0, math.pi
        case "X":
            return math.pi, 0.0, math.pi
        case "Y":
            return math.pi, _QUARTER, _QUARTER
    return ()


def _words(gate: Gate) -> list[list[_Part]]:
    """Sequences, first gate first, that equal a gate exactly."""
    angle = gate.angles[0] if gate.angles else 0.0
    match gate.name:
        case "I":
            return [[]]
        case "X":
            return [[("Rx", math.pi), _QUARTER], ["SX", "SX"], ["H", "Z", "H"]]
        case "Y":
            return [[("Ry", math.pi), _QUARTER], ["Z", "X", _QUARTER]]
        case "H":
            return [["Z", ("Ry", _QUARTER)], ["S", "SX", "S", -EIGHTH]]
        case "SX":
            return [[("Rx", _QUARTER), EIGHTH], ["H", "S", "H"]]
        case "SXdg":
            return [[("Rx", -_QUARTER), -EIGHTH], ["H", "Sdg", "H"], ["Z", "SX", "Z", -_QUARTER]]
        case "Rx":
            return [["H", ("Rz", angle), "H"], ["S", ("Ry", angle), "Sdg"]]
        case "Ry":
            return [["SX", ("Rz", angle), "SXdg"], ["Sdg", ("Rx", angle), "S"]]
        case "Rz":
            about_y: list[_Part] = [("Rx", -_QUARTER), ("Ry", angle), ("Rx", _QUARTER)]
            return [[("P", angle), -angle / 2], ["H", ("Rx", angle), "H"], about_y]
        case "P":
            return [*_phase_words(eighths(angle)), [("Rz", angle), angle / 2]]
        case "U":
            return [[("P", gate.angles[2]), ("Ry", angle), ("P", gate.angles[1])]]
    return [[("P", PHASE_GATES[gate.name] * EIGHTH)]]


def _phase_words(count: int | None) -> list[list[_Part]]:
    if count is None:
        return []
    quarters, odd = divmod(count % 8, 2)
    words = [_PHASE_WORDS[count % 8], "S " * quarters + "T" * odd, "T " * (count % 8)]
    return [[*word.split()] for word in words]
