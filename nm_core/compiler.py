"""From a source to a proved program."""

import re
from collections.abc import Iterable, MutableMapping
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from nm_core.diagnostics import CompileError, error
from nm_core.files import read_source
from nm_core.options import Options, Settings, resolve_options
from nm_core.pipeline.pass_options import typed_options
from nm_core.pipeline.plan import plan_until, require_member, select_passes
from nm_core.pipeline.runner import Context, Runner
from nm_core.plugins.exporter import STRICT_OPENQASM, Exporter
from nm_core.plugins.passes import Pass
from nm_core.plugins.registry import Registry
from nm_core.program import Program
from nm_core.source import Source
from nm_core.verdicts import Proof


class Compiler:
    """A set of plugins: those installed, and any modules or objects with hooks given here.

    With `strangers=False`, installed plugins other than this project's own are left out.
    A `proof_cache` holds proofs by routine digest from one compilation to the next. It is believed.
    """

    def __init__(
        self,
        plugins: Iterable[object] = (),
        strangers: bool = True,
        proof_cache: MutableMapping[str, Proof] | None = None,
    ) -> None:
        self.registry = Registry(plugins, strangers)
        self._proof_cache = proof_cache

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
            runner.seal()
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

    def run_until(
        self, source: object, name: str, /, to: str | None = None, **settings: Unpack[Settings]
    ) -> dict[str, Any]:
        """The facts as they stand after a pass, or once a fact is final. None can be run.

        Lowering is to the gates of the exporter `to`, or else to those of OpenQASM 3.
        """
        runner = self.start(source, **settings)
        self.advance(runner, name, to)
        return runner.facts

    def advance(self, runner: Runner, name: str, to: str | None = None) -> None:
        """Takes a runner as far as `run_until` goes."""
        runner.facts["target"] = self.registry.find(Exporter, to).target if to else STRICT_OPENQASM
        runner.follow(plan_until(runner.passes, name, runner.facts))
        if all(step.name != name for step in runner.passes):
            runner.reach(name)

    def pipeline(self, options: Options) -> list[Pass]:
        """The passes that some options choose, in no order, with their own options checked."""
        passes = select_passes(self.registry, options.passes)
        for name in options.print_after:
            require_member(name, [step.name for step in passes], options.passes)
        for step in passes:
            if step.options:
                typed_options(step, options.passes.places)
        return passes

    def start(self, source: object, /, **settings: Unpack[Settings]) -> Runner:
        """A runner that holds only the source, for reaching a fact of one's choice."""
        path = Path(source) if isinstance(source, PathLike) else None
        options = resolve_options(source.path if isinstance(source, Source) else path, **settings)
        passes = self.pipeline(options)
        facts = {"source": _as_source(path or source, options)}
        return Runner(passes, Context(options, self.registry), facts, self._proof_cache)


def _as_source(source: object, options: Options) -> object:
    limit = options.profile.source_bytes
    if isinstance(source, Path):
        return read_source(source, limit)
    if isinstance(source, str):
        if re.fullmatch(r"(?!//)[^\s;{}]+\.(nm|qasm)", source):
            raise error("file.name-as-text", path=source)
        source = Source(source)
    if isinstance(source, Source) and len(source.text.encode(errors="replace")) > limit:
        raise error("limit.source-size", name=source.name, limit=limit)
    return source


def compile(source: object, /, **settings: Unpack[Settings]) -> Program:
    """Compiles N/M text, a `Source`, a path or a framework's circuit, or raises `CompileError`."""
    return Compiler().compile(source, **settings)


def compile_file(path: str | PathLike[str], /, **settings: Unpack[Settings]) -> Program:
    """Compiles an N/M or OpenQASM file, or raises `CompileError`."""
    return Compiler().compile_file(path, **settings)


def check(source: object, /, **settings: Unpack[Settings]) -> Program:
    """Like `compile`, but errors in the source come back in a program that is not `ok`."""
    return Compiler().check(source, **settings)


def run_until(
    source: object, name: str, /, to: str | None = None, **settings: Unpack[Settings]
) -> dict[str, Any]:
    """The facts as they stand after a pass, or once a fact is final."""
    return Compiler().run_until(source, name, to, **settings)
