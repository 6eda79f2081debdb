"""The debugger's prompt, and how it prints stops and traces."""

import math
from collections.abc import Callable
from pathlib import PurePath

from nm_core import CompileError, Span
from nm_core.diagnostics.render import printable, render
from nm_core.diagnostics.wording import clipped
from nm_core.semantics.gf2 import to_int
from nm_passes.debugging import Event, Factor, Session, Snapshot, Trace
from nm_passes.notation import gate_text, phase_label, value_text
from nm_tools.cli.views.tables import print_table
from nm_tools.cli.views.voice import Voice

_LONGEST = 72
_BEFORE, _AFTER = 24, 8


def converse(session: Session, say: Voice) -> None:
    """Obeys commands until the user quits or the program ends. Without input, it lists the rest."""
    moves: dict[str, Callable[[], None]] = {
        "step": session.step,
        "next": session.step_over,
        "finish": session.step_out,
        "continue": session.resume,
    }
    command = "step"
    _print_stop(session.snapshot(), say)
    while session.next:
        try:
            word, _, argument = input("(nm) ").strip().partition(" ")
        except EOFError:
            print()
            for stop in session.remaining_stops():
                _print_stop(stop, say)
            return
        known = (*moves, "break", "delete", "print", "where", "quit")
        command = next((name for name in known if name.startswith(word or command)), "help")
        if command == "quit":
            return
        if command in moves:
            moves[command]()
        if command in moves or command == "print":
            _print_stop(session.snapshot(), say)
        else:
            _consult(session, command, argument.strip(), say)
            command = "print"


def _consult(session: Session, command: str, argument: str, say: Voice) -> None:
    if command == "break":
        try:
            session.break_at(argument)
        except CompileError as refusal:
            print(render(refusal.diagnostics[0], language=say.language))
    elif command == "delete":
        session.clear_breakpoints()
    elif command == "where":
        for name, place in session.snapshot().stack:
            line = say("debugger.called-at", name=name, place=place) if place else name
            print("  " + printable(line))
    else:
        print(say("debugger.help"))


def _print_stop(stop: Snapshot | None, say: Voice) -> None:
    if stop is None:
        print(say("debugger.left-out"), end="\n\n")
        return
    if span := stop.span:
        notes = [say("debugger.inside", name=stop.stack[0][0])]
        notes += [say("debugger.round", number=n, count=count) for n, count in stop.rounds]
        print(printable(f"{span} " + ", ".join(notes + [say("debugger.undoing")] * stop.undoing)))
        written = " ".join(span.text.partition("\n")[0].split())
        print(printable(f"-> {clipped(stop.action or written, 2 * _LONGEST)}"))
    else:
        print(say("debugger.at-the-end"))
    aliases = [
        say("debugger.alias", own=own, outer=clipped(outer, _LONGEST))
        for own, outer in stop.arguments.items()
        if own != outer
    ]
    values = [
        f"{name} = {f'{v:.6g}' if isinstance(v, float) else clipped(value_text(v), _LONGEST)}"
        for name, v in stop.values.items()
    ]
    values += [say("debugger.measured", bits=_middle_cut(stop.measured))] * bool(stop.measured)
    for line in filter(None, map(", ".join, (aliases, values))):
        print("   " + printable(line))
    for factor in stop.state:
        _print_factor(factor, say)
    print()


def _print_factor(factor: Factor, say: Voice) -> None:
    labels = [
        printable(_registers_text(dict(zip(factor.registers, term.values, strict=True))))
        for term in factor.terms
    ]
    if factor.count == 1:
        phase = phase_label(factor.terms[0].amplitude)
        phased = say("debugger.with-phase", state=labels[0], phase=phase)
        print("   " + (labels[0] if phase == "+1" else phased))
        return
    for label, term in zip(labels, factor.terms, strict=True):
        a = term.amplitude
        style = "+z.4f" if abs(a) >= 1e-3 else "+z.3e"
        figures = f"{a.real:{style}} {a.imag:{style}}i  {abs(a) ** 2:6.1%}"
        print(f"   {label:<{max(map(len, labels))}}  {figures}")
    if others := factor.count - len(factor.terms):
        count = say.number(others) if others < 10**12 else f"2^{round(math.log2(others), 2):g}"
        print("   " + say("debugger.more-terms", count=count))


def print_trace(trace: Trace, say: Voice) -> None:
    events = trace.events
    at = next((i for i, event in enumerate(events) if event is trace.culprit), len(events))
    first = max(at - _BEFORE, 0) if len(events) > _BEFORE + _AFTER else 0
    shown = events[first : first + _BEFORE + _AFTER]
    start, end = (_registers_text(trace.by_register(bits)) for bits in (trace.input, trace.output))
    print(printable(say("debugger.traced", name=trace.oracle.name, state=start)))
    if first:
        print("  " + say("debugger.earlier", count=first))
    if rows := [_trace_row(trace, event, say) for event in shown]:
        print_table(say.columns("debugger.trace-columns"), rows, number=say.number)
    if later := len(events) - first - len(shown):
        print("  " + say("debugger.later", count=later))
    if trace.phase is not None:
        end = say("debugger.with-phase", state=end, phase=phase_label(trace.phase))
    print(printable(say("debugger.ends-as", state=end)))
    print(say("debugger.broken") if trace.fault else say("debugger.right"))


def _trace_row(trace: Trace, event: Event, say: Voice) -> tuple[str | int, ...]:
    statement, name_of = event.statement, trace.oracle.wire_name
    changes = [f"{name_of(w)} = {'?' if bit is None else bit}" for w, bit in event.changes.items()]
    if event.phase is not None:
        changes.append(say("debugger.phase", phase=phase_label(event.phase)))
    action = clipped(gate_text(trace.oracle, statement.gates), _LONGEST)
    return (
        "->" if event is trace.culprit else "",
        event.number,
        _line(statement.span, trace.oracle.span),
        action + f", {say('debugger.undoing')}" * statement.position.inverted,
        clipped(", ".join(changes) or say("debugger.no-change"), _LONGEST),
    )


def _line(span: Span | None, oracle: Span | None) -> str | int:
    if span and oracle and span.source is not oracle.source:
        return f"{PurePath(span.source.name).name}:{span.line}"
    return span.line if span else 0


def _registers_text(registers: dict[str, str]) -> str:
    return ", ".join(f"{name} = {_bits_text(bits)}" for name, bits in registers.items())


def _bits_text(bits: str) -> str:
    if len(bits) == 1 or (len(bits) > 16 and not bits.strip("0")):
        return bits[0]
    is_number = "?" not in bits and len(bits) <= _LONGEST
    return _middle_cut(bits) + (f" ({to_int(bits)})" if is_number else "")


def _middle_cut(bits: str) -> str:
    return bits if len(bits) <= 2 * _LONGEST else f"{bits[:_LONGEST]}…{bits[-_LONGEST:]}"
