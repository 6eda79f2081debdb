"""What a pass is."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypedDict, Unpack, get_args, overload

from msgspec import Struct
from msgspec.structs import replace

from nm_core.source import Span

Stage = Literal["parse", "monomorphize", "verify", "precondition", "lower", "export"]
STAGES: tuple[Stage, ...] = get_args(Stage)

Function = Callable[..., Any]


class Pass(Struct, frozen=True, kw_only=True):
    """A function from facts to a fact.

    It is called with the facts that it `requires` as keyword arguments, and with `context` if it
    has a parameter of that name. Its keyword-only parameters are its options. A pass that neither
    provides nor rewrites only reports.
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
    stage: Stage = "parse"
    """The earliest in which it runs. What it requires or follows may put it in a later one."""
    options: Mapping[str, object] = {}
    plugin: str = ""

    def __post_init__(self) -> None:
        for field in "requires", "keeps", "before", "after":
            if isinstance(names := getattr(self, field), str):
                raise TypeError(f"`{field}` takes a list of names: write [{names!r}]")
        if self.provides and self.rewrites:
            raise TypeError(f"`{self.name}` cannot both provide a fact and rewrite one")
        if self.rewrites and self.rewrites not in self.requires:
            raise TypeError(f"`{self.name}` rewrites `{self.rewrites}`, so it must require it")
        if self.stage not in STAGES:
            raise TypeError(f"`stage` must be one of {', '.join(STAGES)}")

    def __call__(self, *facts: Any, **keywords: Any) -> Any:
        """Calls the bare function, with none of a pipeline's checks."""
        from nm_core.plugins.loading import load

        return load(self.run)(*facts, **{**self.options, **keywords})

    @property
    def title(self) -> str:
        return f"`{self.name}` ({self.plugin})" if self.plugin else f"`{self.name}`"

    def with_options(self, **options: object) -> "Pass":
        return replace(self, options={**self.options, **options})


class PassEdits(Struct, frozen=True):
    """Changes to the default pipeline. A name stands for an installed plugin's pass."""

    add: tuple[Pass | str, ...] = ()
    replace: Mapping[str, Pass | str] = {}
    drop: tuple[str, ...] = ()
    options: Mapping[str, Mapping[str, object]] = {}
    """By the name of the pass."""
    places: Mapping[str, Span] = {}
    """Where `nm.toml` has each pass's name, and each `pass.option`."""


class PassRun(Struct, frozen=True):
    """One finished run of a pass."""

    name: str
    result: object
    changed: bool
    """Whether it rewrote a fact to something else."""
    seconds: float
    check_seconds: float
    """What the compiler then spent on checking the result."""


class Placement(TypedDict, total=False):
    name: str
    provides: str
    rewrites: str
    keeps: tuple[str, ...] | list[str]
    before: tuple[str, ...] | list[str]
    after: tuple[str, ...] | list[str]
    stage: Stage


@overload
def compiler_pass(function: Function, /) -> Pass: ...
@overload
def compiler_pass(**placement: Unpack[Placement]) -> Callable[[Function], Pass]: ...
def compiler_pass(
    function: Function | None = None, /, **placement: Unpack[Placement]
) -> Pass | Callable[[Function], Pass]:
    """Makes a pass of a function, named after it with hyphens for underscores.

    Its parameters name the facts that it requires, and the keyword-only ones are its options.
    """
    import inspect

    def decorate(run: Function) -> Pass:
        parameters = inspect.signature(run).parameters.values()
        facts = (p.name for p in parameters if p.kind is not p.KEYWORD_ONLY and p.name != "context")
        fields: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value
            for key, value in placement.items()
        }
        name = fields.pop("name", None) or run.__name__.replace("_", "-")
        return Pass(name=name, run=run, requires=tuple(facts), **fields)

    return decorate(function) if function else decorate
