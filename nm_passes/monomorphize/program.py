"""Builds the concrete module of a whole workspace."""

from collections.abc import Iterator
from contextlib import contextmanager

from nm_core import CompileError, Context, ir
from nm_core.diagnostics import diagnostic, suggestion
from nm_passes.monomorphize.calls.adapters import check_adapter
from nm_passes.monomorphize.calls.dispatch import call
from nm_passes.monomorphize.calls.instances import check_declaration
from nm_passes.monomorphize.calls.promises import check_requirements
from nm_passes.monomorphize.constants import evaluate_constants
from nm_passes.monomorphize.entries import build_entry
from nm_passes.monomorphize.state.frame import Abandoned, Build, OverLimit
from nm_passes.monomorphize.state.symbols import Namespace, Symbol
from nm_passes.monomorphize.uncalled import check_names, is_concrete, try_out
from nm_passes.packages.workspace import Unit, Workspace
from nm_passes.parse.nm import syntax
from nm_passes.stack import deep_stack


def build_module(workspace: Workspace, context: Context) -> ir.Module:
    try:
        with deep_stack():
            return _module(workspace, Build(context, call))
    except OverLimit as stop:
        raise CompileError(stop.refusal) from None


def namespaces_of(workspace: Workspace, build: Build) -> list[Namespace]:
    """One for each unit, with its constants evaluated. The entry file's is last."""
    built: dict[Unit, Namespace] = {}
    for unit in workspace.units:
        built[unit] = Namespace(unit, built, build.report)
        evaluate_constants(build, built[unit])
    return list(built.values())


def _module(workspace: Workspace, build: Build) -> ir.Module:
    namespaces = namespaces_of(workspace, build)
    users = [namespace for namespace in namespaces if not namespace.is_standard]
    parameters = _parameters(build, users)
    definitions = _sound_definitions(build, users)
    for symbol in definitions:
        if symbol.kind in syntax.ORACLE_KINDS and is_concrete(symbol):
            with _reporting(build):
                try_out(build, symbol)
    for symbol in (s for user in users for s in user.symbols.values() if s.kind == "derive"):
        build.broken.add(symbol)
        with _reporting(build):
            check_adapter(build, symbol)
            build.broken.remove(symbol)
    entry = namespaces[-1]
    main = [symbol for symbol in definitions if symbol is entry.symbols.get("main")]
    mains, tests = _entries(build, main), _entries(build, list(entry.tests.values()))
    uncalled = [symbol for symbol in definitions if symbol.name != "main"]
    for check in (try_out, check_names):
        for symbol in uncalled:
            if symbol not in build.instantiated and is_concrete(symbol) == (check is try_out):
                with _reporting(build):
                    check(build, symbol)
    for symbol, code, in_scope in () if build.errors else build.skipped.values():
        with _reporting(build):
            check_names(build, symbol, code, in_scope)
    return ir.Module(
        name=workspace.entry.name,
        main=next(iter(mains), None),
        tests=tests,
        roots=tuple(build.roots),
        obligations=tuple(build.obligations),
        folded=tuple(filter(None, build.folded.values())),
        selections=tuple(build.selections),
        parameters=parameters,
    )


@contextmanager
def _reporting(build: Build) -> Iterator[None]:
    try:
        yield
    except CompileError as refusal:
        build.report(*refusal.diagnostics)
    except Abandoned:
        pass


def _sound_definitions(build: Build, namespaces: list[Namespace]) -> list[Symbol]:
    symbols = [symbol for namespace in namespaces for symbol in namespace.symbols.values()]
    definitions = [symbol for symbol in symbols if isinstance(symbol.node, syntax.Definition)]
    build.broken.update(definitions)
    for symbol in definitions:
        with _reporting(build):
            check_declaration(build, symbol)
            check_requirements(build, symbol)
            build.broken.remove(symbol)
    return [symbol for symbol in definitions if symbol not in build.broken]


def _entries(build: Build, symbols: list[Symbol]) -> tuple[ir.Entry, ...]:
    entries = []
    for symbol in symbols:
        with _reporting(build):
            entries.append(build_entry(build, symbol))
    return tuple(entries)


def _parameters(
    build: Build, namespaces: list[Namespace]
) -> tuple[tuple[str, tuple[float, ...]], ...]:
    values = {
        name: namespace.values[name]
        for namespace in namespaces
        for name, symbol in namespace.symbols.items()
        if symbol.kind == "param"
    }
    for name in build.options.params:
        if name not in values:
            build.report(
                diagnostic("name.unknown-param", name=name, suggestion=suggestion(name, values))
            )
    return tuple(
        (name, tuple(value) if isinstance(value, tuple) else (value,))
        for name, value in values.items()
        if isinstance(value, int | float | tuple)
    )
