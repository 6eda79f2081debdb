"""What every part of the sidecar's schema is built from."""

from typing import Annotated

from msgspec import Meta

from nm_core.artifacts import Closed
from nm_core.diagnostics import CompileError, error, phrase

Positive = Annotated[int, Meta(ge=1)]


class Record(Closed, frozen=True, omit_defaults=True):
    """A closed JSON object, written without the fields that have their defaults."""


class Tagged(Record, frozen=True, tag_field="kind"):
    """One of several closed objects, told apart by `kind`."""


def inconsistent(reason: str, **arguments: object) -> CompileError:
    """The refusal of a sidecar whose parts disagree."""
    return error("sidecar.inconsistent", reason=phrase(f"sidecar.{reason}", **arguments))
