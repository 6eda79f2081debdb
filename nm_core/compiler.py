"""From a source to a proved program."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Unpack

from nm_core.diagnostics import CompileError, error
from nm_core.files import read_source
from nm_core.ir import Module, Routine
from nm_core.options import Options, Settings, resolve_options
from nm_core.pipeline.plan import select_passes
from nm_core.pipeline.runner import Context, Runner
from nm_core.plugins.registry import Registry
from nm_core.program import Program
from nm_core.source import Source


class Compiler:
    """A set of plugins: those installed, and any modules or objects with hooks given here.

    With `strangers=False`, installed plugins other than this project's own are left out.
    """

    def __init__(self, plugins: Iterable[object] = (), strangers: bool = True) -> None:
        self.registry = Registry(plugins, strangers)

    def compile(self, source: object, /, **settings: Unpack[Settings]) -> Program:
        """Compiles N/M text, a `Source`, a path or a framework's circuit, or raises."""
        program = self.attempt(source, **settings)
        if not program.ok:
            raise CompileError(*program.diagnostics)
        return program

    def compile_file(self, path: str | PathLike[str], /, **settings: Unpack[Settings]) -> Program:
        """Compiles an N/M or OpenQASM file, or raises `CompileError`."""
        return self.compile(Path(path), **settings)

    def attempt(self, source: object, /, **settings: Unpack[Settings]) -> Program:
        """Like `compile`, but errors in the source come back in a program that is not `ok`.

        Bad settings and unreadable files still raise.
        """
        runner = self.start(source, **settings)
        try:
            _prove(runner)
        except CompileError as refusal:
            if not runner.context.log.has_errors:
                runner.context.report(*refusal.diagnostics)
        return Program(runner)

    def check(self, source: object, /, **settings: Unpack[Settings]) -> Program:
        """Like `attempt`, with a warning if no backend can run the program."""
        from nm_core.running.selection import execution_warnings

        program = self.attempt(source, **settings)
        if program.ok:
            program.report(*execution_warnings(program))
        return program

    def start(self, source: object, /, **settings: Unpack[Settings]) -> Runner:
        """A runner that holds only the source, for reaching a fact of one's choice."""
        path = Path(source) if isinstance(source, PathLike) else None
        options = resolve_options(source.path if isinstance(source, Source) else path, **settings)
        passes = select_passes(self.registry, options.passes)
        facts = {"source": _as_source(path or source, options)}
        return Runner(passes, Context(options, self.registry), facts)


def _as_source(source: object, options: Options) -> object:
    limit = options.profile.source_bytes
    if isinstance(source, Path):
        return read_source(source, limit)
    if isinstance(source, str):
        source = Source(source)
    if isinstance(source, Source) and len(source.text.encode(errors="replace")) > limit:
        raise error("limit.source-size", name=source.name, limit=limit)
    return source


def _prove(runner: Runner) -> None:
    """Reaches the promises, and trusts no pass's word that the proofs are still the module's."""
    runner.reach("module", "proofs", "promises")
    if _unproved(runner):
        runner.invalidate("module")
        runner.reach("proofs", "promises")
    for oracle in _unproved(runner):
        raise error("plugin.unproved", oracle.span, name=oracle.name)


def _unproved(runner: Runner) -> list[Routine]:
    module: Module = runner.facts["module"]
    digests = {name: proof.digest for name, proof in runner.facts["proofs"].items()}
    return [oracle for oracle in module.oracles if digests.get(oracle.name) != oracle.digest]


def compile(source: object, /, **settings: Unpack[Settings]) -> Program:
    """Compiles N/M text, a `Source`, a path or a framework's circuit, or raises `CompileError`."""
    return Compiler().compile(source, **settings)


def compile_file(path: str | PathLike[str], /, **settings: Unpack[Settings]) -> Program:
    """Compiles an N/M or OpenQASM file, or raises `CompileError`."""
    return Compiler().compile_file(path, **settings)


def check(source: object, /, **settings: Unpack[Settings]) -> Program:
    """Like `compile`, but errors in the source come back in a program that is not `ok`."""
    return Compiler().check(source, **settings)
