"""The linear state of minus carriers: made from clean scratch, lent to adapters, and released."""

from msgspec import Struct

from nm_core import Span
from nm_core.diagnostics import Diagnostic, diagnostic
from nm_passes.monomorphize.state.values import Qubits


class Change(Struct, frozen=True):
    """A `prepare_minus` or a `release_minus`. It ends every earlier view of its wire."""

    serial: int
    span: Span
    is_live: bool


class Carriers:
    """The last change to each wire of one routine."""

    __slots__ = ("_changes", "_live", "_serial", "borrowed", "history")

    def __init__(self) -> None:
        self.borrowed: set[int] = set()
        """The wires that hold a carrier of the caller's."""
        self.history: list[tuple[int, Change | None]] = []
        """The wire of each change, and the change that it replaced."""
        self._changes: dict[int, Change] = {}
        self._live: dict[int, Change] = {}
        self._serial = 0

    def change(self, wire: int, span: Span, is_live: bool) -> Qubits:
        """The only view of the wire from now on."""
        self._serial += 1
        self.history.append((wire, self._changes.get(wire)))
        self._set(wire, Change(self._serial, span, is_live))
        return Qubits(wire, 1, "MinusAncilla" if is_live else "CleanAncilla", self._serial)

    def holds(self, wire: int) -> bool:
        return wire in self.borrowed or wire in self._live

    def ended_by(self, view: Qubits) -> Change | None:
        """A later change to one of a view's wires."""
        changes = self._changes
        for wire in view.wires if view.size < len(changes) else changes:
            if wire in changes and wire in view.wires and view.serial < changes[wire].serial:
                return changes[wire]
        return None

    def left_live(self) -> list[Diagnostic]:
        return [diagnostic("adapter.left-live", change.span) for change in self._live.values()]

    def restore(self, length: int) -> list[Diagnostic]:
        """Undoes a branch or a loop body, which must leave each carrier as it found it."""
        found = dict(reversed(self.history[length:]))
        del self.history[length:]
        unbalanced = []
        for wire, was in sorted(found.items()):
            if wire in self._live or (was and was.is_live):
                unbalanced.append(diagnostic("adapter.unbalanced", self._changes[wire].span))
            self._set(wire, was)
        return unbalanced

    def _set(self, wire: int, change: Change | None) -> None:
        self._live.pop(wire, None)
        if change is None:
            del self._changes[wire]
            return
        self._changes[wire] = change
        if change.is_live:
            self._live[wire] = change
