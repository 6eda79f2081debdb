"""What every part of the sidecar's schema is built from."""

from typing import Annotated

from msgspec import Meta, Struct

from nm_core.diagnostics import CompileError, error, phrase

Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Digest = Annotated[str, Meta(pattern="^sha256:[0-9a-f]{64}$")]


class Record(Struct, frozen=True, forbid_unknown_fields=True, rename="camel", omit_defaults=True):
    """A closed JSON object."""


class Tagged(Record, frozen=True, tag_field="kind"):
    """One of several closed objects, told apart by `kind`."""


def inconsistent(reason: str, **arguments: object) -> CompileError:
    """The refusal of a sidecar whose parts disagree."""
    return error("sidecar.inconsistent", reason=phrase(f"sidecar.{reason}", **arguments))
