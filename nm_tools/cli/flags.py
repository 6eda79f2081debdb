"""The flags that every subcommand takes."""

import inspect
import json
from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer

from nm_core import CompileError, Pass, PassRun
from nm_core.diagnostics.wording import Language, locale_language
from nm_core.features import FEATURES
from nm_core.files import protecting_inputs
from nm_core.options import Settings
from nm_tools.report import Report, print_report
from nm_tools.usage import Misuse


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
    _flag(
        "lang",
        Language | None,
        None,
        "--lang",
        help="The language of diagnostics, `debug` and `explain`. The default is the locale's.",
    ),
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
    _list_flag("add_passes", "--add-pass", "NAME", "Add an installed pass, or FILE.py:NAME."),
    _list_flag("replace_passes", "--replace-pass", "OLD=NEW", "Replace a pass by another."),
    _list_flag("drop_passes", "--drop-pass", "NAME", "Drop a pass."),
    _list_flag("pass_options", "--pass-option", "PASS.NAME=VALUE", "Set an option of a pass."),
    _flag(
        "verify_each", bool, False, "--verify-each", help="Prove that no pass changes a routine."
    ),
    _list_flag("print_after", "--print-after", "NAME", "Print a pass's result on stderr."),
    _flag("time_passes", bool, False, "--time-passes", help="Report the time that each pass took."),
)


def with_shared_flags(function: Callable[..., Report]) -> Callable[..., int]:
    """A subcommand from a function that takes `settings` first and returns a report.

    A function gets `language`, in which to speak, and `as_json`, if it has those parameters.
    """
    _, *own = inspect.signature(function).parameters.values()
    told = {parameter.name for parameter in own} & {"language", "as_json"}

    def command(as_json: bool, **values: Any) -> int:
        shared = {flag.name: values.pop(flag.name) for flag in _SHARED[1:]}
        manner = {"language": shared["lang"] or locale_language(), "as_json": as_json}
        values |= {name: manner[name] for name in told}
        runs: list[PassRun] = []
        try:
            with protecting_inputs():
                settings = _settings(shared)
                if shared["time_passes"]:
                    settings["on_pass"] = runs.append
                report = function(settings, **values)
        except CompileError as refusal:
            report = Report(ok=False, diagnostics=refusal.diagnostics)
        if shared["time_passes"]:
            from nm_tools.cli.views.pass_times import with_pass_times

            report = with_pass_times(report, runs)
        print_report(report, as_json, shared["lang"])
        return 0 if report.ok else 1

    parameters = [*(parameter for parameter in own if parameter.name not in told), *_SHARED]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = function.__doc__
    return command


def _settings(flags: dict[str, Any]) -> Settings:
    replacements = assignments(flags["replace_passes"], "--replace-pass")
    settings = Settings(
        experimental=[name for name in FEATURES if flags["experimental"] or flags[name]],
        profile=flags["profile"],
        params=assignments(flags["params"], "--param"),
        add_passes=[_pass(name) for name in flags["add_passes"]],
        replace_passes={old: _pass(new) for old, new in replacements.items()},
        drop_passes=flags["drop_passes"],
    )
    if flags["pass_options"]:
        settings["pass_options"] = _pass_options(flags["pass_options"])
    if flags["print_after"]:
        settings["print_after"] = flags["print_after"]
    if flags["verify_each"]:
        settings["verify_each"] = True
    return settings


def _pass(name: str) -> Pass | str:
    if ".py:" not in name and not name.endswith(".py"):
        return name
    from nm_tools.cli.pass_scripts import pass_in_script

    return pass_in_script(name)


def _pass_options(texts: list[str]) -> dict[str, dict[str, object]]:
    options: dict[str, dict[str, object]] = {}
    for key, value in assignments(texts, "--pass-option").items():
        name, _, option = key.rpartition(".")
        if not name:
            raise Misuse("usage.no-pass", key=key)
        options.setdefault(name, {})[option] = value
    return options


def assignments(texts: list[str], flag: str) -> dict[str, str]:
    """The values of a repeated `NAME=VALUE` flag."""
    for text in texts:
        if "=" not in text:
            raise Misuse("usage.no-equals", text=text, flag=flag)
    return {name.strip(): value for name, _, value in (text.partition("=") for text in texts)}


def option_value(text: str) -> object:
    """A number, a truth value or a list if the text is JSON for one, and otherwise the text."""
    try:
        return json.loads(text)
    except ValueError:
        return text
