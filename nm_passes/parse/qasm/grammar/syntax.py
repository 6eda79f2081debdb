"""The syntax tree of OpenQASM 2 and 3. A statement lives only until it has been run."""

from typing import Any

from msgspec import Struct

from nm_core.source import Span


class Node(Struct, frozen=True, gc=False):
    span: Span


class Number(Node, frozen=True):
    value: bool | int | float


class BitString(Node, frozen=True):
    digits: str
    """As written, so bit 0 comes last."""


class Time(Node, frozen=True):
    """A duration, which means nothing to an ideal circuit."""


class Name(Node, frozen=True):
    name: str


class Unary(Node, frozen=True):
    operator: str
    operand: "Expression"


class Binary(Node, frozen=True, gc=True):
    """A long sum is as deep as it is long. Only tracked objects are freed without recursion."""

    operator: str
    left: "Expression"
    right: "Expression"


class Range(Node, frozen=True):
    """Both ends are included."""

    start: "Expression | None"
    step: "Expression | None"
    stop: "Expression | None"


class Listing(Node, frozen=True):
    """Values in braces: a set of indices, or the elements of an array."""

    items: "tuple[Expression, ...]"


class Index(Node, frozen=True):
    base: "Expression"
    selector: "Expression | Range"


class Call(Node, frozen=True):
    name: str
    arguments: "tuple[Expression, ...]"


class TypeName(Node, frozen=True):
    kind: str
    width: "Expression | None" = None
    dimensions: "tuple[Expression, ...] | None" = None
    """Set for an array, and empty where a parameter leaves its sizes open."""


class Cast(Node, frozen=True):
    type: TypeName
    operand: "Expression"


class Measurement(Node, frozen=True):
    operand: "Expression"


Expression = (
    Number | BitString | Time | Name | Unary | Binary | Listing | Index | Call | Cast | Measurement
)


class Computed(Struct, frozen=True, gc=False):
    """Angles that call nothing. Their spans are those of the first statement that wrote them."""

    expressions: tuple[Expression, ...]


class Form(Struct, gc=False):
    """A gate call, measurement, reset or barrier whose operands are literals."""

    lead: int
    """The length of the white space and comments before it."""
    modifiers: tuple[tuple[str, float], ...]
    name: str
    angles: "tuple[float, ...] | Computed"
    operands: str
    """Between commas. A measurement's are its qubit and its bit."""
    meaning: Any = None
    """The interpreter's note of what it meant when it last ran, and of where that holds."""
    meant_in: object = None


class Plain(Node, frozen=True):
    """Such statements in a row: most of any large file. Those of one text share a form."""

    forms: list[Form]
    spans: list[Span]


class Modifier(Node, frozen=True):
    kind: str
    argument: Expression | None


class GateCall(Node, frozen=True):
    modifiers: tuple[Modifier, ...]
    gate: Name
    angles: tuple[Expression, ...]
    operands: tuple[Expression, ...]


class Directive(Node, frozen=True):
    """`reset`, `barrier`, `delay` or `nop`."""

    kind: str
    operands: tuple[Expression, ...]


class Declaration(Node, frozen=True):
    qualifier: str
    """`const`, `input`, `output`, or nothing."""
    type: TypeName
    name: Name
    value: Expression | None = None


class Alias(Node, frozen=True):
    name: Name
    value: Expression


class Assignment(Node, frozen=True):
    target: Expression
    value: Expression


class Evaluation(Node, frozen=True):
    value: Expression


class Block(Node, frozen=True):
    body: "Statements"


class If(Node, frozen=True):
    condition: Expression
    body: "Statements"
    otherwise: "Statements"


class Switch(Node, frozen=True):
    subject: Expression
    cases: "tuple[tuple[tuple[Expression, ...], Statements], ...]"
    default: "Statements"


class For(Node, frozen=True):
    type: TypeName | None
    variable: Name
    values: Expression | Range
    body: "Statements"
    mentions: frozenset[str]
    """Every word of the body."""


class While(Node, frozen=True):
    condition: Expression
    body: "Statements"


class Jump(Node, frozen=True):
    """`break`, `continue`, `return` or `end`."""

    kind: str
    value: Expression | None = None


class GateDefinition(Node, frozen=True):
    name: Name
    angles: tuple[Name, ...]
    qubits: tuple[Name, ...]
    body: "Statements | None"
    """`None` if the gate is opaque."""


class Subroutine(Node, frozen=True):
    name: Name
    parameters: tuple[Declaration, ...]
    returns: TypeName | None
    body: "Statements"
    mentions: frozenset[str]


class Include(Node, frozen=True):
    path: str


Statement = (
    Plain
    | GateCall
    | Directive
    | Declaration
    | Alias
    | Assignment
    | Evaluation
    | Block
    | If
    | Switch
    | For
    | While
    | Jump
    | GateDefinition
    | Subroutine
    | Include
)
Statements = tuple[Statement, ...]
DECLARING = frozenset({Alias, Declaration})
