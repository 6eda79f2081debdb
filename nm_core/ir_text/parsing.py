"""Reads the IR's text form. Each operation's span is its line."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from nm_core import ir
from nm_core.diagnostics import error
from nm_core.gates import GATES, SPELLINGS
from nm_core.ir_text.lines import Group, Item, Line, Text, misread, read_lines
from nm_core.ir_text.printing import uncalled
from nm_core.semantics.wellformed import Malformed, check_module, check_obligations
from nm_core.source import Source, Span

_FRACTION_OF_PI = re.compile(r"(?:(-)|(-?\d+)\*)?pi(?:/([1-9]\d*))?")


def parse_ir(text: str | Source) -> ir.Module:
    """The module of some text, or a `CompileError` that shows the line at fault."""
    reader = _Reader()
    for line in read_lines(Source(text, "<ir>") if isinstance(text, str) else text):
        with _reading(line):
            reader.declare(line)
    module = reader.module()
    require_well_formed(module)
    return module


def require_well_formed(module: ir.Module) -> None:
    try:
        check_module(module)
        check_obligations(module)
    except Malformed as fault:
        raise error("plugin.bad-text", fault.span, reason=fault.reason) from None


@contextmanager
def _reading(line: Line) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError):
        raise misread(line.span, "unreadable") from None


class _Reader:
    def __init__(self) -> None:
        self._routines: dict[str, ir.Routine] = {}
        self._fields: dict[str, Any] = {}
        self._lists: defaultdict[str, list[Any]] = defaultdict(list)

    def module(self) -> ir.Module:
        self._fields |= {field: tuple(values) for field, values in self._lists.items()}
        module = ir.Module(**self._fields)
        # A routine that nothing reaches would be lost, so it is a root whether listed or not.
        unreached = uncalled(self._routines.values(), module.entries)
        listed = set(module.roots)
        unlisted = [routine for routine in unreached if routine not in listed]
        return replace(module, roots=(*module.roots, *unlisted))

    def routine(self, name: str, span: Span) -> ir.Routine:
        if name not in self._routines:
            raise misread(span, "unknown-routine", name=name)
        return self._routines[name]

    def declare(self, line: Line) -> None:
        match line.items, line.block:
            case ["routine", str(name), *rest], list(block):
                if name in self._routines:
                    raise misread(line.span, "declared-twice", name=name)
                self._routines[str(name)] = self._routine(str(name), rest, block)
            case ["module", str(name)], None:
                self._fields["name"] = str(name)
            case ["entry", str(name), str(routine), *rest], None if "main" not in self._fields:
                self._fields["main"] = self._entry(name, routine, rest, line.span)
            case ["test", str(name), str(routine), *rest], None:
                self._lists["tests"].append(self._entry(name, routine, rest, line.span))
            case ["roots", *names], None:
                self._lists["roots"] += (self.routine(_word(name), line.span) for name in names)
            case ["obligation", str(promise), str(oracle), str(algorithm)], None:
                duty = ir.Obligation(str(promise), str(oracle), str(algorithm), line.span)
                self._lists["obligations"].append(duty)
            case ["selection", str(package), str(facade), str(export), *arguments], None:
                pick = ir.Selection(str(package), str(facade), _numbers(arguments), str(export))
                self._lists["selections"].append(pick)
            case ["parameter", str(name), *values], None:
                self._lists["parameters"].append((str(name), tuple(map(_angle, values))))
            case _:
                raise ValueError

    def _entry(self, name: str, routine: str, details: list[Item], span: Span) -> ir.Entry:
        entry = ir.Entry(str(name), self.routine(routine, span))
        for detail in details:
            match detail:
                case Group("result", [value]):
                    entry = replace(entry, result=_expression(value))
                case Group("shots", [count]):
                    entry = replace(entry, shots=_number(count))
                case Group("collect", [count, row]):
                    entry = replace(entry, collect=ir.Collect(_number(count), _expression(row)))
                case Group("check", [condition]):
                    entry = replace(entry, checks=(*entry.checks, (_expression(condition), span)))
                case Group("register", [str(register), start, size]):
                    named = ir.Register(str(register), _number(start), _number(size))
                    entry = replace(entry, bit_registers=(*entry.bit_registers, named))
                case _:
                    raise ValueError
        return entry

    def _routine(self, name: str, details: list[Item], block: list[Line]) -> ir.Routine:
        sizes = _groups(details, "wires", "bits")
        (width,), (bits,) = _numbers(sizes["wires"]), _numbers(sizes["bits"]) or (0,)
        routine, operations, registers = ir.Routine(name, width, (), bit_count=bits), [], []
        for line in block:
            with _reading(line):
                match line.items, line.block:
                    case ["register", str(register), start, size], None:
                        registers.append(ir.Register(str(register), *_numbers((start, size))))
                    case ["origin", str(declared), str(kind), *rest], None:
                        routine = replace(routine, origin=_origin(declared, kind, rest, line.span))
                    case ["contract", "xor" | "phase" as kind, *rest], None:
                        routine = replace(routine, contract=_contract(kind, rest, line.span))
                    case _:
                        operations.append(line)
        return replace(routine, body=self._body(operations), registers=tuple(registers))

    def _body(self, lines: list[Line]) -> ir.Body:
        body: list[ir.Operation] = []
        for line in lines:
            with _reading(line):
                if line.block is None:
                    body.append(self._leaf(line))
                    continue
                inner = self._body(line.block)
                match line.items, body[-1:]:
                    case ["else"], [ir.If(otherwise=()) as branch]:
                        body[-1] = replace(branch, otherwise=inner)
                    case ["apply"], [ir.Within(body=()) as within]:
                        body[-1] = replace(within, body=inner)
                    case _:
                        body.append(_nested(line, inner))
        return tuple(body)

    def _leaf(self, line: Line) -> ir.Operation:
        head, *rest = line.items
        span = line.span
        if head == "assert":
            (condition,) = rest
            return ir.Assert(_expression(condition), span)
        callee = None
        if head == "call":
            called, *rest = rest
            callee = self.routine(_word(called), span)
        wires = _numbers([item for item in rest if isinstance(item, str)])
        groups = [item for item in rest if isinstance(item, Group)]
        if callee or head == "measure":
            bits = _numbers(_groups(groups, "bits")["bits"])
            return ir.Call(callee, wires, bits, span) if callee else ir.Measure(wires, bits, span)
        if head in ("reset", "barrier") and not groups:
            return ir.Reset(wires, span) if head == "reset" else ir.Barrier(wires, span)
        name, angles = (head.name, head.items) if isinstance(head, Group) else (head, [])
        if name not in SPELLINGS and name not in GATES:
            raise misread(span, "unknown-operation", name=name)
        base, count = SPELLINGS.get(name, (name, 0))
        controls = _numbers(_groups(groups, "ctrl")["ctrl"]) + wires[:count]
        return ir.Gate(str(base), wires[count:], controls, tuple(map(_angle, angles)), span)


def _nested(line: Line, body: ir.Body) -> ir.Operation:
    match line.items:
        case ["repeat" | "for" | "pow" as origin, count]:
            return ir.Repeat(_number(count), body, line.span, origin)
        case ["loop", str(variable), start, count]:
            return ir.Loop(str(variable), _number(start), _number(count), body, line.span)
        case ["adjoint"]:
            return ir.Adjoint(body, line.span)
        case ["controlled", *controls]:
            return ir.Controlled(_numbers(controls), body, line.span)
        case ["within"]:
            return ir.Within(body, (), line.span)
        case ["if", condition]:
            return ir.If(_expression(condition), body, (), line.span)
    raise ValueError


def _origin(name: str, kind: str, details: list[Item], span: Span) -> ir.Origin:
    origin = ir.Origin(str(name), str(kind), span=span)
    for detail in details:
        match detail:
            case Group("module" | "package" as field, [str(value)]):
                origin = replace(origin, **{field: str(value)})
            case Group("argument", [str(argument), value]):
                pair = str(argument), _number(value)
                origin = replace(origin, arguments=(*origin.arguments, pair))
            case _:
                raise ValueError
    return origin


def _contract(kind: ir.OracleKind, details: list[Item], span: Span) -> ir.Contract:
    *roles, implements = _groups(details, "inputs", "outputs", "clean", "implements").values()
    inputs, outputs, clean = map(_numbers, roles)
    if not implements:
        return ir.Contract(kind, inputs, outputs, clean)
    (function,) = implements
    return ir.Contract(kind, inputs, outputs, clean, _expression(function), span)


def _expression(item: Item) -> ir.Expr:
    match item:
        case Text():
            return ir.Const(str(item))
        case Group("err", [Text() as text]):
            return ir.Const(ir.Err(str(text)))
        case Group("list", rows):
            return ir.Const(tuple(map(_word, rows)))
        case Group(operator, operands):
            return ir.Apply(operator, tuple(map(_expression, operands)))
        case "true" | "false":
            return ir.Const(item == "true")
        case "rows":
            return ir.Rows()
    word = _word(item)
    return ir.Bit(int(word[1:])) if word.startswith("b") else ir.Const(int(word, 0))


def _groups(items: Sequence[Item], *names: str) -> dict[str, list[Item]]:
    """The items of each named group, which may be missing but may not come twice."""
    found: dict[str, list[Item]] = {name: [] for name in names}
    for item in items:
        if not isinstance(item, Group) or found.get(item.name, True):
            raise ValueError
        found[item.name] = item.items
    return found


def _word(item: Item) -> str:
    if isinstance(item, Group):
        raise ValueError
    return str(item)


def _number(item: Item) -> int:
    return int(_word(item))


def _numbers(items: Sequence[Item]) -> tuple[int, ...]:
    return tuple(map(_number, items))


def _angle(item: Item) -> float:
    if not (share := _FRACTION_OF_PI.fullmatch(_word(item))):
        return float(_word(item))
    minus, numerator, denominator = share.groups()
    return int(numerator or (-1 if minus else 1)) * math.pi / int(denominator or 1)
