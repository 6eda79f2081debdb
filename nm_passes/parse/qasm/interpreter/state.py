"""What is known at one point of a program: its names, its values and the routine being built."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import cast

from msgspec import Struct

from nm_core import Context, ir
from nm_core.diagnostics import CompileError, error, phrase, suggestion
from nm_core.profiles import FULL
from nm_core.source import Span
from nm_passes.parse.qasm.grammar import syntax
from nm_passes.parse.qasm.grammar.scanner import over_limit
from nm_passes.parse.qasm.interpreter.values import (
    Bits,
    Integer,
    Runtime,
    Type,
    Value,
    runtime_parts,
)

MOST_WIRES = FULL.register_width
"""Qubits in a program, and bits in a routine."""
_UNNAMED = 1 << 30
_MEASUREMENT_STEPS = 4
# What a new routine costs. A call at the top level makes one, but nested calls can double.
_ROUTINE_STEPS, _NESTED_ROUTINE_STEPS = 25, 100


class Cell:
    """Holds a variable's value, or one of its bits. `slot` is the IR bit that it is measured to."""

    __slots__ = ("assigned_at", "depth", "slot", "value")

    def __init__(self, value: Value, slot: int = -1) -> None:
        self.value = value
        self.slot = slot
        self.assigned_at: Span | None = None
        self.depth = _UNNAMED
        """How deep its variable's block is. What is deeper than the present block has ended."""


class Variable:
    __slots__ = ("cells", "constant", "is_bits", "span", "type")

    def __init__(self, kind: Type, cells: list[Cell], constant: bool, span: Span) -> None:
        self.type = kind
        self.cells = cells
        self.constant = constant
        self.span = span
        self.is_bits = kind.kind == "bit" and kind.dimensions is None


def bits_in(cells: Iterable[Cell]) -> Bits:
    return Bits(cast("tuple[Integer, ...]", tuple([cell.value for cell in cells])))


class Scope:
    def __init__(self, parent: "Scope | None" = None, sealed: bool = False) -> None:
        self.parent = parent
        self.sealed = sealed
        """Whether it is the top of a definition, which cannot see the program's variables."""
        self.names: dict[str, Variable] = {}
        self.wires: dict[str, int] = parent.wires if parent and not sealed else {}
        """The qubit that each plain operand has been found to mean. It is replaced by an empty
        table when a name is declared, so whatever was worked out from the old one lapses."""


class Instance(Struct, frozen=True, gc=False):
    """A definition with concrete arguments, and what its `Frame` learnt of it."""

    routine: ir.Routine
    size: int
    shift: float
    shifted_at: Span | None
    controlled_shift: Span | None


class Frame:
    """One routine under construction."""

    def __init__(self, kind: str, width: int = 0) -> None:
        self.kind = kind
        self.width = width
        """Zero for `main`, which grows with each declaration."""
        self.ops: list[ir.Operation] = []
        self.bit_count = 0
        self.copied: set[int] = set()
        """Bits that some variable's value reads, and that therefore are never measured again."""
        self.measured: list[int] = []
        self.size = 0
        """Operations so far, once expanded."""
        self.shift = 0.0
        """The global phase by which the specification's reading would differ from Qiskit's."""
        self.shifted_at: Span | None = None
        self.controlled_shift: Span | None = None
        """The first gate whose controls would make a shift observable."""

    def finished(self, routine: ir.Routine) -> Instance:
        return Instance(routine, self.size, self.shift, self.shifted_at, self.controlled_shift)

    def add_shift(self, shift: float, span: Span) -> None:
        if shift:
            self.shift = math.remainder(self.shift + shift, math.tau)
            self.shifted_at = self.shifted_at or span

    def learn_from(self, callee: Instance) -> None:
        self.controlled_shift = self.controlled_shift or callee.controlled_shift
        if callee.shift:
            self.shifted_at = self.shifted_at or callee.shifted_at


