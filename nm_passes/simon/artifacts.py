"""`nm-simon-promise@0.1` and `nm-simon-run@0.1`, with readers that work each of them out again."""

import re
from collections.abc import Callable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal, TypeVar

from msgspec.structs import replace

from nm_core import Source
from nm_core.artifacts import (
    Closed,
    artifact_source,
    canonical_json,
    json_digest,
    read_artifact,
    sealed,
    text_digest,
)
from nm_core.diagnostics import error
from nm_core.json_fields import Field, differences, field_name, locate
from nm_core.semantics.gf2 import RowSpace, to_bits, to_int
from nm_core.verdicts import Tier
from nm_passes.precondition.pairing import Method
from nm_passes.simon.plan import MOST_RUN_BYTES, Plan

TAMPERED = "NM-SIMON-006"
VERIFIER_VERSION = "0.1"

Outcome = Literal["recovered", "inconclusive", "cancelled", "failed"]
Stored = PathLike[str] | Source | str
"""A path, or else JSON text."""


class PromiseArtifact(Closed, frozen=True, kw_only=True):
    """That one specialization keeps Simon's promise. It does not hold the mask."""

    format: Literal["nm-simon-promise"]
    version: Literal["0.1"]
    package: str
    export: str
    size: int
    source_digest: str
    specialization_digest: str
    tier: Tier
    evidence_digest: str
    method: Method
    check_digest: str
    two_to_one: bool
    verifier_version: str
    tolerance: float
    integrity: str


class Attempt(Closed, frozen=True, kw_only=True):
    bits: str
    digest: str
    rank: int
    """Of this row and all before it."""


class Provenance(Closed, frozen=True, kw_only=True):
    backend: str | None
    """The one that ran. A cancelled run has none."""
    runtime: str
    profile: str


class Run(Closed, frozen=True, kw_only=True):
    format: Literal["nm-simon-run"]
    version: Literal["0.1"]
    plan: Plan
    plan_digest: str
    promise: PromiseArtifact | None
    """`None` only if the run was cancelled before the promise was proved."""
    requested_attempts: int
    executed_attempts: int
    rows: tuple[Attempt, ...]
    rank: int
    nullspace_dimension: int
    mask: str | None
    outcome: Outcome
    result_digest: str
    provenance: Provenance
    integrity: str


def conclude(
    plan: Plan,
    promise: PromiseArtifact | None,
    provenance: Provenance,
    rows: Sequence[str],
    passes: Callable[[int], bool],
) -> Run:
    """The run that these rows make, or with none a cancelled one. `passes` tests a candidate."""
    space = RowSpace()
    attempts = tuple(_attempts(rows, space, plan.size))
    outcome: Outcome = "failed"
    mask, dimension = None, plan.size - space.rank
    if not rows:
        outcome = "cancelled"
    elif dimension > 1:
        outcome = "inconclusive"
    elif dimension == 1 and passes(candidate := space.nullspace(plan.size)[0]):
        outcome, mask = "recovered", to_bits(candidate, plan.size)
    run = Run(
        format="nm-simon-run",
        version="0.1",
        plan=plan,
        plan_digest=json_digest(plan.to_json()),
        promise=promise,
        requested_attempts=plan.attempts,
        executed_attempts=len(rows),
        rows=attempts,
        rank=space.rank,
        nullspace_dimension=dimension,
        mask=mask,
        outcome=outcome,
        result_digest=json_digest({"rows": rows, "outcome": outcome, "mask": mask}),
        provenance=provenance,
        integrity="",
    )
    return sealed(run)


def _attempts(rows: Sequence[str], space: RowSpace, size: int) -> Iterator[Attempt]:
    candidate = 0
    for index, bits in enumerate(rows):
        if not candidate and space.rank == size - 1:
            (candidate,) = space.nullspace(size)
        # Most rows come after the one candidate is known, and one orthogonal to it is in the span.
        if not candidate or (to_int(bits) & candidate).bit_count() % 2:
            space.add(to_int(bits))
        yield Attempt(bits=bits, digest=text_digest(f"{index}:{bits}"), rank=space.rank)


Artifact = TypeVar("Artifact", bound=PromiseArtifact | Run)


def read_promise(stored: Stored) -> PromiseArtifact:
    """Raises `CompileError` if it is damaged, or has changed since it was written."""
    return _read(source_of(stored), {"nm-simon-promise": PromiseArtifact})


def read_run(stored: Stored) -> Run:
    """Works the ranks, the mask and every digest out again from the rows, or raises."""
    return _read(source_of(stored), {"nm-simon-run": Run})


def read_either(source: Source) -> PromiseArtifact | Run:
    schemas: dict[str, type[PromiseArtifact | Run]]
    schemas = {"nm-simon-promise": PromiseArtifact, "nm-simon-run": Run}
    return _read(source, schemas)


def source_of(stored: Stored) -> Source:
    origin = stored if isinstance(stored, Source | str) else Path(stored)
    return artifact_source(origin, MOST_RUN_BYTES, TAMPERED)


def require_same(key: str, source: Source, written: object, found: object, at: Field = ()) -> None:
    """Raises `simon.KEY` at the first field of an artifact that is not as it was found to be."""
    for field, old, new in differences(written, found, at):
        values = {"written": canonical_json(old)[:100], "found": canonical_json(new)[:100]}
        span = locate(source, *field)
        raise error(f"simon.{key}", span, name=source.name, field=field_name(field), **values)


def _read(source: Source, schemas: dict[str, type[Artifact]]) -> Artifact:
    artifact = read_artifact(source, schemas, limit=MOST_RUN_BYTES, code=TAMPERED)
    if isinstance(artifact, Run):
        _check_run(artifact, source)
    else:
        _check_promise(artifact, source)
    return artifact


def _check_promise(promise: PromiseArtifact, source: Source, at: Field = ()) -> None:
    expected = sealed(replace(promise, two_to_one=True))
    require_same("tampered", source, promise.to_json(), expected.to_json(), at)


def _check_run(run: Run, source: Source) -> None:
    plan, promise, rows = run.plan, run.promise, [attempt.bits for attempt in run.rows]
    for index, bits in enumerate(rows):
        if len(bits) != plan.size or not re.fullmatch("[01]+", bits):
            span = locate(source, "rows", index, "bits")
            raise error("simon.bad-row", span, name=source.name, index=index, size=plan.size)
    if rows:
        require_same("tampered", source, len(rows), plan.attempts, ("executedAttempts",))
    if promise:
        _check_promise(promise, source, ("promise",))
    if rows or promise:
        bound = promise and f"{promise.package}::{promise.export}<{promise.size}>"
        require_same("tampered", source, bound, f"{plan.oracle}<{plan.size}>", ("promise",))
    # Only the oracle can say whether a candidate passes, so that much is taken as written.
    again = conclude(plan, promise, run.provenance, rows, lambda _: run.outcome != "failed")
    require_same("tampered", source, run.to_json(), again.to_json())
