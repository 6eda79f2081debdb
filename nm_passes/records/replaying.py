"""Running a record again, from its sources or from a snapshot."""

from collections.abc import Iterable
from functools import partial
from os.path import isfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Unpack

from msgspec import Struct

import nm_core as nm
from nm_core.diagnostics import CompileError, Diagnostic, error
from nm_core.files import read_source
from nm_core.options import Settings, resolve_options
from nm_core.plugins.backend import Monitor
from nm_passes.packages.reading import real
from nm_passes.packages.resolve import Resolver
from nm_passes.records.differences import Difference, compare, explain
from nm_passes.records.inputs import settings_from
from nm_passes.records.record import BackendOptions, make_record, read_record
from nm_passes.records.schema import MOST_BYTES, Record
from nm_passes.records.snapshot import read_snapshot, unpack

if TYPE_CHECKING:
    from nm_core import RunResult

_CANNOT_RUN = "NM-EXEC-001"


class Replay(Struct, frozen=True):
    program: nm.Program
    result: "RunResult"
    differences: tuple[Difference, ...]

    @property
    def same(self) -> bool:
        """Whether nothing differs, but perhaps the versions of the software."""
        return not any(difference.matters for difference in self.differences)

    @property
    def same_result(self) -> bool:
        return not any(difference.path[0] == "result" for difference in self.differences)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(explain(self.differences))


def replay(
    record: Path,
    origin: Path | None = None,
    *,
    compiler: nm.Compiler | None = None,
    backend_options: BackendOptions | None = None,
    monitor: Monitor | None = None,
    **settings: Unpack[Settings],
) -> Replay:
    """Compiles, proves and runs again, from a source file, a snapshot, or the record's source.

    Settings go on top of the record's. If it cannot run at all, this raises `CompileError`.
    """
    recorded = read_record(record)

    def repeat(entry: Path) -> Replay:
        chosen = settings_from(recorded.settings, settings)
        _check_packages(recorded, Resolver(resolve_options(entry, **chosen)))
        program = (compiler or nm.Compiler()).compile(entry, **chosen)
        result, options = _run(recorded, program, backend_options or {}, monitor or Monitor())
        return Replay(program, result, compare(recorded, make_record(program, result, options)))

    origin = origin or _recorded_source(recorded, record)
    source = read_source(origin, MOST_BYTES)
    if not source.text.lstrip().startswith("{"):
        return repeat(origin)
    snapshot = read_snapshot(source)
    with TemporaryDirectory(prefix="nm-replay-") as scratch:
        folder = real(Path(scratch)) / "project"
        try:
            done = repeat(unpack(snapshot, folder))
        except CompileError as refusal:
            _rename(refusal.diagnostics, folder, origin)
            raise
        _rename(done.program.diagnostics, folder, origin)
        return done


def _run(
    recorded: Record, program: nm.Program, given: BackendOptions, monitor: Monitor
) -> "tuple[RunResult, BackendOptions]":
    """The result, and the backend options that it took."""
    run, keep_rows = recorded.run, recorded.result.rows is not None
    presets = program.options.project.backend_options.get(run.backend, {})
    kept = {name: value for name, value in run.backend_options.items() if value is not None}
    for name in sorted(run.backend_options.keys() - {*kept, *presets, *given}):
        raise error("record.withheld", name=name)
    repeated = partial(nm.run, program, run.shots, run.seed, keep_rows=keep_rows, monitor=monitor)
    options = {**kept, **given}
    try:
        return repeated(run.backend, run.precision, backend_options=options), options
    except CompileError as refusal:
        if refusal.diagnostics[0].code != _CANNOT_RUN:
            raise
        # A changed program may be past its old backend, and what differs is still worth saying.
        result = repeated("auto", run.precision)
        program.report(*(found.with_severity("warning") for found in refusal.diagnostics))
        return result, {}


def _recorded_source(recorded: Record, record: Path) -> Path:
    if recorded.source.path is None:
        raise error("record.no-path")
    folder = real(record).parent if record.is_symlink() else record.parent
    if not isfile(path := folder / recorded.source.path):
        raise error("record.no-source", path=path)
    return path


def _check_packages(recorded: Record, resolver: Resolver) -> None:
    """A record locks its packages too, so a changed one is neither parsed nor run."""
    for locked in recorded.packages:
        try:
            found = resolver.read(locked.name, locked.version)
        except CompileError:
            # If the program still imports it, compiling says what is wrong, and where.
            continue
        if found.integrity != locked.integrity:
            then, now = locked.integrity, found.integrity
            raise error("record.drift", name=found.identity, recorded=then, found=now)


def _rename(diagnostics: Iterable[Diagnostic], folder: Path, snapshot: Path) -> None:
    """Names unpacked files after their snapshot, as the folder is about to go."""
    for found in diagnostics:
        for span in (found.span, *(related.span for related in found.related)):
            if span and span.source.path and real(span.source.path).is_relative_to(folder):
                span.source.name = (
                    f"{snapshot}/{real(span.source.path).relative_to(folder).as_posix()}"
                )
