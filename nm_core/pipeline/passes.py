"""What a pass is."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypedDict, Unpack, get_args, overload

from msgspec import Struct

Stage = Literal["parse", "monomorphize", "verify", "precondition", "lower", "export"]
STAGES: tuple[Stage, ...] = get_args(Stage)

Function = Callable[..., Any]


class Pass(Struct, frozen=True, kw_only=True):
    """A function from facts to a fact.

    It is called with the facts that it `requires` as keyword arguments, and with `context` if it
    has a parameter of that name. A pass that neither provides nor rewrites only reports.
    """

    name: str
    run: Function | str
    """The function, or `module:name` to import it only when the pass runs."""
    requires: tuple[str, ...] = ()
    provides: str | None = None
    rewrites: str | None = None
    """The required fact that its result replaces."""
    keeps: tuple[str, ...] = ()
    """The facts that its rewrite leaves true. All others drawn from the old value are dropped."""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    stage: Stage = "monomorphize"
    plugin: str = ""

    @property
    def title(self) -> str:
        return f"`{self.name}` ({self.plugin})" if self.plugin else f"`{self.name}`"


class PassEdits(Struct, frozen=True):
    """Changes to the default pipeline. A name stands for an installed plugin's pass."""

    add: tuple[Pass | str, ...] = ()
    replace: Mapping[str, Pass | str] = {}
    drop: tuple[str, ...] = ()


class Placement(TypedDict, total=False):
    name: str
    provides: str
    rewrites: str
    keeps: tuple[str, ...]
    before: tuple[str, ...]
    after: tuple[str, ...]
    stage: Stage


@overload
def compiler_pass(function: Function, /) -> Pass: ...
@overload
def compiler_pass(**placement: Unpack[Placement]) -> Callable[[Function], Pass]: ...
def compiler_pass(
    function: Function | None = None, /, **placement: Unpack[Placement]
) -> Pass | Callable[[Function], Pass]:
    """Makes a pass of a function. Its parameters name the facts that it requires."""
    import inspect

    def decorate(run: Function) -> Pass:
        facts = tuple(name for name in inspect.signature(run).parameters if name != "context")
        named: Placement = {"name": run.__name__.replace("_", "-"), **placement}
        return Pass(run=run, requires=facts, **named)

    return decorate(function) if function else decorate
