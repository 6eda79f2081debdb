"""Follows one basis input through an oracle, to the statement where it goes wrong."""

import shlex

from msgspec import Struct
from msgspec.structs import replace

from nm_core import Diagnostic, Span, ir
from nm_core.diagnostics import Phrase, Related, diagnostic, error, phrase
from nm_core.profiles import TOLERANCE
from nm_core.semantics.gf2 import to_bits
from nm_core.semantics.operators import evaluate
from nm_passes.debugging.machine import Machine, Statement
from nm_passes.notation import gate_text, phase_label
from nm_passes.stack import deep_stack

MOST_TRACED = 10**6
_MOST_STEPS = 30_000_000


class Event(Struct, frozen=True):
    """A statement, and what it changed. A qubit's `None` is a superposition."""

    number: int
    statement: Statement
    changes: dict[int, int | None]
    phase: complex | None
    """The new phase, if the state is a basis state again and its phase is another."""


class Trace(Struct, frozen=True):
    oracle: ir.Routine
    input: str
    output: str
    """With `?` for a qubit in superposition."""
    phase: complex | None
    events: list[Event]
    """The statements that changed something, and the one that is at fault."""
    culprit: Event | None
    fault: Diagnostic | None

    def by_register(self, bits: str) -> dict[str, str]:
        return {r.name: bits[r.start : r.start + r.size] for r in self.oracle.registers}

    def _describe(self, event: Event) -> dict[str, object]:
        span = event.statement.span
        return {
            "step": event.number,
            "file": span.source.name if span else None,
            "line": span.line if span else None,
            "action": gate_text(self.oracle, event.statement.gates),
            "undoing": event.statement.position.inverted,
            "changes": {self.oracle.wire_name(wire): bit for wire, bit in event.changes.items()},
            "phase": None if event.phase is None else phase_label(event.phase),
        }

    def to_json(self) -> dict[str, object]:
        return {
            "routine": self.oracle.name,
            "input": self.by_register(self.input),
            "output": self.by_register(self.output),
            "phase": None if self.phase is None else phase_label(self.phase),
            "wrongAt": self.culprit and self._describe(self.culprit),
            "trace": [self._describe(event) for event in self.events],
        }


class _Miss(Struct, frozen=True):
    """A gate that left its target alone because a control was 0."""

    event: Event
    control: int
    cause: Event | None


def trace_input(oracle: ir.Routine, basis_state: int) -> Trace:
    """What each statement changes and, if the oracle's contract fails on this input, where."""
    contract = oracle.contract
    assert contract is not None
    if (count := oracle.budget.operations) > MOST_TRACED:
        raise error("debug.too-long", oracle.span, name=oracle.name, count=count, limit=MOST_TRACED)
    for wire in contract.clean:
        if basis_state >> wire & 1:
            raise error("debug.dirty-input", name=oracle.name, qubit=oracle.wire_name(wire))
    run = _Run(oracle, basis_state)
    wanted, sign = _expected(oracle, contract, basis_state, run)
    wrong = [wire for wire, bit in enumerate(run.values) if bit is None or bit != wanted[wire]]
    faults = [run.blame(wire, wanted[wire]) for wire in wrong]
    if not faults and run.phase is not None and abs(run.phase - sign) > TOLERANCE:
        faults = [run.blame_phase(sign)]
    culprit, fault = min(faults, key=lambda f: f[0].number if f[0] else count, default=(None, None))
    if culprit and fault:
        fault = _with_own_call(fault, culprit.statement, oracle)
    events = {event.number: event for event in (*run.events, *filter(None, [culprit]))}
    output = "".join("?" if bit is None else str(bit) for bit in run.values)
    phase, start = run.phase, to_bits(basis_state, oracle.width)
    return Trace(oracle, start, output, phase, [events[n] for n in sorted(events)], culprit, fault)


def _with_own_call(fault: Diagnostic, statement: Statement, oracle: ir.Routine) -> Diagnostic:
    """A fault that shows in a library is traced back to the call in the oracle's own file."""
    frame, span = statement.position.frame, statement.span
    while span and oracle.span and span.source is not oracle.span.source and frame.caller:
        name, span, frame = frame.routine.name, frame.called_at, frame.caller
        if span and span.source is oracle.span.source:
            return fault.also(phrase("debug.within-call", name=name), span)
    return fault


def _expected(
    oracle: ir.Routine, contract: ir.Contract, basis_state: int, run: "_Run"
) -> tuple[list[int], int]:
    """Each wire's value at the end, and the sign. With no clause, the body has its say."""
    bits = [int(bit) for bit in to_bits(basis_state, oracle.width)]
    if contract.implements is not None:
        value = evaluate(contract.implements, bits)
        assert isinstance(value, int)
    elif contract.kind == "phase":
        value = run.phase is not None and run.phase.real < 0
    else:
        cleared = basis_state & ~sum(1 << wire for wire in contract.outputs)
        plain = run if cleared == basis_state else _Run(oracle, cleared)
        value = sum((plain.values[wire] or 0) << i for i, wire in enumerate(contract.outputs))
    for place, wire in enumerate(contract.outputs):
        bits[wire] ^= value >> place & 1
    return bits, -1 if contract.kind == "phase" and value else 1


