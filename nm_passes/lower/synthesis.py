"""Lowers one gate, under any number of controls, to a target's gates."""

from collections.abc import Collection

from nm_core import Target
from nm_core.diagnostics import CompileError, error
from nm_core.gates import spelling
from nm_core.ir import Gate
from nm_core.plugins.exporter import MOST_OPERATIONS
from nm_passes.lower.identities import TooLarge, identities
from nm_passes.lower.one_qubit import OneQubitRoutes


class Synthesiser:
    """With `keep_one_qubit`, gates on one qubit are only checked, to be merged before lowering."""

    def __init__(self, target: Target, keep_one_qubit: bool = False) -> None:
        self.target = target
        self._keep_one_qubit = keep_one_qubit
        self._routes = OneQubitRoutes(target)
        self._templates: dict[tuple[object, ...], list[Gate] | None] = {}

    def lower(self, gate: Gate, width: int) -> list[Gate]:
        """Gates equal to `gate`. They may borrow a wire below `width`, in whatever state it is."""
        try:
            lowered = self._attempt(gate, width)
            if lowered is None:
                raise self._refusal(gate)
        except TooLarge:
            raise too_large(gate) from None
        return lowered

    def _refusal(self, gate: Gate) -> CompileError:
        name = spelling(gate.name, len(gate.controls))
        if gate.angles:
            name += f"({', '.join(map(repr, gate.angles))})"
        with_room = self._template(gate, can_borrow=True)
        key = "export.no-exact-form" if with_room is None else "export.nothing-to-borrow"
        return error(key, gate.span, gate=name, target=self.target.name)

    def _attempt(self, gate: Gate, width: int) -> list[Gate] | None:
        wires = (*gate.targets, *gate.controls)
        template = self._template(gate, can_borrow=len(wires) < width)
        if template is None:
            return None
        place = (*wires, first_idle(wires)).__getitem__
        span = gate.span
        return [
            Gate(
                g.name, tuple(map(place, g.targets)), tuple(map(place, g.controls)), g.angles, span
            )
            for g in template
        ]

    def _template(self, gate: Gate, can_borrow: bool) -> list[Gate] | None:
        """The gate lowered with its targets first, then its controls, then a wire to borrow."""
        key = gate.name, len(gate.controls), gate.angles, can_borrow
        if key not in self._templates:
            targets, width = len(gate.targets), len(gate.targets) + len(gate.controls)
            plain = Gate(gate.name, (*range(targets),), (*range(targets, width),), gate.angles)
            self._templates[key] = self._derive(plain, width, can_borrow)
        return self._templates[key]

    def _derive(self, gate: Gate, width: int, can_borrow: bool) -> list[Gate] | None:
        if self.target.allows(gate.name, len(gate.controls)):
            return [gate]
        if width == 1 and not gate.controls:
            if not self._routes.reaches(gate):
                return None
            return [gate] if self._keep_one_qubit else self._routes.follow(gate)
        for parts in identities(gate, self.target, width if can_borrow else None):
            if (lowered := self._all(parts, width + can_borrow)) is not None:
                return lowered
        return None

    def _all(self, parts: list[Gate], width: int) -> list[Gate] | None:
        gates: list[Gate] = []
        for part in parts:
            if (lowered := self._attempt(part, width)) is None:
                return None
            gates += lowered
            if len(gates) > MOST_OPERATIONS:
                raise TooLarge
        return gates


def first_idle(busy: Collection[int]) -> int:
    return min(set(range(len(busy) + 1)).difference(busy))


def too_large(gate: Gate) -> CompileError:
    return error("export.too-large", gate.span, limit=MOST_OPERATIONS)
