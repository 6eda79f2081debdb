"""A phase for each basis state, kept as a few classes that share one."""

from nm_backend_statevector.matrices import ROUNDING, is_one
from nm_backend_statevector.tables import Tables

_PROBE = 0x9E3779B97F4A7C15
"""Any index will do, so long as an oracle is unlikely to single it out."""


class Phases:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.classes: list[tuple[complex, int]] = [(1, tables.full)]
        """Each phase with the table of the states that have it."""

    def multiply(self, table: int, factor: complex) -> None:
        if not table or is_one(factor):
            return
        merged: list[tuple[complex, int]] = []
        for phase, states in self.classes:
            inside = states & table
            for value, part in ((phase, states ^ inside), (phase * factor, inside)):
                if part:
                    _join(merged, value, part)
        self.classes = merged

    def without_linear_part(self) -> tuple["Phases", dict[int, complex]]:
        """Splits off a phase gate for each axis, where that leaves something simpler.

        The T gates of a decomposed Toffoli often straddle the end of a run, and leave these.
        """
        if len(self.classes) == 1:
            return self, {}
        size = 1 << self._tables.axes
        texts = [
            (phase, states.to_bytes(size // 8 + 1, "little")) for phase, states in self.classes
        ]

        def at(index: int) -> complex:
            return next(phase for phase, text in texts if text[index >> 3] >> (index & 7) & 1)

        rest, linear, base = Phases(self._tables), {}, _PROBE % size
        rest.classes = self.classes
        for axis in range(self._tables.axes):
            ratio = at(base | 1 << axis) / at(base & ~(1 << axis))
            if not is_one(ratio):
                linear[axis] = ratio
                rest.multiply(self._tables.variable(axis), 1 / ratio)
                if len(rest.classes) > 4 * len(self.classes):
                    return self, {}
        return (rest, linear) if linear and rest._bulk() < self._bulk() else (self, {})

    def _bulk(self) -> tuple[int, int]:
        return len(self.classes), -max(states.bit_count() for _, states in self.classes)


def _join(classes: list[tuple[complex, int]], phase: complex, states: int) -> None:
    for i, (known, others) in enumerate(classes):
        if abs(known - phase) < ROUNDING:
            classes[i] = known, others | states
            return
    classes.append((phase, states))
