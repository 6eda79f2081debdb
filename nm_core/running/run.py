"""Running a program, or any of its entry points."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import TypedDict, Unpack, get_args

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from nm_core.diagnostics import CompileError, diagnostic, error, phrase
from nm_core.display import mime_bundle
from nm_core.ir import Assert, Entry
from nm_core.plugins.backend import Backend, Job, Monitor, Precision
from nm_core.plugins.loading import blaming, load
from nm_core.profiles import MOST_SHOTS
from nm_core.program import Program, require_program
from nm_core.running import tally
from nm_core.running.driver import Driver
from nm_core.running.limits import cannot_run
from nm_core.running.probabilities import final_probabilities
from nm_core.running.script import Step, overwrites_bits, script_of
from nm_core.running.selection import AUTO, choose_backend, default_job
from nm_core.semantics.operators import count_key, evaluate
from nm_core.semantics.outcomes import Outcomes


class RunResult(Struct, frozen=True, kw_only=True):
    backend: str
    reason: str
    """Why it was that backend."""
    seed: int
    shots: int
    precision: Precision
    counts: dict[str, int] = {}
    probabilities: Mapping[str, float] | None = None
    """In place of counts, if nothing is measured or returned. The likeliest state is first."""
    truncated: bool = False
    """Whether there are more states than `probabilities` lists."""
    rows: tuple[str, ...] | None = None
    """What `collect` gathered or, with `keep_rows`, each shot's key. Both are in order."""

    _repr_mimebundle_ = mime_bundle

    def to_json(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "backend": self.backend,
            "backendReason": self.reason,
            "seed": self.seed,
            "shots": self.shots,
            "precision": self.precision,
            "counts": self.counts,
        }
        if self.probabilities is not None:
            fields |= {"probabilities": self.probabilities, "truncated": self.truncated}
        return fields if self.rows is None else {**fields, "rows": self.rows}


class Extras(TypedDict, total=False):
    backend_options: Mapping[str, object]
    keep_rows: bool
    """Whether to list each shot's key in `rows`."""
    monitor: Monitor
    memory: int
    """The bytes that the run may take. The default is what the machine or container has."""


def run(
    program: Program,
    shots: int | None = None,
    seed: int | None = None,
    backend: str = AUTO,
    precision: Precision = "double",
    **extras: Unpack[Extras],
) -> RunResult:
    """Simulates `main`. The same seed gives the same result. Raises `CompileError` if it cannot."""
    require_program(program)
    return run_entry(program, program.main, shots, seed, backend, precision, **extras)


def run_entry(
    program: Program,
    entry: Entry,
    shots: int | None = None,
    seed: int | None = None,
    backend: str = AUTO,
    precision: Precision = "double",
    **extras: Unpack[Extras],
) -> RunResult:
    """Like `run`, for a test or any other entry point. A failed assertion raises."""
    if unknown := extras.keys() - Extras.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if not program.ok:
        raise CompileError(*program.diagnostics)
    if precision not in get_args(Precision):
        raise error("exec.bad-precision", value=repr(precision))
    default, monitor = default_job(program, entry), extras.get("monitor", Monitor())
    job = replace(
        default,
        shots=_shots(default, shots, monitor),
        memory=extras.get("memory") or default.memory,
        precision=precision,
        options=extras.get("backend_options", {}),
        monitor=monitor,
    )
    seed = _seed(seed)
    choice = choose_backend(program.registry, job, backend, program.options.project.backend_options)
    name, reason = choice.backend.name, str(choice.reason)
    blank = RunResult(backend=name, reason=reason, seed=seed, shots=job.shots, precision=precision)
    with blaming(choice.backend):
        return _execute(choice.job, choice.backend, blank, extras.get("keep_rows", False))


def stream(seed: int, purpose: str) -> np.random.Generator:
    """Random numbers from a hash of the seed, so that nearby seeds have nothing in common."""
    digest = hashlib.sha256(f"nm:{purpose}:{seed:x}".encode()).digest()
    return np.random.Generator(np.random.PCG64(int.from_bytes(digest)))


