"""Runs a plan: proves the promise, gathers the rows, and solves them."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Unpack

from msgspec.structs import replace

import nm_core as nm
from nm_core.diagnostics import diagnostic, phrase
from nm_core.features import GENERIC_SIMON
from nm_core.json_fields import locate
from nm_core.options import Settings, resolve_options
from nm_core.plugins.backend import Monitor
from nm_passes.precondition.pairing import shares_value_with_zero
from nm_passes.simon.artifacts import (
    PromiseArtifact,
    Provenance,
    Run,
    Stored,
    conclude,
    read_either,
    require_same,
    source_of,
)
from nm_passes.simon.kernel import Kernel
from nm_passes.simon.plan import BACKENDS, Plan, check_range, plan_source, read_plan
from nm_passes.verify import function_of

_CANNOT_RUN = "NM-EXEC-001"


def run_simon(
    plan: str | PathLike[str] | nm.Source,
    /,
    *,
    expect: Stored | None = None,
    monitor: Monitor | None = None,
    compiler: nm.Compiler | None = None,
    **settings: Unpack[Settings],
) -> Run:
    """Runs the plan in a file, or in a `Source` whose path says where its packages are.

    `expect` is an earlier promise or run, which this one must repeat. Ctrl-C, or a `monitor` that
    raises `KeyboardInterrupt`, gives a cancelled run. Any refusal raises `CompileError`.
    """
    path = plan.path if isinstance(plan, nm.Source) else Path(plan)
    options = resolve_options(path, **settings)
    if not options.has(GENERIC_SIMON):
        raise nm.CompileError(GENERIC_SIMON.refusal(phrase("simon.a-plan"), None))
    source = plan if isinstance(plan, nm.Source) else plan_source(Path(plan))
    asked, promise = read_plan(source), None
    check_range(asked, source, options.profile)
    runtime = f"nm-quantum {nm.__version__}"
    provenance = Provenance(backend=None, runtime=runtime, profile=options.profile.name)
    try:
        earlier = None if expect is None else _Earlier(expect, asked)
        kernel = Kernel(asked, source, compiler or nm.Compiler(), **settings)
        promise = kernel.promise()
        if earlier:
            earlier.check_promise(promise)
        result = _measure(kernel, asked, source, monitor or Monitor())
        passes = partial(shares_value_with_zero, function_of(kernel.oracle, kernel.proof))
        ran = replace(provenance, backend=result.backend)
        run = conclude(asked, promise, ran, result.rows or (), passes)
    except KeyboardInterrupt:
        return conclude(asked, promise, provenance, (), lambda _: False)
    if earlier:
        earlier.check_rows(run)
    return run


def diagnostics_of(run: Run) -> tuple[nm.Diagnostic, ...]:
    """Why a run has failed. No other outcome is an error."""
    if run.outcome != "failed":
        return ()
    key = "simon.wrong-mask" if run.nullspace_dimension else "simon.zero-mask"
    return (diagnostic(key, oracle=run.plan.oracle, backend=run.provenance.backend),)


def _measure(kernel: Kernel, plan: Plan, source: nm.Source, monitor: Monitor) -> "nm.RunResult":
    backend = BACKENDS[plan.backend]
    try:
        return nm.run(
            kernel.program, plan.attempts, plan.seed, backend, keep_rows=True, monitor=monitor
        )
    except nm.CompileError as refusal:
        cause = refusal.diagnostics[0]
        if cause.code != _CANNOT_RUN:
            raise
        key, field = (
            ("unfit-backend", "backend") if backend == "stabilizer" else ("too-wide", "size")
        )
        found = diagnostic(
            f"simon.{key}", locate(source, field), reason=cause.words, advice=cause.advice
        )
        raise nm.CompileError(found) from None


class _Earlier:
    """A stored promise or run. All but its rows are compared before anything is simulated."""

    def __init__(self, stored: Stored, plan: Plan) -> None:
        source = source_of(stored)
        self._artifact = read_either(source)
        self._fields = self._artifact.to_json()
        self._require_same = partial(require_same, "drift", source)
        if isinstance(self._artifact, Run):
            self._require_same(self._fields["plan"], plan.to_json(), ("plan",))

    def check_promise(self, promise: PromiseArtifact) -> None:
        if isinstance(self._artifact, Run):
            self._require_same(self._fields["promise"], promise.to_json(), ("promise",))
        else:
            self._require_same(self._fields, promise.to_json())

    def check_rows(self, run: Run) -> None:
        if isinstance(self._artifact, Run):
            now = run.to_json()
            for field in "executedAttempts", "rows", "outcome":
                self._require_same(self._fields[field], now[field], (field,))
