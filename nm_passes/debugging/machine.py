"""Runs one shot of a routine, pausing before each source statement."""

import math
from collections.abc import Iterator
from itertools import groupby
from random import Random
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from nm_core import Span, ir
from nm_core.diagnostics import error, phrase
from nm_core.semantics.operators import evaluate
from nm_passes.debugging.sparse import SparseState
from nm_passes.logic import Effort, OutOfSteps

if TYPE_CHECKING:
    from nm_passes.debugging.dense import DenseState


class Frame(Struct, frozen=True):
    """One call in progress. `wires` and `bits` say where its own lie in the whole program."""

    routine: ir.Routine
    wires: ir.Wires
    bits: ir.Wires
    caller: "Frame | None" = None
    called_at: Span | None = None
    depth: int = 0
    measured: dict[Span, str] = {}
    """The latest outcome of each of its measurements."""

    def of(self, wires: ir.Wires) -> ir.Wires:
        return tuple([self.wires[wire] for wire in wires])


class Round(Struct, frozen=True):
    """Where a loop has got to. A loop whose rounds are all alike has no variable."""

    variable: str
    value: int
    count: int


class Position(Struct, frozen=True):
    """The call that a statement is in, and the modifiers and loops around it."""

    frame: Frame
    controls: ir.Wires = ()
    inverted: bool = False
    rounds: tuple[Round, ...] = ()


class Statement(Struct, frozen=True):
    """One that is about to run. Its gates are on the wires of the whole program."""

    span: Span | None
    position: Position
    gates: tuple[ir.Gate, ...] = ()


class Machine:
    def __init__(self, routine: ir.Routine, basis_state: int = 0, seed: int = 0) -> None:
        self.effort = Effort()
        """Counts the work, for callers that must give up in time. It sets no limit itself."""
        self.state: SparseState | DenseState = SparseState(routine, basis_state, self.effort)
        self.bits = bytearray(routine.bit_count)
        self.outcomes: list[int] = []
        self.top = Frame(routine, tuple(range(routine.width)), tuple(range(routine.bit_count)))
        self._seed = seed
        self._random = Random(seed)

    def statements(self) -> Iterator[Statement]:
        """Each runs when the next is asked for. Ask under `deep_stack`."""
        return self._body(self.top.routine.body, Position(self.top))

    def _body(self, body: ir.Body, position: Position) -> Iterator[Statement]:
        for ops in _by_statement(body[::-1] if position.inverted else body):
            yield from self._statement(ops, position)

    def _statement(self, ops: ir.Body, position: Position) -> Iterator[Statement]:
        frame = position.frame
        match op := ops[0]:
            case ir.Gate():
                gates = tuple([_placed(gate, position) for gate in ops if type(gate) is ir.Gate])
                yield Statement(op.span, position, gates)
                self._apply(gates)
            case ir.Call():
                yield Statement(op.span, position)
                bits = tuple([frame.bits[bit] for bit in op.bits])
                inner = Frame(op.routine, frame.of(op.wires), bits, frame, op.span, frame.depth + 1)
                if op.routine.budget.operations:
                    yield from self._body(
                        op.routine.body, replace(position, frame=inner, rounds=())
                    )
            case ir.Repeat() if ir.budget_of(op.body).operations:
                for number in range(op.count):
                    yield from self._body(op.body, _in_round(position, "", number + 1, op.count))
            case ir.Loop():
                yield from self._loop(op, position)
            case ir.Adjoint():
                yield from self._body(op.body, replace(position, inverted=not position.inverted))
            case ir.Controlled():
                controls = position.controls + frame.of(op.controls)
                yield from self._body(op.body, replace(position, controls=controls))
            case ir.Within():
                compute = op.compute if ir.budget_of(op.compute).operations else ()
                yield from self._body(compute, replace(position, controls=(), inverted=False))
                yield from self._body(op.body, position)
                yield from self._body(compute, replace(position, controls=(), inverted=True))
            case ir.If():
                yield Statement(op.span, position)
                taken = op.body if self._holds(op.condition, frame) else op.otherwise
                yield from self._body(taken, position)
            case ir.Measure() | ir.Reset() | ir.Assert():
                yield Statement(op.span, position)
                self._observe(op, frame)

    def _loop(self, loop: ir.Loop, position: Position) -> Iterator[Statement]:
        if (rounds := _rounds(loop)) is None:
            yield from self._body(loop.body, position)
            return
        numbered = list(enumerate(rounds, loop.start if loop.variable else 1))
        for value, body in reversed(numbered) if position.inverted else numbered:
            yield from self._body(body, _in_round(position, loop.variable, value, loop.count))

    def _apply(self, gates: tuple[ir.Gate, ...]) -> None:
        try:
            for gate in gates:
                if type(self.state) is SparseState and self.state.outgrows(gate):
                    from nm_passes.debugging.dense import DenseState

                    self.state = DenseState(self.state, self.effort)
                self.state.apply(gate)
        except OutOfSteps:
            raise error("debug.too-entangled", gates[0].span) from None

    def _holds(self, condition: ir.Expr, frame: Frame) -> bool:
        return bool(evaluate(ir.rename_bits(condition, frame.bits), self.bits))

    def _observe(self, op: ir.Measure | ir.Reset | ir.Assert, frame: Frame) -> None:
        if isinstance(op, ir.Assert):
            if not self._holds(op.condition, frame):
                bits = "".join(map(str, self.outcomes))
                seen = phrase("exec.measured" if bits else "exec.measured-nothing", bits=bits)
                raise error("exec.assertion", op.span, seen=seen, seed=self._seed)
            return
        wires = frame.of(op.wires)
        values = [self.state.measure(wire, self._random) for wire in wires]
        if isinstance(op, ir.Reset):
            ones = (wire for wire, value in zip(wires, values, strict=True) if value)
            self._apply(tuple(ir.Gate("X", (wire,)) for wire in ones))
            return
        self.outcomes += values
        for bit, value in zip(op.bits, values, strict=True):
            self.bits[frame.bits[bit]] = value
        if op.span:
            frame.measured[op.span] = "".join(map(str, values))


def _by_statement(body: ir.Body) -> Iterator[ir.Body]:
    """The gates that one statement applies across a register share the very same span."""
    for span, ops in groupby(body, lambda op: type(op) is ir.Gate and op.span and id(op.span)):
        together = tuple(ops)
        yield from [together] if span else zip(together, strict=True)


def _rounds(loop: ir.Loop) -> list[ir.Body] | None:
    """The body of each round, where the spans tell: a round starts where the source steps back."""
    rounds: list[list[ir.Operation]] = []
    previous = math.inf
    for ops in _by_statement(loop.body):
        start = ops[0].span.start if ops[0].span else 0
        if start <= previous:
            rounds.append([])
        rounds[-1] += ops
        previous = start
    if len(rounds) == loop.count:
        return list(map(tuple, rounds))
    # The rounds of a loop of one gate may share its span, as the gates across a register do.
    if len(loop.body) == loop.count and len({op.span for op in loop.body}) == 1:
        return [(op,) for op in loop.body]
    return None


def _in_round(position: Position, variable: str, value: int, count: int) -> Position:
    return replace(position, rounds=(*position.rounds, Round(variable, value, count)))


def _placed(gate: ir.Gate, position: Position) -> ir.Gate:
    frame, gate = position.frame, gate.inverse() if position.inverted else gate
    controls = position.controls + frame.of(gate.controls)
    return ir.Gate(gate.name, frame.of(gate.targets), controls, gate.angles, gate.span)
