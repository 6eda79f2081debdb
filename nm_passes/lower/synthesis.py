"""Lowers one gate, under any number of controls, to a target's gates."""

from collections.abc import Collection

from msgspec.structs import replace

from nm_core import Target
from nm_core.diagnostics import CompileError, error
from nm_core.gates import spelling
from nm_core.ir import Gate, Wires
from nm_core.plugins.exporter import MOST_OPERATIONS
from nm_passes.lower.angles import eighths
from nm_passes.lower.identities import MOST_CONTROLS, TooLarge, identities
from nm_passes.lower.one_qubit import OneQubitRoutes

_SAMPLED_CONTROLS = 64
"""The cost of a gate with more is taken to be in proportion."""


class Synthesiser:
    """With `keep_one_qubit`, gates on one qubit are only checked, to be merged before lowering."""

    def __init__(self, target: Target, keep_one_qubit: bool = False) -> None:
        self.target = target
        self._keep_one_qubit = keep_one_qubit
        self._routes = OneQubitRoutes(target)
        self._templates: dict[tuple[object, ...], list[Gate] | None] = {}
        self._counts: dict[tuple[object, ...], int] = {}

    def lower(self, gate: Gate, width: int) -> list[Gate]:
        """Gates equal to `gate`. They may borrow wires below `width`, in whatever state."""
        try:
            lowered = self._attempt(gate, width)
            if lowered is None:
                raise self._refusal(gate)
        except TooLarge:
            is_wide = len(gate.controls) > MOST_CONTROLS
            key = "export.too-many-controls" if is_wide else "export.too-large"
            raise error(
                key, gate.span, limit=MOST_CONTROLS if is_wide else MOST_OPERATIONS
            ) from None
        return lowered

    def count(self, gate: Gate, width: int) -> int:
        """About how many gates `lower` would give. One that it would refuse may yet cancel."""
        if self.target.allows(gate.name, len(gate.controls)):
            return 1
        spare, controls = _spare(gate, width), len(gate.controls)
        if controls > _SAMPLED_CONTROLS:
            sample = replace(gate, controls=gate.controls[:_SAMPLED_CONTROLS])
            room = width if spare > 1 else len(gate.targets) + _SAMPLED_CONTROLS + spare
            return self.count(sample, room) * controls // _SAMPLED_CONTROLS
        # Angles matter only where they are whole eighths, so one gate is lowered for its like.
        kind = gate.name, controls, spare, *map(eighths, gate.angles)
        if kind not in self._counts:
            self._counts[kind] = len(self._template(gate, spare) or (gate,))
        return self._counts[kind]

    def _refusal(self, gate: Gate) -> CompileError:
        name = spelling(gate.name, len(gate.controls))
        if gate.angles:
            name += f"({', '.join(map(repr, gate.angles))})"
        with_room = self._template(gate, spare=1)
        key = "export.no-exact-form" if with_room is None else "export.nothing-to-borrow"
        return error(key, gate.span, gate=name, target=self.target.name)

    def _attempt(self, gate: Gate, width: int) -> list[Gate] | None:
        spare = _spare(gate, width)
        if (template := self._template(gate, spare)) is None:
            return None
        place, span = _Places({(): (), (0,): gate.targets[:1] or gate.controls[:1]}), gate.span
        place.wires = gate.targets + gate.controls
        if spare:
            place.wires += idle_wires(place.wires, spare)
        return [Gate(g.name, place[g.targets], place[g.controls], g.angles, span) for g in template]

    def _template(self, gate: Gate, spare: int) -> list[Gate] | None:
        """The gate lowered with its targets first, then its controls, then the wires to borrow."""
        key = gate.name, len(gate.controls), gate.angles, spare
        if key not in self._templates:
            targets, width = len(gate.targets), len(gate.targets) + len(gate.controls)
            plain = Gate(gate.name, (*range(targets),), (*range(targets, width),), gate.angles)
            self._templates[key] = self._derive(plain, width, spare)
        return self._templates[key]

    def _derive(self, gate: Gate, width: int, spare: int) -> list[Gate] | None:
        if self.target.allows(gate.name, len(gate.controls)):
            return [gate]
        if width == 1 and not gate.controls:
            if not self._routes.reaches(gate):
                return None
            return [gate] if self._keep_one_qubit else self._routes.follow(gate)
        for parts in identities(gate, self.target, (*range(width, width + spare),)):
            if (lowered := self._all(parts, width + spare)) is not None:
                return lowered
        return None

    def _all(self, parts: list[Gate], width: int) -> list[Gate] | None:
        gates: list[Gate] = []
        for part in parts:
            if self.target.allows(part.name, len(part.controls)):
                gates.append(part)
            elif (lowered := self._attempt(part, width)) is None:
                return None
            else:
                gates += lowered
                if len(gates) > MOST_OPERATIONS:
                    raise TooLarge
        return gates


def _spare(gate: Gate, width: int) -> int:
    """How many idle wires a gate is given: all that it could use, or else one."""
    busy = len(gate.targets) + len(gate.controls)
    wanted = max(busy - 3, 0)
    return wanted if wanted <= width - busy else min(width - busy, 1)


class _Places(dict[Wires, Wires]):
    """Where the wires of a template's gates go. Gates on the same wires share one tuple."""

    __slots__ = ("wires",)
    wires: Wires

    def __missing__(self, local: Wires) -> Wires:
        placed = self[local] = tuple([self.wires[wire] for wire in local])
        return placed


def idle_wires(busy: Collection[int], count: int) -> Wires:
    """The lowest wires that are not busy."""
    return tuple(sorted(set(range(len(busy) + count)).difference(busy))[:count])
