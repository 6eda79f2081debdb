"""Routines and the operations in their bodies.

Wires and bits are numbers local to the routine that holds the operation. Everything is immutable.
"""

from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from nm_core.gates import GATES, Matrix
from nm_core.ir.classical import Expr
from nm_core.source import Span

if TYPE_CHECKING:
    from nm_core.ir.budget import Budget

Wires = tuple[int, ...]
OracleKind = Literal["xor", "phase"]


class Gate(Struct, frozen=True, gc=False):
    """A base gate of `nm_core.gates.GATES`, applied where all its controls are 1."""

    name: str
    targets: Wires
    controls: Wires = ()
    angles: tuple[float, ...] = ()
    span: Span | None = None

    @property
    def matrix(self) -> Matrix:
        """The matrix on the targets alone."""
        return GATES[self.name].matrix(*self.angles)

    @property
    def is_clifford(self) -> bool:
        return GATES[self.name].is_clifford(self.angles, len(self.controls))

    def inverse(self) -> "Gate":
        base = GATES[self.name]
        angles = self.angles and base.inverse_angles(self.angles)
        return Gate(base.inverse, self.targets, self.controls, angles, self.span)


class Barrier(Struct, frozen=True):
    """Scheduling metadata with no effect on the state."""

    wires: Wires
    span: Span | None = None


class Measure(Struct, frozen=True):
    """Measures `wires[i]` into `bits[i]`."""

    wires: Wires
    bits: tuple[int, ...]
    span: Span | None = None


class Reset(Struct, frozen=True):
    wires: Wires
    span: Span | None = None


class Assert(Struct, frozen=True):
    """A condition that must hold in every shot."""

    condition: Expr
    span: Span | None = None


class Call(Struct, frozen=True):
    """Runs a routine with its wire i on `wires[i]` and its bit i on `bits[i]`."""

    routine: "Routine"
    wires: Wires
    bits: tuple[int, ...] = ()
    span: Span | None = None


class Repeat(Struct, frozen=True):
    """The same body, `count` times over."""

    count: int
    body: "Body"
    span: Span | None = None
    origin: Literal["repeat", "for", "pow"] = "repeat"


class Loop(Struct, frozen=True):
    """A loop whose iterations differ. The body holds them all, one after another, and runs once."""

    variable: str
    start: int
    count: int
    body: "Body"
    span: Span | None = None


class Adjoint(Struct, frozen=True):
    """The inverse of a unitary body."""

    body: "Body"
    span: Span | None = None


class Controlled(Struct, frozen=True):
    """A unitary body, applied where all the controls are 1. It touches none of them."""

    controls: Wires
    body: "Body"
    span: Span | None = None


class Within(Struct, frozen=True):
    """`compute`, then `body`, then the adjoint of `compute`. Both are unitary."""

    compute: "Body"
    body: "Body"
    span: Span | None = None


class If(Struct, frozen=True):
    """A branch on measured bits."""

    condition: Expr
    body: "Body"
    otherwise: "Body" = ()
    span: Span | None = None


Leaf = Gate | Barrier | Measure | Reset | Assert
Operation = Leaf | Call | Repeat | Loop | Adjoint | Controlled | Within | If
Body = tuple[Operation, ...]


class Register(Struct, frozen=True):
    """A name for consecutive wires, or for consecutive bits."""

    name: str
    start: int
    size: int

    @property
    def indices(self) -> range:
        return range(self.start, self.start + self.size)


class Contract(Struct, frozen=True):
    """What an oracle must do wherever its `clean` wires start at zero.

    A wire in no role is borrowed: it must come back in any state, and affect nothing.
    """

    kind: OracleKind
    inputs: Wires
    outputs: Wires = ()
    clean: Wires = ()
    implements: Expr | None = None
    """The function that it must compute, in which `Bit(i)` is the value of wire i on entry."""
    implements_span: Span | None = None


class Origin(Struct, frozen=True):
    """The declaration that a routine instantiates."""

    name: str
    kind: str
    """The declaring keyword, such as `circuit`, `xor_oracle` or OpenQASM's `gate`."""
    module: str = ""
    package: str = ""
    """`name@version`, if the declaration is in a package."""
    arguments: tuple[tuple[str, int], ...] = ()
    span: Span | None = None
    called_at: Span | None = None
    """The call that first asked for this instantiation."""

    @property
    def label(self) -> str:
        """The name with its concrete generic arguments, as in `grover<3, 2>`."""
        values = ", ".join(str(value) for _, value in self.arguments)
        return f"{self.name}<{values}>" if values else self.name


class Routine(Struct, frozen=True, eq=False, dict=True):
    """One concrete instantiation, over its own wires and bits. Routines compare by identity.

    Qubits that a routine allocates are among its wires, and its caller supplies fresh ones.
    """

    name: str
    """Unique within a module."""
    width: int
    body: Body
    registers: tuple[Register, ...] = ()
    bit_count: int = 0
    contract: Contract | None = None
    origin: Origin | None = None

    def __repr__(self) -> str:
        return f"Routine({self.name!r}, width={self.width})"

    @property
    def span(self) -> Span | None:
        """Where it is declared."""
        return self.origin.span if self.origin else None

    @property
    def label(self) -> str:
        """What a message calls it."""
        return self.origin.label if self.origin else self.name

    def wire_name(self, wire: int) -> str:
        for register in self.registers:
            if wire in register.indices:
                return f"{register.name}[{wire - register.start}]"
        return f"#{wire}"

    @cached_property
    def budget(self) -> "Budget":
        """Its size once expanded, counted on the tree."""
        from nm_core.ir.budget import budget_of

        self._fill_callees("budget")
        return budget_of(self.body)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of its contract, body and callees. Names and spans play no part."""
        from nm_core.ir.digest import routine_digest

        self._fill_callees("digest")
        return routine_digest(self)

    @cached_property
    def callees(self) -> "tuple[Routine, ...]":
        """The distinct routines that it calls directly."""
        from nm_core.ir.traversal import walk

        return tuple(dict.fromkeys(op.routine for op in walk(self.body) if type(op) is Call))

    def _fill_callees(self, attribute: str) -> None:
        # Callees first, so that the depth of calls never becomes depth of Python's stack.
        from nm_core.ir.traversal import reachable

        for routine in reachable(self.callees, skip=lambda callee: attribute in vars(callee)):
            getattr(routine, attribute)
