"""The linear state of minus carriers: made from clean scratch, lent to adapters, and released."""

from msgspec import Struct

from nm_core import Span
from nm_core.diagnostics import Diagnostic, diagnostic, phrase
from nm_passes.monomorphize.state.values import Qubits


class Change(Struct, frozen=True):
    """A `prepare_minus` or a `release_minus`. It ends every earlier view of its wire."""

    serial: int
    span: Span
    is_live: bool


class Carriers:
    """The last change to each wire of one routine."""

    def __init__(self) -> None:
        self.changes: dict[int, Change] = {}
        self.borrowed: set[int] = set()
        """The wires that hold a carrier of the caller's."""
        self._serial = 0

    def change(self, wire: int, span: Span, is_live: bool) -> Qubits:
        """The only view of the wire from now on."""
        self._serial += 1
        # Replaced, not changed, so that whoever holds the earlier table holds a snapshot.
        self.changes = {**self.changes, wire: Change(self._serial, span, is_live)}
        return Qubits(wire, 1, "MinusAncilla" if is_live else "CleanAncilla", self._serial)

    def holds(self, wire: int) -> bool:
        return wire in self.borrowed or (wire in self.changes and self.changes[wire].is_live)

    def stale_use(self, view: Qubits, span: Span) -> Diagnostic | None:
        for wire, change in self.changes.items():
            if wire in view.wires and view.serial < change.serial:
                ended = diagnostic("adapter.view-ended", span)
                return ended.also(phrase("adapter.ended-here"), change.span)
        return None

    def left_live(self) -> list[Diagnostic]:
        return [diagnostic("adapter.left-live", c.span) for c in self.changes.values() if c.is_live]

    def restore(self, earlier: dict[int, Change]) -> list[Diagnostic]:
        """Ends a branch or a loop body, which must leave each carrier as it found it."""
        changed = [
            diagnostic("adapter.unbalanced", change.span)
            for wire, change in self.changes.items()
            if change is not (was := earlier.get(wire))
            and (change.is_live or (was and was.is_live))
        ]
        self.changes = earlier
        return changed