class _Run:
    def __init__(self, oracle: ir.Routine, basis_state: int) -> None:
        self._machine = machine = Machine(oracle, basis_state)
        self.values: list[int | None] = [int(bit) for bit in to_bits(basis_state, oracle.width)]
        self.phase: complex | None = 1
        self.events: list[Event] = []
        self._oracle = oracle
        self._start = list(self.values)
        self._history: dict[int, list[Event]] = {}
        self._misses: dict[int, _Miss] = {}
        self._last_phase: complex = 1
        self._blurred_at: dict[int, Event] = {}
        """For each change of phase, the statement that began the superposition before it."""
        self._blurring: Event | None = None
        self._superposed = 0
        running, number = None, 0
        with deep_stack():
            for following in machine.statements():
                if running:
                    self._record(number := number + 1, running)
                running = following if following.gates else None
        if running:
            self._record(number + 1, running)

    def _record(self, number: int, statement: Statement) -> None:
        state = self._machine.state
        now = {wire: state.value(wire) for gate in statement.gates for wire in gate.targets}
        changes = {wire: bit for wire, bit in now.items() if bit != self.values[wire]}
        if self._machine.effort.spent > _MOST_STEPS:
            raise error("debug.too-slow", statement.span, name=self._oracle.name)
        for wire, bit in changes.items():
            self._superposed += (bit is None) - (self.values[wire] is None)
        was_basis, self.phase = self.phase is not None, None if self._superposed else state.phase()
        moved = self.phase is not None and abs(self.phase - self._last_phase) > TOLERANCE
        event = Event(number, statement, changes, self.phase if moved else None)
        if was_basis:
            self._blurring = event
        if self.phase is not None and moved and self._blurring:
            self._last_phase, self._blurred_at[number] = self.phase, self._blurring
        for gate in statement.gates:
            control = next((wire for wire in gate.controls if self.values[wire] == 0), None)
            if control is not None:
                miss = _Miss(event, control, self._latest(control, number))
                self._misses |= dict.fromkeys(gate.targets, miss)
        for wire, bit in changes.items():
            self.values[wire] = bit
            self._history.setdefault(wire, []).append(event)
        if changes or moved:
            self.events.append(event)

    def _latest(self, wire: int, before: int) -> Event | None:
        return next((e for e in reversed(self._history.get(wire, ())) if e.number < before), None)

    def blame(self, wire: int, wanted: int) -> tuple[Event | None, Diagnostic]:
        """The last statement to take a wire from the value that it should end with, if any."""
        departure, value = None, self._start[wire]
        for event in self._history.get(wire, ()):
            departure, value = event if value == wanted else departure, event.changes[wire]
        miss = self._misses.get(wire)
        words = {"qubit": self._oracle.wire_name(wire), "expected": wanted}
        if departure is None and miss:
            control = self._oracle.wire_name(miss.control)
            found = self._fault("not-fired", miss.event, control=control, **words)
            return miss.event, self._with_cause(found, miss.control, miss.cause)
        if departure is None:
            last = self._latest(wire, MOST_TRACED + 1)
            key = "not-flipped" if last else "untouched"
            return last, self._fault(key, last, actual=_shown(value), **words)
        found = self._fault(
            "left-wrong", departure, actual=_shown(departure.changes[wire]), **words
        )
        if miss and miss.event.number > departure.number:
            return departure, self._with_miss(found, miss)
        controls = (c for gate in departure.statement.gates for c in gate.controls)
        causes = {c: e for c in controls if (e := self._latest(c, departure.number))}
        latest = max(causes, key=lambda control: causes[control].number, default=None)
        if latest is not None:
            found = self._with_cause(found, latest, causes[latest])
        return departure, found

    def blame_phase(self, wanted: int) -> tuple[Event | None, Diagnostic]:
        departure, phase = None, complex(1)
        shifts = [(event, event.phase) for event in self.events if event.phase is not None]
        for event, following in shifts:
            departure, phase = event if abs(phase - wanted) <= TOLERANCE else departure, following
        departure = departure or (shifts[-1][0] if shifts else None)
        if departure is None or departure.phase is None:
            return None, self._fault("unmarked", None, expected=phase_label(wanted))
        words = {"actual": phase_label(departure.phase), "expected": phase_label(wanted)}
        since = self._blurred_at[departure.number].statement.span
        found = self._fault("wrong-phase", departure, **words)
        return departure, found.also(phrase("debug.phase-since"), since)

    def _fault(self, key: str, event: Event | None, **words: object) -> Diagnostic:
        span: Span | None = event.statement.span if event else self._oracle.span
        place = shlex.quote(f"{span.source.name}:{span.line}" if span else self._oracle.name)
        return diagnostic(f"debug.{key}", span, place=place, **words)

    def _with_miss(self, found: Diagnostic, miss: _Miss) -> Diagnostic:
        if miss.event.statement.span is None:
            return found
        words = phrase("debug.does-not-fire", control=self._oracle.wire_name(miss.control))
        found = replace(found, related=(Related(words, miss.event.statement.span),))
        return self._with_cause(found, miss.control, miss.cause)

    def _with_cause(self, found: Diagnostic, control: int, cause: Event | None) -> Diagnostic:
        if cause is None:
            return found
        name, value = self._oracle.wire_name(control), _shown(cause.changes[control])
        words = phrase("debug.control-set", control=name, value=value)
        return found.also(words, cause.statement.span)


def _shown(bit: int | None) -> int | Phrase:
    return phrase("debug.superposed") if bit is None else bit
