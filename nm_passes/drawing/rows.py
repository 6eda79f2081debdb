"""The rows of a picture. In a wide circuit, wires that every mark treats alike share one."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise

from msgspec import Struct

from nm_core.diagnostics.wording import clipped
from nm_core.ir import Register, Routine
from nm_passes.drawing.marks import Mark

_MOST_UNBUNDLED = 12
_SMALLEST_BUNDLE = 3
_LONGEST_NAME = 20


class Row(Struct, frozen=True):
    label: str
    first: int
    size: int


def rows_of(routine: Routine, ends: Iterable[int]) -> list[Row]:
    """`ends` are the wires before which some mark needs a new row."""
    registers = Registers(routine)
    cuts = {0, routine.width, *ends}
    for register in routine.registers:
        cuts |= {register.start, register.start + register.size}
    rows = []
    for first, stop in pairwise(sorted(cuts)):
        if routine.width > _MOST_UNBUNDLED and stop - first >= _SMALLEST_BUNDLE:
            rows.append(Row(registers.label(first, stop - first), first, stop - first))
        else:
            rows += [Row(registers.label(wire, 1), wire, 1) for wire in range(first, stop)]
    return rows


class Registers:
    """Names the wires of a routine."""

    def __init__(self, routine: Routine) -> None:
        self._registers = sorted(routine.registers, key=lambda register: register.start)
        self._starts = [register.start for register in self._registers]

    def label(self, first: int, count: int) -> str:
        register = Register("", 0, 0)
        if (at := bisect_right(self._starts, first)) and first in self._registers[at - 1].indices:
            register = self._registers[at - 1]
        name, low = clipped(register.name, _LONGEST_NAME), first - register.start
        if count > 1:
            return f"{name}[{low}..{low + count - 1}]"
        return name if register.size == 1 else f"{name}[{low}]"


def stretch_ends(mark: Mark) -> list[int]:
    """The start and the stop of each stretch of consecutive wires that play one part in a mark."""
    arguments = {register.start for register in mark.callee.registers} if mark.callee else ()
    ends: list[int] = []
    for wires, breaks in (mark.targets, arguments), (mark.controls, ()):
        for place, wire in enumerate(wires if mark.callee else sorted(wires)):
            if place and wire == ends[-1] and place not in breaks:
                ends[-1] += 1
            else:
                ends += wire, wire + 1
    return ends
