"""Pushes modifiers down to the gates, and keeps routines as routines.

A routine gets one variant for each way it is called: inverted or not, and under so many controls.
A variant's wires are the routine's own, then the controls, then any that it borrows from its
caller as it has too few idle itself, so that a gate costs the same behind a call as inline.
"""

from collections.abc import Callable, Generator, Iterable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from nm_core import Target
from nm_core.diagnostics import error
from nm_core.exporting.sizes import WHOLE
from nm_core.ir import (
    Adjoint,
    Body,
    Call,
    Controlled,
    Gate,
    If,
    Loop,
    Operation,
    Origin,
    Register,
    Repeat,
    Routine,
    Wires,
    Within,
    budget_of,
)
from nm_core.plugins.exporter import MOST_OPERATIONS
from nm_passes.lower.synthesis import Synthesiser, idle_wires


class _Use(Struct, frozen=True):
    routine: Routine
    inverted: bool = False
    controls: int = 0
    spare: int = 0
    """How many wires the caller could lend."""


def lower_routine(routine: Routine, synthesiser: Synthesiser) -> Routine:
    shared = _Shared(synthesiser.target, lru_cache(4096)(synthesiser.lower), {}, set())
    # A variant waits for its callees as a generator, so calls never deepen Python's stack.
    waiting = [_Variant(_Use(routine), shared).build()]
    while waiting:
        if (wanted := next(waiting[-1], None)) is None:
            waiting.pop()
        else:
            waiting.append(_Variant(wanted, shared).build())
    return shared.variants[_Use(routine)]


class _Shared(Struct):
    target: Target
    lower: Callable[[Gate, int], list[Gate]]
    """It remembers, as an opened repeat holds the same gates over and over."""
    variants: dict[_Use, Routine]
    native: set[tuple[str, int]]
    size: int = 0

    def grow(self, size: int, at: Operation) -> None:
        self.size += size
        if self.size > WHOLE * MOST_OPERATIONS:
            raise error("export.too-large", at.span, limit=MOST_OPERATIONS)


class _Variant:
    def __init__(self, use: _Use, shared: _Shared) -> None:
        self._use = use
        self._shared = shared
        self._width = use.routine.width + use.controls
        self._borrowed = 0
        self._computed: dict[tuple[int, bool], tuple[list[Operation], int]] = {}

    def build(self) -> Generator[_Use, None, None]:
        use, variants = self._use, self._shared.variants
        controls = tuple(range(use.routine.width, self._width))
        body: list[Operation] = []
        yield from self._block(use.routine.body, controls, use.inverted, body)
        variants[use] = self._routine(tuple(body), controls)
        variants[use] = variants.setdefault(replace(use, spare=self._borrowed), variants[use])

    def _routine(self, body: Body, controls: Wires) -> Routine:
        source = self._use.routine
        name, registers, contract = source.name, source.registers, source.contract
        if self._use.inverted:
            name += " inverse"
        if controls:
            name += f" ctrl{len(controls)}"
            registers += (Register("controls", source.width, len(controls)),)
            inputs = contract.inputs + controls if contract else ()
            contract = contract and replace(contract, inputs=inputs, implements=None)
        if self._borrowed:
            name += f" borrowing {self._borrowed}"
            registers += (Register("borrowed", self._width, self._borrowed),)
        origin = source.origin or Origin(source.name, "")
        width = self._width + self._borrowed
        return Routine(name, width, body, registers, source.bit_count, contract, origin)

    def _block(
        self, body: Body, controls: Wires, inverted: bool, out: list[Operation]
    ) -> Generator[_Use, None, None]:
        native = self._shared.native
        if body:
            self._shared.grow(len(body) * max(WHOLE, len(controls) + 1), body[0])
        for op in reversed(body) if inverted else body:
            if type(op) is Gate:
                if inverted:
                    op = op.inverse()
                if controls:
                    op = Gate(op.name, op.targets, controls + op.controls, op.angles, op.span)
                if (op.name, len(op.controls)) in native:
                    out.append(op)
                else:
                    out += self._gate(op)
                continue
            match op:
                case Call():
                    yield from self._call(op, controls, inverted, out)
                case Loop():
                    yield from self._block(op.body, controls, inverted, out)
                case Adjoint():
                    yield from self._block(op.body, controls, not inverted, out)
                case Controlled():
                    yield from self._block(op.body, controls + op.controls, inverted, out)
                case Within():
                    # Where the controls do not fire, the compute block meets its own inverse.
                    yield from self._compute(op, False, out)
                    yield from self._block(op.body, controls, inverted, out)
                    yield from self._compute(op, True, out)
                case Repeat():
                    once: list[Operation] = []
                    yield from self._block(op.body, controls, inverted, once)
                    if op.count and budget_of(once).operations:
                        out.append(replace(op, body=tuple(once)))
                    elif op.count:
                        out += once
                case If():
                    then: list[Operation] = []
                    otherwise: list[Operation] = []
                    yield from self._block(op.body, controls, inverted, then)
                    yield from self._block(op.otherwise, controls, inverted, otherwise)
                    out.append(replace(op, body=tuple(then), otherwise=tuple(otherwise)))
                case _:
                    out.append(op)

    def _compute(
        self, within: Within, inverted: bool, out: list[Operation]
    ) -> Generator[_Use, None, None]:
        """Lowered once each way, as one `within` in the compute block of another doubles it."""
        key, before = (id(within), inverted), self._shared.size
        if key in self._computed:
            self._shared.grow(self._computed[key][1], within)
        else:
            lowered: list[Operation] = []
            yield from self._block(within.compute, (), inverted, lowered)
            self._computed[key] = lowered, self._shared.size - before if lowered else 0
        out += self._computed[key][0]

    def _gate(self, gate: Gate) -> list[Gate]:
        shared = self._shared
        if shared.target.allows(gate.name, len(gate.controls)):
            shared.native.add((gate.name, len(gate.controls)))
            return [gate]
        lowered = shared.lower(gate, self._width + self._use.spare)
        if self._use.spare and len(gate.controls) > 1:
            self._note_wires([wire for part in lowered for wire in part.targets])
        shared.grow(WHOLE * (len(lowered) - 1), gate)
        return lowered

    def _note_wires(self, used: Iterable[int]) -> None:
        self._borrowed = max(self._borrowed, max(used, default=0) + 1 - self._width)

    def _call(
        self, call: Call, controls: Wires, inverted: bool, out: list[Operation]
    ) -> Generator[_Use, None, None]:
        wires = call.wires + controls
        # Only a NOT borrows, and never more wires than it has.
        spare = min(self._width + self._use.spare - len(wires), len(wires))
        has_every_not = self._shared.target.gates.get("X", 0) is None
        use = _Use(call.routine, inverted, len(controls), 0 if has_every_not else spare)
        if use not in self._shared.variants:
            yield use
        callee = self._shared.variants[use]
        if callee.width > len(wires):
            wires += idle_wires(wires, callee.width - len(wires))
            self._note_wires(wires)
        if callee.body or callee.contract:
            out.append(Call(callee, wires, call.bits, call.span))
