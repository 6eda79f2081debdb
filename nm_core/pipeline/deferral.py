"""Unitary stand-ins for bodies that measure, reset and branch, so that they can be compared.

A measurement copies its qubit to a wire of its own, a reset swaps its qubit out to one, and each
condition is a further input. Two bodies whose stand-ins are equal have the same operator for every
sequence of outcomes.
"""

from collections.abc import Hashable, Iterator

from nm_core import ir
from nm_core.semantics.flatten import flatten


class Deferral:
    """The stand-in for one body. Bodies that share `wires` give like events the same wire."""

    def __init__(self, body: ir.Body, width: int, wires: dict[Hashable, int]) -> None:
        self._width = width
        self._wires = wires
        self._last_measured: dict[int, int] = {}
        self._measurements = 0
        self._assertions = 0
        self._depth = 0
        self._resets: dict[int, int] = {}
        self.events: set[Hashable] = set()
        self.discarded: set[int] = set()
        """The wires that resets swap in. Only where they are 0 is the stand-in true to the body."""
        self.body = tuple(self._unitary(body))

    def _wire(self, *event: Hashable) -> int:
        self.events.add(event)
        return self._wires.setdefault(event, self._width + len(self._wires))

    def _condition(self, kind: str, condition: ir.Expr) -> int:
        read = tuple(self._last_measured.get(bit) for bit in ir.bits_read(condition))
        return self._wire(kind, condition, read)

    def _unitary(self, body: ir.Body) -> Iterator[ir.Operation]:
        for op in flatten(body):
            match op:
                case ir.Gate():
                    yield op
                case ir.Measure():
                    for wire, bit in zip(op.wires, op.bits, strict=True):
                        self._measurements += 1
                        self._last_measured[bit] = self._measurements
                        yield ir.Gate("X", (self._wire("bit", bit, self._measurements),), (wire,))
                case ir.Reset():
                    for wire in op.wires:
                        self._resets[wire] = self._resets.get(wire, 0) + 1
                        fresh = self._wire("reset", wire, self._resets[wire])
                        self.discarded.add(fresh)
                        yield ir.Gate("SWAP", (wire, fresh))
                case ir.Assert():
                    self._assertions += 1
                    noted = self._condition(f"assert {self._assertions}", op.condition)
                    yield ir.Gate("X", (noted,))
                case ir.If():
                    yield from self._branch(op)

    def _branch(self, branch: ir.If) -> Iterator[ir.Operation]:
        # The depth keeps a branch off the controls of one around it with the same condition.
        holds = self._condition(f"if {self._depth}", branch.condition)
        self._depth += 1
        for arm in branch.body, branch.otherwise:
            yield ir.Controlled((holds,), tuple(self._unitary(arm)))
            yield ir.Gate("X", (holds,))
        self._depth -= 1
