"""The debugger's prompt, and how it prints stops and traces."""

import math
from collections.abc import Callable

from nm_core import CompileError
from nm_core.diagnostics.render import printable
from nm_core.semantics.gf2 import to_int
from nm_passes.debugging import Factor, Session, Snapshot, Trace
from nm_passes.notation import clipped, phase_label, value_text
from nm_tools.cli.views.tables import print_table

_HELP = """\
  step      run one statement, or enter a call (s, or Enter again)
  next      run one statement, calls and all (n)
  finish    run to the end of this routine (f)
  continue  run to the next breakpoint (c)
  break P   stop at a LINE, a FILE:LINE or a routine (b); `delete` clears them all
  print     show the state again (p)
  where     list the calls in progress (w)
  quit      (q)"""
_LONGEST = 72
_BEFORE, _AFTER = 24, 8


def converse(session: Session) -> bool:
    """Obeys commands until the program ends or the user quits. `False` if the input ends first."""
    moves: dict[str, Callable[[], None]] = {
        "step": session.step,
        "next": session.step_over,
        "finish": session.step_out,
        "continue": session.resume,
    }
    command = "step"
    print_snapshot(session.snapshot())
    while session.next:
        try:
            word, _, argument = input("(nm) ").strip().partition(" ")
        except EOFError:
            print()
            return False
        known = (*moves, "break", "delete", "print", "where", "quit")
        command = next((name for name in known if name.startswith(word or command)), "help")
        if command == "quit":
            break
        if command in moves:
            moves[command]()
        if command in moves or command == "print":
            print_snapshot(session.snapshot())
        else:
            _consult(session, command, argument.strip())
            command = "print"
    return True


def _consult(session: Session, command: str, argument: str) -> None:
    if command == "break":
        try:
            session.break_at(argument)
        except CompileError as refusal:
            print(str(refusal).strip())
    elif command == "delete":
        session.clear_breakpoints()
    elif command == "where":
        for name, called_at in session.snapshot().stack:
            print(printable(f"  {name}" + f", called at {called_at}" * bool(called_at)))
    else:
        print(_HELP)


def print_snapshot(stop: Snapshot) -> None:
    if span := stop.span:
        notes = [f"in {stop.stack[0][0]}", *(f"round {n:,} of {all_:,}" for n, all_ in stop.rounds)]
        print(printable(f"{span} " + ", ".join(notes + ["undoing"] * stop.undoing)))
        written = " ".join(span.text.partition("\n")[0].split())
        print(printable(f"-> {clipped(stop.action or written, 2 * _LONGEST)}"))
    else:
        print("at the end")
    aliases = [f"{own} is {outer}" for own, outer in stop.arguments.items() if own != outer]
    values = [
        f"{name} = {f'{v:.6g}' if isinstance(v, float) else clipped(value_text(v), _LONGEST)}"
        for name, v in stop.values.items()
    ]
    measured = [f"measured {_middle_cut(stop.measured)}"] * bool(stop.measured)
    for line in filter(None, map(", ".join, (aliases, values + measured))):
        print("   " + printable(line))
    for factor in stop.state:
        _print_factor(factor)
    print()


def _print_factor(factor: Factor) -> None:
    labels = [
        printable(_registers_text(dict(zip(factor.registers, term.values, strict=True))))
        for term in factor.terms
    ]
    if factor.count == 1:
        phase = phase_label(factor.terms[0].amplitude)
        print(f"   {labels[0]}" + f", with phase {phase}" * (phase != "+1"))
        return
    for label, term in zip(labels, factor.terms, strict=True):
        a = term.amplitude
        style = "+z.4f" if abs(a) >= 1e-3 else "+z.3e"
        figures = f"{a.real:{style}} {a.imag:{style}}i  {abs(a) ** 2:6.1%}"
        print(f"   {label:<{max(map(len, labels))}}  {figures}")
    if others := factor.count - len(factor.terms):
        print(f"   … and {f'{others:,}' if others < 10**12 else f'2^{math.log2(others):.4g}'} more")


def print_trace(trace: Trace) -> None:
    events = trace.events
    at = next((i for i, event in enumerate(events) if event is trace.culprit), len(events))
    first = max(at - _BEFORE, 0) if len(events) > _BEFORE + _AFTER else 0
    shown = events[first : first + _BEFORE + _AFTER]
    print(printable(f"{trace.oracle.name} on {_registers_text(trace.by_register(trace.input))}"))
    if first:
        print(f"  … {first:,} earlier changes")
    rows = []
    for event in shown:
        span, record = event.statement.span, trace.describe(event)
        bits = {
            trace.oracle.wire_name(w): "?" if b is None else b for w, b in event.changes.items()
        }
        changes = [f"{name} = {bit}" for name, bit in bits.items()]
        changes += [f"phase {record['phase']}"] * (event.phase is not None)
        action = f"{record['action']}" + ", undoing" * event.statement.context.inverted
        effect = clipped(", ".join(changes) or "nothing", _LONGEST)
        marker = "->" if event is trace.culprit else ""
        rows.append(
            (marker, event.number, span.line if span else 0, clipped(action, _LONGEST), effect)
        )
    if rows:
        print_table(("", "step", "line", "gate", "changes"), rows)
    if later := len(events) - first - len(shown):
        print(f"  … {later:,} later changes")
    phase = "" if trace.phase is None else f", with phase {phase_label(trace.phase)}"
    print(printable(f"ends as {_registers_text(trace.by_register(trace.output))}{phase}"))
    print("This input breaks the oracle." if trace.fault else "The oracle is right on this input.")


def _registers_text(registers: dict[str, str]) -> str:
    return ", ".join(f"{name} = {_bits_text(bits)}" for name, bits in registers.items())


def _bits_text(bits: str) -> str:
    if len(bits) == 1 or (len(bits) > 16 and not bits.strip("0")):
        return bits[0]
    is_number = "?" not in bits and len(bits) <= _LONGEST
    return _middle_cut(bits) + (f" ({to_int(bits)})" if is_number else "")


def _middle_cut(bits: str) -> str:
    return bits if len(bits) <= 2 * _LONGEST else f"{bits[:_LONGEST]}…{bits[-_LONGEST:]}"
