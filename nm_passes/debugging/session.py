"""A debugging session: stepping, breakpoints, and what there is to see at each stop."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import PurePath

from msgspec import Struct

from nm_core import Program, Source, Span, ir
from nm_core.diagnostics import error
from nm_core.semantics.operators import count_key, evaluate
from nm_passes.debugging.factors import Factor
from nm_passes.debugging.machine import Frame, Machine, Position, Statement
from nm_passes.debugging.variables import Shown, Variables
from nm_passes.notation import gate_text, wires_label
from nm_passes.stack import deep_stack
from nm_passes.subject import built_module

_STOPS = (ir.Gate, ir.Call, ir.If, ir.Measure, ir.Reset, ir.Assert)
_MOST_LISTED = 200
_MOST_UNWATCHED = 10**6
# In the steps of `Effort`, so that a listing ends at the same place on every machine.
_STEPS_TO_LIST, _STEPS_TO_FINISH = 3_000_000, 20_000_000


class Snapshot(Struct, frozen=True, kw_only=True):
    """The program just before a statement or, without a `span`, at its end."""

    span: Span | None
    action: str
    """The gate that is next, on the registers of the outermost routine."""
    undoing: bool
    stack: list[tuple[str, Span | None]]
    """Each routine in progress and its call, innermost first."""
    arguments: dict[str, str]
    """Which of the outermost routine's qubits each register of the innermost stands for."""
    rounds: list[tuple[int, int]]
    """For each repeat around the statement, its present round and their number."""
    values: dict[str, Shown]
    measured: str
    state: list[Factor]

    def to_json(self) -> dict[str, object]:
        span = self.span
        return {
            "file": span.source.name if span else None,
            "line": span.line if span else None,
            "column": span.column if span else None,
            "action": self.action,
            "undoing": self.undoing,
            "stack": [name for name, _ in self.stack],
            "arguments": self.arguments,
            "rounds": self.rounds,
            "values": {name: _plain(value) for name, value in self.values.items()},
            "measured": self.measured,
            "state": [factor.to_json() for factor in self.state],
        }


class Session:
    """One shot of a routine, paused before its first statement. Its oracles may be wrong ones."""

    def __init__(
        self, program: Program, routine: ir.Routine, basis_state: int = 0, seed: int = 0
    ) -> None:
        self._program = program
        self._machine = Machine(routine, basis_state, seed)
        self._statements = self._machine.statements()
        self._lines: set[tuple[Source, int]] = set()
        self._entered: set[ir.Routine] = set()
        self._last_frame: Frame | None = None
        self.next: Statement | None = None
        self.step()

    @property
    def at_breakpoint(self) -> bool:
        if self.next is None:
            return False
        span, frame = self.next.span, self.next.position.frame
        is_new = self._last_frame is None or frame.caller is self._last_frame
        if is_new and frame.routine in self._entered:
            return True
        return bool(self._lines and span and (span.source, span.line) in self._lines)

    @property
    def result(self) -> str | None:
        """What the entry point returned, once it has."""
        for entry in built_module(self._program).entries:
            is_over = entry.routine is self._machine.top.routine and self.next is None
            if is_over and entry.result is not None and entry.collect is None:
                return count_key(evaluate(entry.result, self._machine.bits))
        return None

    def break_at(self, place: str) -> None:
        """`place` is `LINE`, `FILE:LINE` or a routine. A line moves down to a statement."""
        routines = list(ir.reachable([self._machine.top.routine]))
        if named := {r for r in routines if place in (r.name, r.origin and r.origin.name)}:
            self._entered |= named
            return
        file, _, line = place.rpartition(":")
        if line.isdecimal() and len(line) < 12:
            ops = (op for r in routines for op in ir.walk(r.body) if isinstance(op, _STOPS))
            spans = [op.span for op in ops if op.span and self._is_named(op.span.source, file)]
            if later := [span for span in spans if span.line >= int(line)]:
                first = min(later, key=lambda span: span.start)
                self._lines.add((first.source, first.line))
                return
        raise error("debug.no-such-line", place=place)

    def clear_breakpoints(self) -> None:
        self._lines.clear()
        self._entered.clear()

    def step(self) -> None:
        """Runs one statement, or enters one call."""
        self._run_until(lambda depth: True)

    def step_over(self) -> None:
        here = self._depth
        self._run_until(lambda depth: depth <= here)

    def step_out(self) -> None:
        here = self._depth
        self._run_until(lambda depth: depth < here)

    def resume(self) -> None:
        self._run_until(lambda depth: False)

    def remaining_stops(self) -> Iterator[Snapshot | None]:
        """Each later breakpoint or, without any, each statement; and then the end.

        `None` stands for the stops that are too many or too costly to list. After it, the end
        comes only if it is near.
        """
        effort, allowance = self._machine.effort, _STEPS_TO_LIST
        for _ in range(_MOST_LISTED - 1):
            if self.next is None or allowance < 0:
                break
            before = effort.spent
            if self._lines or self._entered:
                self.resume()
                before = effort.spent
            else:
                self.step()
            yield self.snapshot()
            allowance -= effort.spent - before
        if self.next is None:
            return
        yield None
        if self._machine.top.routine.budget.operations <= _MOST_UNWATCHED:
            self.clear_breakpoints()
            deadline = effort.spent + _STEPS_TO_FINISH
            self._run_until(lambda depth: effort.spent > deadline)
            if self.next is None:
                yield self.snapshot()

    def snapshot(self) -> Snapshot:
        top = self._machine.top
        statement = self.next or Statement(None, Position(top))
        position, frame = statement.position, statement.position.frame
        registers = frame.routine.registers if frame.caller else ()
        with deep_stack():
            values = self._variables.at(statement.span, position) if statement.span else {}
        return Snapshot(
            span=statement.span,
            action=gate_text(top.routine, statement.gates) if statement.gates else "",
            undoing=position.inverted,
            stack=_stack(frame),
            arguments={
                r.name: wires_label(top.routine, frame.wires[r.start : r.start + r.size])
                for r in registers
            },
            rounds=[(loop.value, loop.count) for loop in position.rounds if not loop.variable],
            values=values,
            measured="".join(map(str, self._machine.outcomes)),
            state=self._machine.state.factors() if top.wires else [],
        )

    @cached_property
    def _variables(self) -> Variables:
        return Variables(self._program)

    @property
    def _depth(self) -> int:
        return self.next.position.frame.depth if self.next else 0

    def _run_until(self, stops: Callable[[int], bool]) -> None:
        with deep_stack():
            while True:
                self._last_frame = self.next.position.frame if self.next else None
                self.next = next(self._statements, None)
                if self.next is None or stops(self._depth) or self.at_breakpoint:
                    return

    def _is_named(self, source: Source, file: str) -> bool:
        if not file:
            return source is self._program.source
        parts = PurePath(file).parts
        return PurePath(source.name).parts[-len(parts) :] == parts


def _stack(innermost: Frame) -> list[tuple[str, Span | None]]:
    frames = [innermost]
    while caller := frames[-1].caller:
        frames.append(caller)
    return [(frame.routine.name, frame.called_at) for frame in frames]


def _plain(value: Shown) -> object:
    is_exact = not isinstance(value, int) or abs(value) <= 2**53
    if isinstance(value, float) or (is_exact and not isinstance(value, ir.Err)):
        return value
    return count_key(value)