class State:
    def __init__(self, context: Context, version: int) -> None:
        self.context = context
        self.profile = context.options.profile
        self.version = version
        self.globals = self.scope = Scope()
        self.frame = Frame("main")
        self.journal: list[dict[Cell, Value]] = []
        """For each open branch or trial of a loop, the earlier values of the cells written."""
        self.damaged: set[str] = set()
        """The words of statements that failed. That they are unknown later is no news."""
        self.subroutines: dict[str, syntax.Subroutine] = {}
        self.steps = 0
        self.depth = 0
        self._routines: dict[str, int] = {}

    def charge(self, steps: int, span: Span) -> None:
        self.steps += steps
        if self.steps > self.profile.steps:
            raise over_limit("qasm.too-long", span, limit=self.profile.steps)

    def grow(self, size: int, span: Span) -> None:
        self.frame.size += size
        if self.frame.size > self.profile.gates:
            raise over_limit("qasm.too-many-gates", span, limit=self.profile.gates)

    def descend(self, span: Span) -> None:
        self.depth += 1
        if self.depth > self.profile.depth:
            raise over_limit("qasm.too-deep", span, limit=self.profile.depth)

    def routine_name(self, name: str, span: Span) -> str:
        """A name that no other routine has. No OpenQASM name holds a `#`."""
        self.charge(_NESTED_ROUTINE_STEPS if self.depth else _ROUTINE_STEPS, span)
        count = self._routines[name] = self._routines.get(name, name == "main") + 1
        return name if count == 1 else f"{name}#{count}"

    def inside(self, scope: Scope, frame: Frame | None = None) -> "_Inside":
        """Enters a scope, and perhaps another routine, until the end of a `with`."""
        outer = _Inside(self, self.scope, self.frame, self.depth)
        self.scope, self.frame = scope, frame or self.frame
        return outer

    def captured(self) -> "_Captured":
        """Gathers the operations of a block, and the earlier values of the cells that it writes."""
        return _Captured(self.journal, self.frame, self.frame.ops)

    def declare(self, name: syntax.Name, variable: Variable) -> None:
        scope = self.scope
        if name.name in ("pi", "π"):
            raise error("qasm.keyword", name.span, name=name.name)
        if earlier := scope.names.get(name.name):
            raise redefinition(name, earlier.span)
        scope.names[name.name] = variable
        scope.wires = {}
        for cell in variable.cells:
            cell.depth = min(cell.depth, self.depth)

    def find(self, name: str, span: Span) -> Variable | None:
        scope: Scope | None = self.scope
        sealed = False
        while scope:
            if variable := scope.names.get(name):
                if sealed and self._is_hidden(variable):
                    raise error("qasm.not-visible", span, name=name)
                return variable
            sealed, scope = sealed or scope.sealed, scope.parent
        return None

    def _is_hidden(self, variable: Variable) -> bool:
        """From a definition, which sees only constants and, unless it is a gate, qubits."""
        return self.frame.kind == "gate" if variable.type.kind == "qubit" else not variable.constant

    def unknown(self, name: str, span: Span, known: Iterable[str] = ()) -> CompileError:
        if name in self.damaged:
            return CompileError()
        known = known or chain(self.scope.names, self.globals.names)
        close = "" if self.context.log.omitted else suggestion(name, known)
        return error("qasm.unknown-name", span, name=name, suggestion=close)

    def fresh_bits(self, count: int, span: Span) -> range:
        self.charge(count, span)
        self.frame.bit_count += count
        if self.frame.bit_count > MOST_WIRES:
            raise over_limit("qasm.too-wide", span, limit=MOST_WIRES)
        return range(self.frame.bit_count - count, self.frame.bit_count)

    def write(self, cell: Cell, value: Value) -> None:
        if self.journal:
            self.journal[-1].setdefault(cell, cell.value)
        cell.value = value

    def measure(self, wires: ir.Wires, cells: Sequence[Cell], span: Span) -> None:
        frame = self.frame
        if frame.kind == "gate":
            raise error("qasm.not-unitary", span)
        if (count := len(wires)) != len(cells):
            raise error("qasm.measure-widths", span, qubits=count, bits=len(cells))
        self.charge(_MEASUREMENT_STEPS * count, span)
        self.grow(count, span)
        slots = tuple([self._slot_for(cell, span) for cell in cells])
        frame.measured += slots
        if count > 1 and not len(set(wires)) == len(set(slots)) == count:
            raise error("qasm.repeated-index", span)
        frame.ops.append(ir.Measure(wires, slots, span))

    def _slot_for(self, cell: Cell, span: Span) -> int:
        """The IR's bit that a measurement into a cell writes, and that the cell then holds."""
        if cell.slot < 0 or cell.slot in self.frame.copied:
            (cell.slot,) = self.fresh_bits(1, span)
        if not (type(cell.value) is Runtime and cell.value.expr == ir.Bit(cell.slot)):
            self.write(cell, Runtime(ir.Bit(cell.slot)))
        return cell.slot

    def reset(self, wires: ir.Wires, span: Span) -> None:
        self.charge(len(wires), span)
        self.grow(len(wires), span)
        self.frame.ops.append(ir.Reset(wires, span))

    def barrier(self, wires: ir.Wires, span: Span) -> None:
        self.charge(len(wires), span)
        self.grow(1, span)
        self.frame.ops.append(ir.Barrier(wires, span))

    def admit(self, value: Value, span: Span) -> Value:
        """A value that is small enough for the passes to come to walk."""
        for part in runtime_parts(value):
            if part.depth > self.profile.depth:
                raise over_limit("qasm.too-deep", span, limit=self.profile.depth)
            self.charge(part.size, span)
        return value

    def keep(self, value: Value, span: Span) -> Value:
        """A value fit to store: no later measurement will change it."""
        for part in runtime_parts(self.admit(value, span)):
            self.frame.copied.update(ir.bits_read(part.expr))
        return value


class _Inside(Struct):
    state: State
    scope: Scope
    frame: Frame
    depth: int

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.state.scope, self.state.frame, self.state.depth = self.scope, self.frame, self.depth


class _Captured(Struct):
    journal: list[dict[Cell, Value]]
    frame: Frame
    outer: list[ir.Operation]

    def __enter__(self) -> tuple[list[ir.Operation], dict[Cell, Value]]:
        self.frame.ops = []
        self.journal.append({})
        return self.frame.ops, self.journal[-1]

    def __exit__(self, *_: object) -> None:
        self.frame.ops = self.outer
        written = self.journal.pop()
        if self.journal:
            for cell, value in written.items():
                self.journal[-1].setdefault(cell, value)


def redefinition(name: syntax.Name, earlier: Span | None) -> CompileError:
    twice = error("qasm.redefined", name.span, name=name.name).diagnostics[0]
    return CompileError(twice.also(phrase("common.declared-here", name=name.name), earlier))
