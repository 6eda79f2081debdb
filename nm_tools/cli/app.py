"""Builds the command line, and gives every way of failing its exit status."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise, takewhile
from typing import Annotated, get_args

import typer

import nm_core as nm
from nm_core.diagnostics import diagnostic, phrase
from nm_core.diagnostics.wording import Language
from nm_tools.cli import COMMANDS
from nm_tools.cli.flags import with_shared_flags
from nm_tools.cli.report import Report, print_report
from nm_tools.cli.usage import Misuse

USAGE_ERROR = 2


def _print_version(asked: bool) -> None:
    if asked:
        print(f"nm (N/M) {nm.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Compile, prove, simulate and export quantum programs with typed oracles."""


def build_app(names: Sequence[str] = tuple(COMMANDS)) -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_root)
    for name in names:
        module = import_module(f"nm_tools.cli.commands.{COMMANDS[name]}")
        if hasattr(module, "SUBCOMMANDS"):
            group = typer.Typer(help=module.__doc__, rich_markup_mode=None)
            for subcommand, function in module.SUBCOMMANDS.items():
                group.command(subcommand)(with_shared_flags(function))
            app.add_typer(group, name=name)
        else:
            app.command(name)(with_shared_flags(getattr(module, COMMANDS[name])))
    return app


def _language_asked(arguments: Sequence[str]) -> Language | None:
    """The last valid `--lang` of a command line that may not parse."""
    options = takewhile(lambda argument: argument != "--", arguments)
    words = [word for option in options for word in option.split("=", 1)]
    known: dict[str, Language] = {language: language for language in get_args(Language)}
    asked = [known[value] for flag, value in pairwise(words) if flag == "--lang" and value in known]
    return asked[-1] if asked else None


def run_command(arguments: Sequence[str]) -> int:
    """Runs one command line, and returns its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Only the command that was asked for is imported.
    named = [name for name in arguments[:1] if name in COMMANDS]
    app = build_app(named or tuple(COMMANDS))
    try:
        status: int = app(arguments or ["--help"], prog_name="nm", standalone_mode=False) or 0
        sys.stdout.flush()
    except typer.TyperException as misuse:
        command = " ".join(["nm", *named])
        reason = misuse.words if isinstance(misuse, Misuse) else misuse.format_message()
        wrong = diagnostic("config.usage", reason=reason, command=command)
        report = Report(ok=False, diagnostics=(wrong,))
        print_report(report, "--json" in arguments, _language_asked(arguments))
        return USAGE_ERROR
    except OSError as failure:
        # Python flushes stdout once more as it exits, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(failure, BrokenPipeError):
            path = failure.filename or phrase("usage.the-output")
            lost = diagnostic("file.unwritable", path=path, reason=failure.strerror)
            print_report(
                Report(ok=False, diagnostics=(lost,)),
                as_json=False,
                language=_language_asked(arguments),
            )
        return 1
    return status if arguments else USAGE_ERROR
