"""Stored artifacts: the canonical JSON that their hashes use, and their one strict reader."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os.path import isfile
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec.structs import replace

from nm_core.diagnostics import CompileError, Diagnostic, Phrase, error
from nm_core.files import read_source
from nm_core.json_fields import Field, locate
from nm_core.source import Source, Span

MOST_BYTES = 16 << 20
MOST_MARKS = 1 << 24
"""Of commas and opening brackets. Each may cost a hundred bytes of memory to read."""

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")

Count = Annotated[int, msgspec.Meta(ge=0, le=2**53 - 1)]
"""No larger than every JSON reader holds exactly."""
# Python's `$` lets a final newline through, and JSON Schema has no `\Z`: hence the length.
Digest = Annotated[str, msgspec.Meta(pattern="^sha256:[0-9a-f]{64}$", max_length=71)]


class Closed(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="camel"):
    """An artifact or a part of one, with camel-case keys and no others."""

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields

    def to_text(self) -> str:
        """The canonical text of its file."""
        return canonical_json(self.to_json()) + "\n"


T = TypeVar("T")
C = TypeVar("C", bound=Closed)


def canonical_json(value: object) -> str:
    """Sorted keys, no spaces, no escapes beyond JSON's own, and only finite numbers."""
    return json.dumps(
        value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
    )


def text_digest(text: str) -> str:
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def json_digest(value: object) -> str:
    return text_digest(canonical_json(value))


def sealed(artifact: C) -> C:
    """With `integrity` set to the digest of all its other fields."""
    fields = artifact.to_json()
    fields.pop("integrity", None)
    return replace(artifact, integrity=json_digest(fields))


def check_size(text: str, name: object, limit: int) -> None:
    """Refuses a text that is too much for `read_artifact`. A writer asks this too."""
    if len(text) > limit or len(text.encode(errors="replace")) > limit:
        raise error("artifact.too-large", name=name, limit=limit)
    if len(text) > MOST_MARKS and sum(map(text.count, ",[{")) > MOST_MARKS:
        raise error("artifact.too-many-values", name=name, limit=MOST_MARKS)


def artifact_source(origin: Path | Source | str, limit: int, code: str | None = None) -> Source:
    """The text of an artifact, for a reader that goes on to point at its fields."""
    with _coded(code):
        if isinstance(origin, Path):
            if isfile(origin) and origin.stat().st_size > limit:
                raise error("artifact.too-large", name=origin, limit=limit)
            origin = read_source(origin, limit)
        source = Source(origin, "<artifact>") if isinstance(origin, str) else origin
        check_size(source.text, source.name, limit)
        return source


def read_artifact(
    origin: Path | Source | str,
    schemas: Mapping[str, type[T]],
    *,
    version_field: str = "format",
    limit: int = MOST_BYTES,
    code: str | None = None,
    wanted: Phrase | None = None,
) -> T:
    """A JSON file or text, as the schema that its `version_field` names, or a `CompileError`.

    Schemas are msgspec structs with `forbid_unknown_fields`. `code` replaces the NM-ARTIFACT
    codes, for a format whose specification has its own for a bad artifact. `wanted` is what
    to call the file, for a user who may have given another kind.
    """
    source = artifact_source(origin, limit, code)
    with _coded(code):
        try:
            document = _parsed(source, wanted or ", ".join(schemas))
            return msgspec.convert(document, _schema(document, schemas, version_field, source))
        except msgspec.ValidationError as failure:
            span = locate(source, *_field_at_fault(failure))
            raise error("artifact.off-schema", span, name=source.name, reason=failure) from None
        except RecursionError:
            raise error("artifact.too-deep", name=source.name) from None


def _parsed(source: Source, wanted: Phrase | str) -> object:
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
        raise error(
            "artifact.not-json", span, name=source.name, wanted=wanted, reason=failure.msg
        ) from None
    except ValueError as failure:
        raise error("artifact.not-json", name=source.name, wanted=wanted, reason=failure) from None
    return document


def _schema(document: object, known: Mapping[str, type[T]], field: str, source: Source) -> type[T]:
    version = document.get(field) if isinstance(document, dict) else None
    if isinstance(version, str) and version in known:
        return known[version]
    words = {"field": field, "found": json.dumps(version)[:100], "known": ", ".join(known)}
    raise error("artifact.unknown-version", locate(source, field), name=source.name, **words)


def _field_at_fault(failure: msgspec.ValidationError) -> Field:
    """msgspec gives it only in words, and writes `[...]` for any key of a dictionary."""
    complaint, _, path = str(failure).partition(" - at `$")
    steps = re.findall(r"\.(\w+)|\[(\d+)\]", path.partition("[...]")[0])
    unknown = re.findall(r"^Object contains unknown field `(.*)`$", complaint, re.DOTALL)
    return (*(key or int(index) for key, index in steps), *unknown * ("[...]" not in path))


@contextmanager
def _coded(code: str | None) -> Iterator[None]:
    def recoded(found: Diagnostic) -> Diagnostic:
        return replace(found, code=code) if code and found.code.startswith("NM-ARTIFACT") else found

    try:
        yield
    except CompileError as refusal:
        raise CompileError(*map(recoded, refusal.diagnostics)) from None
