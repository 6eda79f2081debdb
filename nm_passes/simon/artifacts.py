"""`nm-simon-promise@0.1` and `nm-simon-run@0.1`, with readers that work each of them out again."""

import re
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from nm_core import Source
from nm_core.artifacts import canonical_json, json_digest, read_artifact, text_digest
from nm_core.diagnostics import error
from nm_core.semantics.gf2 import RowSpace, to_bits, to_int
from nm_core.verdicts import Tier
from nm_passes.precondition.pairing import Method
from nm_passes.simon.plan import MOST_RUN_BYTES, Plan

TAMPERED = "NM-SIMON-006"
VERIFIER_VERSION = "0.1"

Outcome = Literal["recovered", "inconclusive", "cancelled", "failed"]
Stored = PathLike[str] | Source | str
"""A path, or else JSON text."""


class _Closed(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel"):
    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields

    def to_text(self) -> str:
        """The canonical bytes of its file."""
        return canonical_json(self.to_json()) + "\n"


class PromiseArtifact(_Closed, frozen=True, kw_only=True):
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


class Attempt(_Closed, frozen=True, kw_only=True):
    bits: str
    digest: str
    rank: int
    """Of this row and all before it."""


class Provenance(_Closed, frozen=True, kw_only=True):
    backend: str | None
    """The one that ran. A cancelled run has none."""
    runtime: str
    profile: str


class Run(_Closed, frozen=True, kw_only=True):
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


Sealed = TypeVar("Sealed", PromiseArtifact, Run)


def sealed(artifact: Sealed) -> Sealed:
    """With `integrity` set to the digest of all its other fields."""
    fields = artifact.to_json()
    del fields["integrity"]
    return replace(artifact, integrity=json_digest(fields))


def conclude(
    plan: Plan,
    promise: PromiseArtifact | None,
    provenance: Provenance,
    rows: Sequence[str],
    passes: Callable[[int], bool],
) -> Run:
    """The run that these rows make, or with none a cancelled one. `passes` tests a candidate."""
    space, attempts = RowSpace(), []
    for index, bits in enumerate(rows):
        space.add(to_int(bits))
        attempts.append(Attempt(bits=bits, digest=text_digest(f"{index}:{bits}"), rank=space.rank))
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
        plan_digest=json_digest(msgspec.to_builtins(plan)),
        promise=promise,
        requested_attempts=plan.attempts,
        executed_attempts=len(rows),
        rows=tuple(attempts),
        rank=space.rank,
        nullspace_dimension=dimension,
        mask=mask,
        outcome=outcome,
        result_digest=json_digest({"rows": rows, "outcome": outcome, "mask": mask}),
        provenance=provenance,
        integrity="",
    )
    return sealed(run)


def read_promise(stored: Stored) -> PromiseArtifact:
    """Raises `CompileError` if it is damaged, or has changed since it was written."""
    return _checked_promise(_read(stored, {"nm-simon-promise": PromiseArtifact}), name_of(stored))


def read_run(stored: Stored) -> Run:
    """Works the ranks, the mask and every digest out again from the rows, or raises."""
    return _checked_run(_read(stored, {"nm-simon-run": Run}), name_of(stored))


def read_either(stored: Stored) -> PromiseArtifact | Run:
    found = _read(stored, {"nm-simon-promise": PromiseArtifact, "nm-simon-run": Run})
    if isinstance(found, Run):
        return _checked_run(found, name_of(stored))
    return _checked_promise(found, name_of(stored))


def name_of(stored: Stored) -> str:
    if isinstance(stored, Source):
        return stored.name
    return "<artifact>" if isinstance(stored, str) else str(stored)


def require_same(key: str, name: str, written: object, found: object, field: str = "") -> None:
    """Raises `simon.KEY` at the first field in which two JSON values differ."""
    if written == found:
        return
    if isinstance(written, dict) and isinstance(found, dict):
        for part in written:
            require_same(key, name, written[part], found[part], f"{field}.{part}".lstrip("."))
    if isinstance(written, tuple) and isinstance(found, tuple):
        for index, pair in enumerate(zip(written, found, strict=False)):
            require_same(key, name, *pair, field=f"{field}[{index}]")
    values = {"written": canonical_json(written)[:100], "found": canonical_json(found)[:100]}
    raise error(f"simon.{key}", name=name, field=field, **values)


def _read(stored: Stored, schemas: Mapping[str, Any]) -> Any:
    origin = stored if isinstance(stored, Source | str) else Path(stored)
    return read_artifact(origin, schemas, limit=MOST_RUN_BYTES, code=TAMPERED)


def _checked_promise(promise: PromiseArtifact, name: str, field: str = "") -> PromiseArtifact:
    expected = sealed(replace(promise, two_to_one=True))
    require_same("tampered", name, promise.to_json(), expected.to_json(), field)
    return promise


def _checked_run(run: Run, name: str) -> Run:
    plan, rows = run.plan, [attempt.bits for attempt in run.rows]
    for index, bits in enumerate(rows):
        if len(bits) != plan.size or not re.fullmatch("[01]+", bits):
            raise error("simon.bad-row", name=name, index=index, size=plan.size)
    if rows:
        require_same("tampered", name, len(rows), plan.attempts, "executedAttempts")
    if rows or run.promise:
        promise = run.promise and _checked_promise(run.promise, name, "promise")
        bound = promise and f"{promise.package}::{promise.export}<{promise.size}>"
        require_same("tampered", name, bound, f"{plan.oracle}<{plan.size}>", "promise")
    # Only the oracle can say whether a candidate passes, so that much is taken as written.
    again = conclude(plan, run.promise, run.provenance, rows, lambda _: run.outcome != "failed")
    require_same("tampered", name, run.to_json(), again.to_json())
    return run
