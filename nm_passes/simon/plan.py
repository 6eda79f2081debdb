"""`nm-simon-plan@0.1`: what to run, how often, and under which seed."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta
from msgspec.structs import replace

from nm_core import CompileError, Source
from nm_core.artifacts import Closed, artifact_source, canonical_json, read_artifact
from nm_core.diagnostics import error, phrase
from nm_core.json_fields import locate
from nm_core.profiles import Profile
from nm_passes.precondition.hidden_mask import FROZEN_SIZES

BAD_PLAN = "NM-SIMON-002"
MOST_PLAN_BYTES = 1 << 16
MOST_RUN_BYTES = 1 << 28
BACKENDS = {"browser-statevector": "statevector", "auto": "auto", "stabilizer": "stabilizer"}

_BYTES_BESIDE_A_ROW = 200
# The name goes into the kernel's source, so it may hold nothing but what one reference does.
_EXPORT = re.compile(r"package(\.[^\W\d]\w*)+@[0-9]+(\.[0-9]+){1,2}::[^\W\d]\w*")


class Plan(Closed, frozen=True, kw_only=True):
    format: Literal["nm-simon-plan"]
    version: Literal["0.1"]
    oracle: Annotated[str, Meta(max_length=1000)]
    size: Annotated[int, Meta(ge=1)]
    attempts: int
    seed: int
    backend: str


class _Written(Plan, frozen=True, kw_only=True):
    """With the fields that ask for what a plan never does, which have a code of their own."""

    noise: Any = UNSET
    mitigation: Any = UNSET
    provider: Any = UNSET
    fallback: Any = UNSET
    target: Any = UNSET
    hardware: Any = UNSET


def plan_source(path: Path) -> Source:
    try:
        return artifact_source(path, MOST_PLAN_BYTES)
    except CompileError as refusal:
        raise CompileError(replace(refusal.diagnostics[0], code=BAD_PLAN)) from None


def read_plan(source: Source) -> Plan:
    """A plan that is sound under some profile, or a `CompileError` that names the field."""
    written = read_artifact(
        source,
        {"0.1": _Written},
        version_field="version",
        limit=MOST_PLAN_BYTES,
        code=BAD_PLAN,
        wanted=phrase("simon.a-plan"),
    )
    fields = written.to_json()
    for extra in sorted(fields.keys() - set(Plan.__struct_fields__)):
        raise error("simon.ideal-only", locate(source, extra), field=extra)
    plan = Plan(**fields)
    if not _EXPORT.fullmatch(plan.oracle):
        raise error("simon.bad-oracle", locate(source, "oracle"), found=_quoted(plan.oracle))
    if not plan.size <= plan.attempts <= 8 * plan.size:
        bounds = {"found": plan.attempts, "least": plan.size, "most": 8 * plan.size}
        raise error("simon.bad-attempts", locate(source, "attempts"), **bounds)
    if plan.backend not in BACKENDS:
        raise error("simon.bad-backend", locate(source, "backend"), found=_quoted(plan.backend))
    return plan


def check_range(plan: Plan, source: Source, profile: Profile) -> None:
    """Refuses, before any work, a plan outside a profile's ready range."""
    if profile.to_the_letter and plan.size not in FROZEN_SIZES:
        raise error("simon.frozen-size", locate(source, "size"), size=plan.size)
    if profile.to_the_letter and BACKENDS[plan.backend] != "statevector":
        raise error("simon.frozen-backend", locate(source, "backend"), found=plan.backend)
    if (plan.size + _BYTES_BESIDE_A_ROW) * plan.attempts > MOST_RUN_BYTES:
        sizes = {"size": plan.size, "attempts": plan.attempts, "limit": MOST_RUN_BYTES}
        raise error("simon.too-many-bits", locate(source, "size"), **sizes)


def _quoted(text: str) -> str:
    return canonical_json(text[:100])
