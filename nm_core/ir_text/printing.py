"""The IR as text, which `nm_core.ir_text.parsing` reads back. Spans are left out."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction

from nm_core import ir
from nm_core.gates import SPELLINGS

_BARE_NAME = re.compile(r"[^\W\d][\w.]*")
_SPELLED = {meaning: name for name, meaning in SPELLINGS.items()}


def format_ir(module: ir.Module) -> str:
    """A module as text, callees first."""
    names: dict[ir.Routine, str] = {}
    taken: set[str] = set()
    for routine in module.routines:
        name = routine.name
        while name in taken:
            name += "'"
        taken.add(name)
        names[routine] = _name(name)
    parts = [f"module {_name(module.name)}"] if module.name else []
    parts += ["\n".join(_routine(routine, names)) for routine in module.routines]
    parts.append("\n".join(_closing(module, names)))
    return "\n\n".join(filter(None, parts)) + "\n"


def uncalled(routines: Iterable[ir.Routine], entries: Iterable[ir.Entry]) -> list[ir.Routine]:
    """The roots of a text that lists none."""
    routines = list(routines)
    used = {entry.routine for entry in entries}.union(*(routine.callees for routine in routines))
    return [routine for routine in routines if routine not in used]


def _closing(module: ir.Module, names: dict[ir.Routine, str]) -> Iterator[str]:
    for entry in module.entries:
        yield _line(
            "entry" if entry is module.main else "test",
            _name(entry.name),
            names[entry.routine],
            entry.result is not None and f"result({_expression(entry.result)})",
            entry.shots is not None and f"shots({entry.shots})",
            entry.collect and f"collect({entry.collect.count} {_expression(entry.collect.row)})",
            *(f"check({_expression(condition)})" for condition, _ in entry.checks),
            *(f"register({_name(r.name)} {r.start} {r.size})" for r in entry.bit_registers),
        )
    if list(module.roots) != uncalled(module.routines, module.entries):
        yield _line("roots", *(names[root] for root in module.roots))
    for duty in module.obligations:
        yield _line("obligation", *map(_name, (duty.promise, duty.oracle, duty.algorithm)))
    for pick in module.selections:
        named = map(_name, (pick.package, pick.facade, pick.export))
        yield _line("selection", *named, *map(str, pick.arguments))
    for name, values in module.parameters:
        yield _line("parameter", _name(name), *map(_angle, values))


def _routine(routine: ir.Routine, names: dict[ir.Routine, str]) -> Iterator[str]:
    bits = routine.bit_count and f"bits({routine.bit_count})"
    yield _line("routine", names[routine], f"wires({routine.width})", bits, "{")
    if origin := routine.origin:
        yield "  " + _line(
            "origin",
            _name(origin.name),
            _name(origin.kind),
            origin.module and f"module({_name(origin.module)})",
            origin.package and f"package({_name(origin.package)})",
            *(f"argument({_name(name)} {value})" for name, value in origin.arguments),
        )
    yield from (f"  register {_name(r.name)} {r.start} {r.size}" for r in routine.registers)
    if contract := routine.contract:
        yield "  " + _line(
            f"contract {contract.kind}",
            _group("inputs", contract.inputs),
            _group("outputs", contract.outputs),
            _group("clean", contract.clean),
            contract.implements is not None and f"implements({_expression(contract.implements)})",
        )
    yield from _body(routine.body, names, "  ")
    yield "}"


def _body(body: ir.Body, names: dict[ir.Routine, str], indent: str) -> Iterator[str]:
    for op in body:
        head, blocks = indent + _head(op, names), ir.blocks(op)
        if not blocks:
            yield head
            continue
        yield head + " {"
        yield from _body(blocks[0], names, indent + "  ")
        if type(op) is ir.Within or (type(op) is ir.If and op.otherwise):
            yield f"{indent}}} {'apply' if type(op) is ir.Within else 'else'} {{"
            yield from _body(blocks[1], names, indent + "  ")
        yield indent + "}"


def _head(op: ir.Operation, names: dict[ir.Routine, str]) -> str:
    match op:
        case ir.Gate():
            angles = f"({' '.join(map(_angle, op.angles))})" if op.angles else ""
            if spelled := _SPELLED.get((op.name, len(op.controls))):
                return _line(spelled + angles, *map(str, op.controls + op.targets))
            return _line(op.name + angles, *map(str, op.targets), _group("ctrl", op.controls))
        case ir.Call():
            return _line("call", names[op.routine], *map(str, op.wires), _group("bits", op.bits))
        case ir.Measure():
            return _line("measure", *map(str, op.wires), _group("bits", op.bits))
        case ir.Reset() | ir.Barrier():
            return _line(type(op).__name__.lower(), *map(str, op.wires))
        case ir.Assert() | ir.If():
            return f"{type(op).__name__.lower()} {_expression(op.condition)}"
        case ir.Repeat():
            return f"{op.origin} {op.count}"
        case ir.Loop():
            return f"loop {_name(op.variable)} {op.start} {op.count}"
        case ir.Controlled():
            return _line("controlled", *map(str, op.controls))
    return type(op).__name__.lower()


def _expression(expr: ir.Expr) -> str:
    match expr:
        case ir.Bit(index):
            return f"b{index}"
        case ir.Apply(operator, operands):
            return f"{operator}({' '.join(map(_expression, operands))})"
        case ir.Const(ir.Err(text)):
            return f"err({_quoted(text)})"
        case ir.Const(tuple(rows)):
            return f"list({' '.join(map(_quoted, rows))})"
        case ir.Const(int(value)) if value.bit_length() > 64:
            return hex(value)
        case ir.Const(str(text)):
            return _quoted(text)
        case ir.Const(value):
            return json.dumps(value)
    return "rows"


def _angle(angle: float) -> str:
    """A fraction of pi if that reads back to the very same number."""
    if 0 < abs(angle) < 64:
        share = Fraction(angle / math.pi).limit_denominator(1024)
        if share.numerator * math.pi / share.denominator == angle:
            factor = {1: "", -1: "-"}.get(share.numerator, f"{share.numerator}*")
            return f"{factor}pi" + (f"/{share.denominator}" if share.denominator > 1 else "")
    return repr(float(angle))


def _line(*words: object) -> str:
    return " ".join(str(word) for word in words if word)


def _group(name: str, indices: ir.Wires) -> str:
    return f"{name}({' '.join(map(str, indices))})" if indices else ""


def _name(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else _quoted(name)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())
