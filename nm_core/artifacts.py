"""Stored artifacts: the canonical JSON that their hashes use, and their one strict reader."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Mapping
from os.path import isfile
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec.structs import replace

from nm_core.diagnostics import CompileError, Diagnostic, error
from nm_core.files import read_source
from nm_core.source import Source, Span

T = TypeVar("T")

MOST_BYTES = 16 << 20
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")

Count = Annotated[int, msgspec.Meta(ge=0, le=2**53 - 1)]
"""No larger than every JSON reader holds exactly."""
# Python's `$` lets a final newline through, and JSON Schema has no `\Z`: hence the length.
Digest = Annotated[str, msgspec.Meta(pattern="^sha256:[0-9a-f]{64}$", max_length=71)]


class Closed(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="camel"):
    """A part of an artifact's schema, with camel-case keys and no others."""


def canonical_json(value: object) -> str:
    """Sorted keys, no spaces, no escapes beyond JSON's own, and only finite numbers."""
    return json.dumps(
        value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
    )


def text_digest(text: str) -> str:
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def json_digest(value: object) -> str:
    return text_digest(canonical_json(value))


def read_artifact(
    origin: Path | Source | str,
    schemas: Mapping[str, type[T]],
    *,
    version_field: str = "format",
    limit: int = MOST_BYTES,
    code: str | None = None,
) -> T:
    """A JSON file or text, as the schema that its `version_field` names, or a `CompileError`.

    Schemas are msgspec structs with `forbid_unknown_fields`. `code` replaces the NM-ARTIFACT
    codes, for a format whose specification has its own for a bad artifact.
    """
    try:
        source = _bounded(origin, limit)
        document = parse_json(source)
        version = document.get(version_field) if isinstance(document, dict) else None
        if not isinstance(version, str) or version not in schemas:
            found, known = json.dumps(version)[:100], ", ".join(schemas)
            key = "artifact.unknown-version"
            raise error(key, name=source.name, field=version_field, found=found, known=known)
        return conform(document, schemas[version], source.name)
    except CompileError as refusal:
        if code is None:
            raise
        raise CompileError(*(_recoded(d, code) for d in refusal.diagnostics)) from None


def parse_json(source: Source) -> Any:
    """JSON with no repeated key, no number that is not finite, and no broken character."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            key = json.dumps(Counter(key for key, _ in pairs).most_common(1)[0][0])[:100]
            raise error("artifact.duplicate-key", name=source.name, key=key)
        return fields

    def finite(text: str) -> float:
        if not math.isfinite(number := float(text)):
            raise error("artifact.not-finite", name=source.name, number=text[:100])
        return number

    try:
        document = json.loads(
            source.text, object_pairs_hook=unique, parse_float=finite, parse_constant=finite
        )
        if _SURROGATE_ESCAPE.search(source.text):
            canonical_json(document).encode()
    except json.JSONDecodeError as failure:
        span = Span(source, failure.pos, min(failure.pos + 1, len(source.text)))
        raise error("artifact.not-json", span, name=source.name, reason=failure.msg) from None
    except RecursionError:
        raise error("artifact.too-deep", name=source.name) from None
    except ValueError as failure:
        raise error("artifact.not-json", name=source.name, reason=failure) from None
    return document


def conform(document: object, schema: type[T], name: str) -> T:
    """Parsed JSON as a schema's struct. The refusal names the field at fault."""
    try:
        return msgspec.convert(document, schema)
    except msgspec.ValidationError as failure:
        raise error("artifact.off-schema", name=name, reason=failure) from None
    except RecursionError:
        raise error("artifact.too-deep", name=name) from None


def _bounded(origin: Path | Source | str, limit: int) -> Source:
    if isinstance(origin, Path):
        if isfile(origin) and origin.stat().st_size > limit:
            raise error("artifact.too-large", name=origin, limit=limit)
        return read_source(origin, limit)
    source = Source(origin, "<artifact>") if isinstance(origin, str) else origin
    if len(source.text) > limit or len(source.text.encode(errors="replace")) > limit:
        raise error("artifact.too-large", name=source.name, limit=limit)
    return source


def _recoded(found: Diagnostic, code: str) -> Diagnostic:
    return replace(found, code=code) if found.code.startswith("NM-ARTIFACT") else found
