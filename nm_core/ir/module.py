"""A whole concrete program: its entry points, its routines and what is known of their source."""

from functools import cached_property

from msgspec import Struct

from nm_core.ir.classical import Expr
from nm_core.ir.nodes import Register, Routine
from nm_core.ir.traversal import reachable
from nm_core.source import Span


class Collect(Struct, frozen=True):
    """The routine runs `count` times, and each run adds the value of `row` to the rows."""

    count: int
    row: Expr


class Entry(Struct, frozen=True):
    """Something to run, from all wires at zero: `main` or a test."""

    name: str
    routine: Routine
    result: Expr | None = None
    """What keys the counts. Without it they are keyed by the bits that a shot measured."""
    shots: int | None = None
    collect: Collect | None = None
    """With it, `result` and `checks` read only the rows, and are evaluated once."""
    checks: tuple[tuple[Expr, Span], ...] = ()
    """The assertions that follow a `collect` block."""
    bit_registers: tuple[Register, ...] = ()
    row_reads: tuple[tuple[Expr, Span], ...] = ()
    """Where each indexing of rows was written, to locate one that is past the last row."""


class Obligation(Struct, frozen=True):
    """A promise that one call of an algorithm needs of an oracle. Routines go by name."""

    promise: str
    oracle: str
    algorithm: str
    span: Span | None = None
    declared_at: Span | None = None


class Folded(Struct, frozen=True):
    """A compile-time integer, with the expression that it was written as."""

    position: str
    """Where it stands: `const`, `qreg`, `repeat`, `for-start` and so on."""
    value: int
    references: tuple[str, ...]
    span: Span
    name: str = ""
    """The constant's name, where `position` is `const`."""

    @property
    def expression(self) -> str:
        return self.span.text


class Selection(Struct, frozen=True):
    """The concrete export that a standard package's facade stood for."""

    package: str
    facade: str
    arguments: tuple[int, ...]
    export: str


class Module(Struct, frozen=True, eq=False, dict=True):
    name: str = ""
    main: Entry | None = None
    tests: tuple[Entry, ...] = ()
    roots: tuple[Routine, ...] = ()
    """Routines that belong to the program even if no entry point calls them."""
    obligations: tuple[Obligation, ...] = ()
    folded: tuple[Folded, ...] = ()
    selections: tuple[Selection, ...] = ()
    parameters: tuple[tuple[str, tuple[float, ...]], ...] = ()
    """The value in effect of each `param`."""

    @property
    def entries(self) -> tuple[Entry, ...]:
        return (self.main, *self.tests) if self.main else self.tests

    @cached_property
    def routines(self) -> tuple[Routine, ...]:
        """Every routine, callees before callers."""
        return tuple(reachable([*self.roots, *(entry.routine for entry in self.entries)]))

    @property
    def oracles(self) -> list[Routine]:
        return [routine for routine in self.routines if routine.contract]
