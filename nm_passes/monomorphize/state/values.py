"""What an expression can stand for while a routine is being built."""

from enum import Enum
from functools import cached_property

from msgspec import Struct

from nm_core import Span, ir


class Type(Struct, frozen=True):
    name: str
    sizes: tuple[int, ...] = ()
    inner: "Type | None" = None
    """What a `Result` holds. That of a bare `err(…)` is open."""

    def __str__(self) -> str:
        if self.name == "Result":
            return f"Result<{self.inner or '_'}, Error>"
        sizes = ", ".join(map(str, self.sizes))
        if not sizes:
            return self.name
        return f"Angle[{sizes}]" if self.name == "Angle" else f"{self.name}<{sizes}>"


BIT, BOOL, INT, ANGLE = Type("Bit"), Type("Bool"), Type("Int"), Type("Angle")
TEXT, NOTHING = Type("String"), Type("()")
NUMERIC = (BIT, BOOL, INT)
QUANTUM_TYPES = ("QReg", "CleanAncilla", "MinusAncilla")
ORACLE_TYPES = {"xor_oracle": "XorOracle", "phase_oracle": "PhaseOracle", "derive": "PhaseOracle"}


class Qubits(Struct, frozen=True, gc=False):
    """A view of consecutive wires."""

    start: int
    size: int
    kind: str = "QReg"
    serial: int = 0
    """Which making or release of a minus carrier gave this view, if one did."""

    @property
    def wires(self) -> range:
        return range(self.start, self.start + self.size)


class Angles(tuple[float, ...]):
    """An array. It is part of the key of each routine that takes it, so its hash is kept."""

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:
        return self._hash


class Classical(Struct, frozen=True):
    """A value that a run computes. The last three fields bound the cost of computing it."""

    type: Type
    expr: ir.Expr
    nodes: int = 1
    depth: int = 1
    bits: int = 1


class Special(Enum):
    NOTHING = "what a call without a result gives"
    POISON = "bound by a statement that failed, so that its uses report nothing more"


class Instance(Struct, frozen=True, eq=False):
    """A routine that has been built, and what its callers need to know of it."""

    routine: ir.Routine
    parameter_wires: int
    """The wires beyond these, and the bits beyond `parameter_bits`, are its own allocations."""
    parameter_bits: int
    result: "Value"
    effect: Span | None
    """The first thing that keeps it from being unitary."""
    capped: Span | None
    """The first loop that the profile cut short."""
    call_depth: int


class Oracle(Struct, frozen=True):
    """An oracle argument, with the qubits that each call of it borrows."""

    instance: Instance
    type: Type
    resources: tuple[Qubits, ...] = ()
    composite: ir.Routine | None = None
    """For an adapter, what is proved. A call runs just the source, with the carrier as output."""

    @property
    def proved(self) -> ir.Routine:
        return self.composite or self.instance.routine


Value = bool | int | float | str | Angles | Qubits | Classical | Oracle | Special


def type_of(value: Value) -> Type:
    if type(value) is Qubits:
        return Type(value.kind, (value.size,))
    if type(value) is Classical or type(value) is Oracle:
        return value.type
    if type(value) is Angles:
        return Type("Angle", (len(value),))
    return _SIMPLE_TYPES.get(type(value), NOTHING)


_SIMPLE_TYPES: dict[type, Type] = {bool: BOOL, int: INT, float: ANGLE, str: TEXT}
