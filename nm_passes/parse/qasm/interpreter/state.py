"""What is known at one point of a program: its names, its values and the routine being built."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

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


class Cell:
    """Holds a variable's value, or one of its bits. `slot` is the IR bit that it is measured to."""

    __slots__ = ("depth", "slot", "value")

    def __init__(self, value: Value, slot: int = -1) -> None:
        self.value = value
        self.slot = slot
        self.depth = _UNNAMED
        """How deep its variable's block is. What is deeper than the present block has ended."""


class Variable:
    __slots__ = ("cells", "constant", "span", "type")

    def __init__(self, kind: Type, cells: list[Cell], constant: bool, span: Span) -> None:
        self.type = kind
        self.cells = cells
        self.constant = constant
        self.span = span

    @property
    def is_bits(self) -> bool:
        return self.type.kind == "bit" and self.type.dimensions is None


def bits_in(cells: Iterable[Cell]) -> Bits:
    items: list[Integer] = [cell.value for cell in cells if isinstance(cell.value, int | Runtime)]
    return Bits(tuple(items))


class Scope:
    def __init__(self, parent: "Scope | None" = None, sealed: bool = False) -> None:
        self.parent = parent
        self.sealed = sealed
        """Whether it is the top of a definition, which cannot see the program's variables."""
        self.names: dict[str, Variable] = {}
        self.wires: dict[str, int] = {}
        """The qubit that each plain operand has been found to mean."""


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
        self._instantiations = 0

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
        self._instantiations += 1
        if self._instantiations > self.profile.instantiations:
            raise over_limit("qasm.too-many-routines", span, limit=self.profile.instantiations)
        count = self._routines[name] = self._routines.get(name, name == "main") + 1
        return name if count == 1 else f"{name}#{count}"

    @contextmanager
    def inside(self, scope: Scope, frame: Frame | None = None) -> Iterator[None]:
        outer = self.scope, self.frame, self.depth
        self.scope, self.frame = scope, frame or self.frame
        try:
            yield
        finally:
            self.scope, self.frame, self.depth = outer

    @contextmanager
    def captured(self) -> Iterator[tuple[list[ir.Operation], dict[Cell, Value]]]:
        """Gathers the operations of a block, and the earlier values of the cells that it writes."""
        frame, outer = self.frame, self.frame.ops
        frame.ops = []
        self.journal.append({})
        try:
            yield frame.ops, self.journal[-1]
        finally:
            frame.ops = outer
            written = self.journal.pop()
            if self.journal:
                for cell, value in written.items():
                    self.journal[-1].setdefault(cell, value)

    def declare(self, name: syntax.Name, variable: Variable) -> None:
        scope = self.scope
        if name.name in ("pi", "π"):
            raise error("qasm.keyword", name.span, name=name.name)
        if earlier := scope.names.get(name.name):
            raise redefinition(name, earlier.span)
        scope.names[name.name] = variable
        scope.wires.clear()
        for cell in variable.cells:
            cell.depth = min(cell.depth, self.depth)

    def find(self, name: str, span: Span) -> Variable | None:
        scope: Scope | None = self.scope
        sealed = False
        while scope:
            if variable := scope.names.get(name):
                is_qubit = variable.type.kind == "qubit"
                if sealed and (self.frame.kind == "gate" if is_qubit else not variable.constant):
                    raise error("qasm.not-visible", span, name=name)
                return variable
            sealed, scope = sealed or scope.sealed, scope.parent
        return None

    def unknown(self, name: str, span: Span, known: Iterable[str] = ()) -> CompileError:
        if name in self.damaged:
            return CompileError()
        close = suggestion(name, known or (*self.scope.names, *self.globals.names))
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


def redefinition(name: syntax.Name, earlier: Span | None) -> CompileError:
    twice = error("qasm.redefined", name.span, name=name.name).diagnostics[0]
    return CompileError(twice.also(phrase("common.declared-here", name=name.name), earlier))
