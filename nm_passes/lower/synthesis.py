"""Lowers one gate, under any number of controls, to a target's gates."""

from collections.abc import Collection

from nm_core import Target
from nm_core.diagnostics import CompileError, error
from nm_core.gates import spelling
from nm_core.ir import Gate, Operation, Wires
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

    def count(self, gate: Gate, width: int) -> int:
        """How many gates `lower` would give. One that it would refuse may yet cancel."""
        try:
            return len(self._template(gate, _can_borrow(gate, width)) or (gate,))
        except TooLarge:
            raise too_large(gate) from None

    def _refusal(self, gate: Gate) -> CompileError:
        name = spelling(gate.name, len(gate.controls))
        if gate.angles:
            name += f"({', '.join(map(repr, gate.angles))})"
        with_room = self._template(gate, can_borrow=True)
        key = "export.no-exact-form" if with_room is None else "export.nothing-to-borrow"
        return error(key, gate.span, gate=name, target=self.target.name)

    def _attempt(self, gate: Gate, width: int) -> list[Gate] | None:
        can_borrow = _can_borrow(gate, width)
        if (template := self._template(gate, can_borrow)) is None:
            return None
        place, span = _Places({(): (), (0,): gate.targets[:1] or gate.controls[:1]}), gate.span
        place.wires = gate.targets + gate.controls
        if can_borrow:
            place.wires += (first_idle(place.wires),)
        return [Gate(g.name, place[g.targets], place[g.controls], g.angles, span) for g in template]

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
            if self.target.allows(part.name, len(part.controls)):
                gates.append(part)
            elif (lowered := self._attempt(part, width)) is None:
                return None
            else:
                gates += lowered
                if len(gates) > MOST_OPERATIONS:
                    raise TooLarge
        return gates


def _can_borrow(gate: Gate, width: int) -> bool:
    # No gate on three qubits or fewer has a use for another.
    return 3 < len(gate.targets) + len(gate.controls) < width


class _Places(dict[Wires, Wires]):
    """Where the wires of a template's gates go. Gates on the same wires share one tuple."""

    __slots__ = ("wires",)
    wires: Wires

    def __missing__(self, local: Wires) -> Wires:
        placed = self[local] = tuple([self.wires[wire] for wire in local])
        return placed


def first_idle(busy: Collection[int]) -> int:
    return min(set(range(len(busy) + 1)).difference(busy))


def too_large(at: Operation) -> CompileError:
    return error("export.too-large", at.span, limit=MOST_OPERATIONS)
