"""Builds the command line, and gives every way of failing its exit status."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from itertools import pairwise, takewhile
from typing import Annotated, get_args

import typer
from msgspec import Struct

import nm_core as nm
from nm_core.diagnostics import diagnostic, phrase
from nm_core.diagnostics.wording import Language
from nm_core.plugins.first_party import ROOT_DISTRIBUTION
from nm_core.plugins.loading import blaming
from nm_tools.cli import COMMANDS, INTERRUPTED
from nm_tools.cli.flags import with_shared_flags
from nm_tools.report import Report, print_report
from nm_tools.usage import Misuse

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
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for name in names:
        module = import_module(f"nm_tools.cli.commands.{COMMANDS[name]}")
        if hasattr(module, "SUBCOMMANDS"):
            group = typer.Typer(help=module.__doc__, rich_markup_mode=None)
            for subcommand, function in module.SUBCOMMANDS.items():
                _add_command(group, subcommand, function)
            app.add_typer(group, name=name)
        else:
            _add_command(app, name, getattr(module, COMMANDS[name]))
    return app


def _add_command(app: typer.Typer, name: str, function: Callable[..., Report]) -> None:
    # Left to itself, the list of commands cuts each summary short.
    summary = (function.__doc__ or "").partition("\n")[0]
    app.command(name, short_help=summary)(with_shared_flags(function))


def _language_asked(arguments: Sequence[str]) -> Language | None:
    """The last valid `--lang` of a command line that may not parse."""
    options = takewhile(lambda argument: argument != "--", arguments)
    words = [word for option in options for word in option.split("=", 1)]
    known: dict[str, Language] = {language: language for language in get_args(Language)}
    asked = [known[value] for flag, value in pairwise(words) if flag == "--lang" and value in known]
    return asked[-1] if asked else None


class Command(Struct, frozen=True):
    """What is blamed for an exception that nothing nearer to it has explained."""

    name: str
    plugin: str = ROOT_DISTRIBUTION


def run_command(arguments: Sequence[str]) -> int:
    """Runs one command line, and returns its exit status."""
    _prepare_streams()
    try:
        status = _reporting_failures(arguments)
        sys.stdout.flush()
    except OSError as failure:
        # Python flushes stdout once more as it exits, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(failure, BrokenPipeError):
            output = phrase("usage.the-output")
            lost = diagnostic("file.unwritable", path=output, reason=failure.strerror)
            print_report(Report(ok=False, diagnostics=(lost,)), False, _language_asked(arguments))
        return 1
    return status


def _prepare_streams() -> None:
    for name in "stdin", "stdout", "stderr":
        # Python has `None` for a stream that the shell closed.
        stream = getattr(sys, name) or open(os.devnull, "r+")  # noqa: SIM115
        setattr(sys, name, stream)
        if name != "stdin" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _reporting_failures(arguments: Sequence[str]) -> int:
    """Only a failure to print escapes this."""
    # Only the command that was asked for is imported.
    named = [name for name in arguments[:1] if name in COMMANDS]
    command, as_json = " ".join(["nm", *named]), "--json" in arguments
    try:
        with blaming(Command(command), sparing=(typer.TyperException, OSError, SystemExit)):
            app = build_app(named or tuple(COMMANDS))
            status: int = app(arguments or ["--help"], prog_name="nm", standalone_mode=False) or 0
        if status != INTERRUPTED or not as_json:
            return status if arguments else USAGE_ERROR
        found = diagnostic("server.interrupted")
    except typer.TyperException as misuse:
        reason = misuse.words if isinstance(misuse, Misuse) else misuse.format_message()
        status, found = USAGE_ERROR, diagnostic("config.usage", reason=reason, command=command)
    except nm.CompileError as crash:
        status, found = 1, crash.diagnostics[0]
    except OSError as failure:
        # A working folder that has been deleted is the one missing file without a name.
        if not (failure.filename or isinstance(failure, FileNotFoundError)):
            raise
        path = failure.filename or "."
        status, found = 1, diagnostic("file.unreadable", path=path, reason=failure.strerror)
    print_report(Report(ok=False, diagnostics=(found,)), as_json, _language_asked(arguments))
    return status
