"""The syntax tree of one N/M file. Each node covers the characters from `start` up to `end`."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple

from nm_core import Source
from nm_passes.parse.nm.tokens import Comment


class Node(Struct, frozen=True, gc=False):
    start: int
    end: int


class Name(Node, frozen=True):
    text: str


class Constant(Node, frozen=True):
    """A number, `true`, `false` or a string."""

    value: int | float | bool | str


class ImportPath(Node, frozen=True):
    """`package.a.b@1.2` or, with no version, `workspace.a.b`."""

    parts: tuple[str, ...]
    version: str | None

    def __str__(self) -> str:
        name = ".".join(self.parts)
        return f"package.{name}@{self.version}" if self.version else f"workspace.{name}"


class Reference(Node, frozen=True):
    """A routine named with const arguments, with its package, or both."""

    name: Name
    arguments: "tuple[Expression, ...] | None"
    package: ImportPath | None = None


class Group(Node, frozen=True):
    """An expression in parentheses."""

    inner: "Expression"


class Unary(Node, frozen=True):
    operator: str
    operand: "Expression"


class Chain(Node, frozen=True):
    """Binary operators of one precedence, left to right. Flat, so that length is not depth."""

    first: "Expression"
    rest: "tuple[tuple[str, Expression], ...]"


class Index(Node, frozen=True):
    base: "Expression"
    index: "Expression"


class Range(Node, frozen=True):
    low: "Expression"
    operator: str
    """As written: `..`, `..<` or `..=`."""
    high: "Expression"
    inclusive: bool


class Slice(Node, frozen=True):
    base: "Expression"
    range: Range


class Array(Node, frozen=True):
    elements: "tuple[Expression, ...]"


class Allocation(Node, frozen=True):
    """`qreg[size]`."""

    size: "Expression"


class Labelled(Node, frozen=True):
    """An argument with a name, such as `oracle: f`."""

    label: Name
    value: "Expression"


class Modifier(Node, frozen=True):
    kind: Literal["ctrl", "inv", "pow"]
    operands: "tuple[Expression, ...]" = ()


class Call(Node, frozen=True):
    callee: Name | Reference
    arguments: "tuple[Expression, ...]"
    labelled: tuple[Labelled, ...] = ()


class Block(Node, frozen=True):
    statements: "tuple[Statement, ...]"


class Collect(Node, frozen=True):
    count: "Expression"
    body: Block


Expression = (
    Name
    | Constant
    | Reference
    | Group
    | Unary
    | Chain
    | Index
    | Slice
    | Array
    | Allocation
    | Call
    | Collect
)


class TypeName(Node, frozen=True):
    """`QReg<N>`, `Angle[2]`, `Result<Int, Error>` and so on."""

    name: str
    sizes: tuple[Expression, ...] = ()
    inner: "TypeName | None" = None


class Binding(Node, frozen=True):
    """A `let`, a `const` or a `param`."""

    kind: str
    name: Name
    type: TypeName | None
    value: Expression
    public: bool = False


class Modified(Node, frozen=True):
    """A call under modifiers, outermost first."""

    modifiers: tuple[Modifier, ...]
    call: Call


class Repeat(Node, frozen=True):
    count: Expression
    body: Block


class For(Node, frozen=True):
    variable: Name
    range: Range
    body: Block
    uses_variable: bool


class If(Node, frozen=True):
    condition: Expression
    body: Block
    otherwise: "Block | If | None"


class Within(Node, frozen=True):
    compute: Block
    body: Block


class Sample(Node, frozen=True):
    count: Expression
    body: Block


class Return(Node, frozen=True):
    value: Expression | None


class Assert(Node, frozen=True):
    condition: Expression


class Broken(Node, frozen=True):
    """Text that could not be parsed, and has been reported."""


Statement = (
    Call | Modified | Binding | Repeat | For | If | Within | Sample | Return | Assert | Broken
)


class Parameter(Node, frozen=True):
    name: Name
    type: TypeName


class Requirement(Node, frozen=True):
    promise: Name
    oracle: Name


ORACLE_KINDS = ("xor_oracle", "phase_oracle")


class Definition(Node, frozen=True):
    """A `fn`, `circuit`, `algorithm`, oracle or `test`. A test's name is its title."""

    kind: str
    name: Name
    body: Block
    generics: tuple[Name, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    result: TypeName | None = None
    requires: tuple[Requirement, ...] = ()
    implements: Expression | None = None
    public: bool = False

    @property
    def is_oracle(self) -> bool:
        return self.kind in ORACLE_KINDS


class Derive(Node, frozen=True):
    """A phase oracle made from an XOR oracle."""

    name: Name
    generics: tuple[Name, ...]
    source: Name | Reference
    carrier: TypeName
    public: bool = False


class ModuleName(Node, frozen=True):
    name: str


class Use(Node, frozen=True):
    path: ImportPath


Declaration = ModuleName | Use | Binding | Definition | Derive | Broken


class File(Struct, frozen=True, eq=False):
    source: Source
    declarations: tuple[Declaration, ...]
    comments: tuple[Comment, ...]
    imports: tuple[ImportPath, ...]
    """Every path in the file: those of `use`, and those before a `::`."""
    comparisons: tuple[int, ...] = ()
    """Where each comparing operator starts. Any other `<` or `>` is a bracket."""


def children(node: Node) -> list[Node]:
    """The nodes directly inside a node."""
    found: list[Node] = []
    _gather(astuple(node)[2:], found)
    return found


def _gather(parts: tuple[object, ...], found: list[Node]) -> None:
    for part in parts:
        if type(part) is tuple:
            _gather(part, found)
        elif isinstance(part, Node):
            found.append(part)


def descendants(node: Node) -> Iterator[Node]:
    """A node and all inside it, each before its children."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        if type(current) is not Name and type(current) is not Constant:
            pending += children(current)[::-1]


def ungrouped(node: Expression) -> Expression:
    while isinstance(node, Group):
        node = node.inner
    return node