def _shots(default: Job, asked: int | None, monitor: Monitor) -> int:
    shots = default.shots if asked is None else asked
    if isinstance(shots, bool) or not isinstance(shots, Integral) or not 1 <= shots <= MOST_SHOTS:
        raise error("exec.bad-shots", value=repr(shots), limit=MOST_SHOTS)
    if default.entry.collect and shots != default.shots:
        monitor.note(phrase("exec.shots-ignored", asked=int(shots), count=default.shots))
        return default.shots
    return int(shots)


def _seed(asked: int | None) -> int:
    if asked is None:
        return int.from_bytes(os.urandom(4))
    if isinstance(asked, bool) or not isinstance(asked, Integral):
        raise error("exec.bad-seed", value=repr(asked))
    return int(asked)


def _execute(job: Job, backend: Backend, blank: RunResult, keep_rows: bool) -> RunResult:
    entry, seed = job.entry, blank.seed
    steps = script_of(entry.routine)
    if entry.result is None and not (entry.collect or entry.routine.budget.measurements):
        listed, truncated = final_probabilities(job, _driver(job, backend, steps, seed))
        return replace(blank, probabilities=listed, truncated=truncated)
    outcomes = _sample(job, backend, steps, seed)
    if entry.collect:
        gathered = tally.count_values(job, outcomes, entry.collect.row)
        rows = tally.shuffled_rows(job, gathered, stream(seed, "order"))
        _check_rows(job, rows, seed)
        if entry.result is None:
            return replace(blank, counts=tally.count_measured(job, outcomes, steps), rows=rows)
        key = count_key(tally.of_rows(job, entry.result, rows, seed, None))
        return replace(blank, counts={key: 1}, rows=rows)
    if entry.result is None:
        counts = tally.count_measured(job, outcomes, steps)
    else:
        counts = tally.count_values(job, outcomes, entry.result)
    kept = tally.shuffled_rows(job, counts, stream(seed, "order")) if keep_rows else None
    return replace(blank, counts=counts, rows=kept)


def _sample(job: Job, backend: Backend, steps: Sequence[Step], seed: int) -> Outcomes:
    # Final bits tell whether the assertions held, unless a later measurement overwrote one.
    if any(type(step) is Assert for step in steps) and overwrites_bits(steps):
        return _driver(job, backend, steps, seed).sample(stream(seed, "shots"))
    outcomes = load(backend.sample)(job, stream(seed, "shots")) if backend.sample else None
    if outcomes is None:
        outcomes = _driver(job, backend, steps).sample(stream(seed, "shots"))
    tally.check_assertions(outcomes, steps, seed)
    return outcomes


def _driver(job: Job, backend: Backend, steps: Sequence[Step], seed: int | None = None) -> Driver:
    """Given a seed to report, it checks each assertion as it gets there."""
    if backend.start is None:
        raise cannot_run(job, {backend.name: phrase("exec.only-samples")}, phrase("exec.try-auto"))

    def check(assertion: Assert, bits: Sequence[int]) -> None:
        if not evaluate(assertion.condition, bits):
            raise tally.failed_assertion(assertion.span, "".join(map(str, bits)), seed or 0)

    return Driver(job, steps, load(backend.start), None if seed is None else check)


def _check_rows(job: Job, rows: tuple[str, ...], seed: int) -> None:
    for condition, span in job.entry.checks:
        if not tally.of_rows(job, condition, rows, seed, span):
            first = ", ".join(row[:64] for row in rows[:8]) + (", …" if len(rows) > 8 else "")
            seen = phrase("exec.collected", rows=first)
            failure = diagnostic("exec.assertion", span, seen=seen, seed=seed)
            raise CompileError(failure.with_data(seed=seed, rows=rows[:1000]))
