"""The flags that every subcommand takes."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer

from nm_core import CompileError
from nm_core.features import FEATURES
from nm_core.options import Settings
from nm_tools.cli.report import Report, print_report


def _flag(
    name: str, kind: Any, default: object, *spellings: str, **details: Any
) -> inspect.Parameter:
    annotation = Annotated[kind, typer.Option(*spellings, show_default=False, **details)]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _list_flag(name: str, spelling: str, metavar: str, description: str) -> inspect.Parameter:
    return _flag(name, list[str], [], spelling, metavar=metavar, help=description)


_SHARED = (
    _flag("as_json", bool, False, "--json", help="Print one JSON object."),
    _flag("experimental", bool, False, "--experimental", help="Turn on every feature."),
    *(_flag(f.name, bool, False, f.flag, help=f"Turn on {f.name}.") for f in FEATURES.values()),
    _flag(
        "profile",
        Literal["full", "frozen"] | None,
        None,
        "--profile",
        help="The table of limits. The default is nm.toml's, else full.",
    ),
    _list_flag("params", "--param", "NAME=VALUE", "Override a `param`."),
    _list_flag("add_passes", "--add-pass", "NAME", "Add an installed pass."),
    _list_flag("replace_passes", "--replace-pass", "OLD=NEW", "Replace a pass by another."),
    _list_flag("drop_passes", "--drop-pass", "NAME", "Drop a pass."),
)


def with_shared_flags(function: Callable[..., Report]) -> Callable[..., int]:
    """A subcommand from a function that takes `settings` first and returns a report."""

    def command(as_json: bool, **values: Any) -> int:
        shared = {flag.name: values.pop(flag.name) for flag in _SHARED[1:]}
        try:
            report = function(_settings(shared), **values)
        except CompileError as refusal:
            report = Report(ok=False, diagnostics=refusal.diagnostics)
        print_report(report, as_json)
        return 0 if report.ok else 1

    _, *own = inspect.signature(function).parameters.values()
    parameters = [*own, *_SHARED]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = function.__doc__
    return command


def _settings(flags: dict[str, Any]) -> Settings:
    return Settings(
        experimental=[name for name in FEATURES if flags["experimental"] or flags[name]],
        profile=flags["profile"],
        params=assignments(flags["params"], "--param"),
        add_passes=flags["add_passes"],
        replace_passes=assignments(flags["replace_passes"], "--replace-pass"),
        drop_passes=flags["drop_passes"],
    )


def assignments(texts: list[str], flag: str) -> dict[str, str]:
    """The values of a repeated `NAME=VALUE` flag."""
    for text in texts:
        if "=" not in text:
            raise typer.BadParameter(f"{text!r} has no `=`", param_hint=flag)
    return {name.strip(): value for name, _, value in (text.partition("=") for text in texts)}
